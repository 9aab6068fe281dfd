"""Starting and stopping a watch."""

from pathlib import Path

from django.conf import settings
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from portal.scenes.models import Purpose, Scene, changing, record
from portal.scenes.originals import encode_path
from portal.teams.models import User
from portal.text import clean_text
from portal.watch.models import Arrival, Folder, Stage
from xvad_engine.errors import InputError
from xvad_engine.video.find import absolute

SETTLE_SECONDS = 30.0


def check_folder(path: Path) -> Path:
    if not path.is_dir():
        raise InputError(
            path, "there is no such folder", "Name one; to take only some of its files, add --match"
        )
    if path.resolve().is_relative_to(settings.DATA.resolve()):
        raise InputError(
            path, "it is part of X-VAD's own data", "Name the folder that the recorder exports to"
        )
    next(path.iterdir(), None)
    return Path(absolute(path))


def watch(
    scene: Scene,
    path: Path,
    *,
    match: str = "*",
    purpose: Purpose = Purpose.TEST,
    fps: float | None = None,
    in_place: bool = False,
    settle_seconds: float = SETTLE_SECONDS,
) -> Folder:
    """Asking again changes the settings, for the files still to come and those that failed."""
    where, match = encode_path(check_folder(path)), clean_text("--match", match, 255)
    how = {"purpose": purpose, "fps": fps, "in_place": in_place, "settle_seconds": settle_seconds}
    with changing(scene.pk):
        folder, _ = Folder.objects.update_or_create(
            scene=scene, path=where, match=match, defaults=how | {"looked_at": timezone.now()}
        )
        _try_again(folder.arrivals.all())
        record(scene.pk, None, f"began watching {folder} for {purpose.label}")
    return folder


def unwatch(folder: Folder) -> None:
    """What was taken stays."""
    with changing(folder.scene_id):
        folder.arrivals.filter(stage=Stage.WAITING).delete()
        folder.arrivals.update(due_at=None)
        record(folder.scene_id, None, f"stopped watching {folder}")
        folder.delete()


def retry_failed(scene: Scene, user: User) -> None:
    with changing(scene.pk):
        if count := _try_again(scene.arrivals.exclude(folder=None)):
            record(scene.pk, user, f"had {count} of its watched files tried again")


def _try_again(arrivals: QuerySet[Arrival]) -> int:
    return with_errors(arrivals).update(stage=Stage.WAITING, due_at=timezone.now(), error="", attempts=0)


def with_errors(arrivals: QuerySet[Arrival]) -> QuerySet[Arrival]:
    """Return the files that have failed, and those that wait to be tried again."""
    return arrivals.filter(stage__in=(Stage.WAITING, Stage.FAILED)).exclude(error="")


def with_counts(folders: QuerySet[Folder]) -> QuerySet[Folder]:
    """Adds the number of its files at each stage, under that one's name."""
    counts = {stage: Count("arrivals", filter=Q(arrivals__stage=stage)) for stage in Stage.values}
    return folders.annotate(**counts).order_by("pk")

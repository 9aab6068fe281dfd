"""Making videos of the files that have stopped growing."""

import hashlib
import os
import time
from contextlib import nullcontext
from pathlib import Path

from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from portal.clock.reading import wall_time
from portal.jobs.lifecycle import LEASE
from portal.keeping import bin
from portal.scenes.adding import copied, described, save_video
from portal.scenes.models import Purpose, Video, changing
from portal.scenes.originals import absence, decode_path, stamp
from portal.watch.models import Arrival, Folder, Stage
from portal.watch.retries import after_failure
from xvad_engine.errors import InputError
from xvad_engine.observer import Listener
from xvad_engine.video.footage import Footage


class _Holding(Listener):
    """Keeps other workers off the file for as long as this one gets on with it."""

    def __init__(self, row: QuerySet[Arrival]) -> None:
        super().__init__()
        self._row, self._renewed = row, time.monotonic()

    def progress(self, fraction: float) -> None:
        if time.monotonic() - self._renewed > LEASE.seconds / 4:
            self._renewed = time.monotonic()
            self._row.exclude(due_at=None).update(due_at=timezone.now() + LEASE)


def take_due() -> None:
    """The newest first. Any number of workers may call this at once."""
    waiting = Arrival.objects.filter(scene__binned_at=None).select_related("folder", "scene")
    waiting = waiting.order_by(Coalesce("starts_at", "written_at").desc(), "-pk")
    while True:
        due = waiting.filter(due_at__lte=timezone.now())
        folders = Folder.objects.filter(pk__in=due.order_by().values("folder"))
        # `Path.is_dir` would raise for one folder that is forbidden or stale, and so stop all the others.
        in_reach = [folder for folder in folders if os.path.isdir(folder.root)]  # noqa: PTH112
        if not (arrival := due.filter(folder__in=in_reach).first()):
            return
        if Arrival.objects.filter(pk=arrival.pk, due_at=arrival.due_at).update(due_at=timezone.now() + LEASE):
            take(arrival)


def take(arrival: Arrival) -> None:
    row = Arrival.objects.filter(pk=arrival.pk, size=arrival.size, written_at=arrival.written_at)
    untaken, path = row.exclude(stage=Stage.TAKEN), decode_path(arrival.path)
    try:
        if (seen := stamp(path)) is None and arrival.stage == Stage.WAITING and not arrival.sha256:
            untaken.delete()
        elif seen is None:
            untaken.update(
                due_at=None, stage=Stage.TAKEN if arrival.stage == Stage.WAITING else arrival.stage
            )
        elif seen == (arrival.size, arrival.written_at):  # or else the next look starts its wait again
            _add(arrival, path, untaken)
    except Exception as error:
        fields = after_failure(arrival, error)
        with changing(arrival.scene_id):
            untaken.update(**fields)


def _add(arrival: Arrival, path: Path, untaken: QuerySet[Arrival]) -> None:
    folder, holding = arrival.folder, _Holding(untaken)
    assert folder is not None
    # Whoever can write to the folder could otherwise show the team any video on the server.
    if not (path.is_file() and path.resolve().is_relative_to(folder.root.resolve())):
        raise InputError(
            arrival.name,
            "it is a link out of the watched folder, or no plain file",
            "Put the video itself there",
        )
    footage = Footage(arrival.name, str(path), folder.fps)
    video = described(arrival.scene, footage, Purpose(folder.purpose), holding)
    video.sha256, video.size, video.written_at = footage.digest(holding), arrival.size, arrival.written_at
    video.lies_at = arrival.path if folder.in_place else ""
    earlier = (
        Video.objects.filter(pk=arrival.video_id or 0, size__lt=video.size).exclude(written_at=None).first()
    )
    extends = earlier is not None and _begins_with(path, earlier, holding)
    is_new = not _taken_before(arrival, video)[0]
    with copied(video, footage, holding) if is_new and not folder.in_place else nullcontext() as claim:
        unchanged = stamp(path) == (arrival.size, arrival.written_at)
        with changing(arrival.scene_id):
            if not (unchanged and untaken.exists()):
                return
            known, same = _taken_before(arrival, video)
            if not known and is_new:
                if claim:
                    claim()
                save_video(video, None, "took")
                if earlier and (extends or (earlier.started_at and earlier.started_at == video.started_at)):
                    _replace(earlier)
            elif same and absence(same):  # it was renamed, moved or only touched
                Video.everything.filter(pk=same.pk).update(
                    lies_at=arrival.path, written_at=arrival.written_at
                )
            taken = video if video.pk else same
            untaken.update(stage=Stage.TAKEN, due_at=None, error="", sha256=video.sha256, video=taken)


def _taken_before(arrival: Arrival, video: Video) -> tuple[bool, Video | None]:
    """Under any name, and its video if that is still here. For another hour, the same bytes are new."""
    scene = arrival.scene
    for same in Video.everything.filter(scene=scene, sha256=video.sha256):
        if wall_time(scene, same) == wall_time(scene, video):
            return True, same
    return scene.arrivals.filter(sha256=video.sha256, starts_at=arrival.starts_at).exists(), None


def _begins_with(path: Path, earlier: Video, holding: _Holding) -> bool:
    digest, left = hashlib.sha256(), earlier.size
    with path.open("rb") as file:
        while block := file.read(min(left, 1 << 20)):
            digest.update(block)
            left -= len(block)
            holding.progress(0)
    return digest.hexdigest() == earlier.sha256


def _replace(earlier: Video) -> None:
    """Its writer had only paused. If people have worked on it, both stay, and their alarms are joined."""
    if not any(bin.human_work(earlier).values()):
        bin.put(earlier, None, "as its file went on growing")

"""Once a video's jobs have ended: removing what they left unfinished, and counting what stays."""

import logging
from collections import Counter
from dataclasses import dataclass

from django.db.models import Case, Exists, OuterRef, QuerySet, Sum, When
from django.db.models.functions import Coalesce

from portal.jobs.models import Job, Kind
from portal.scenes.models import Scene, Video, changing
from portal.storage import storage
from xvad_engine.s3 import StoreError

AT_ONCE = 200
MADE = "features", "maps", "traces"  # each holds a file or folder for each of some rows

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DiskUse:
    """In bytes."""

    originals: int
    made: int  # from them: features, scores, heat-maps, stills and copies
    references: int
    bin: int
    total: int


def stored_bytes(videos: QuerySet[Video]) -> int:
    return videos.aggregate(
        all=Sum(Coalesce("stored_bytes", Case(When(lies_at="", then="size"))), default=0)
    )["all"]


def disk_use(scene: Scene) -> DiskUse:
    originals, kept = (
        scene.videos.filter(lies_at="").aggregate(all=Sum("size", default=0))["all"],
        stored_bytes(scene.videos.all()),
    )
    references = sum(size for _, size in storage.sizes(f"{scene.folder}/references"))
    everything = stored_bytes(Video.everything.filter(scene=scene))
    return DiskUse(
        originals, max(kept - originals, 0), references, everything - kept, everything + references
    )


def tidy() -> None:
    working = Job.objects.active().filter(video=OuterRef("pk")).exclude(kind=Kind.LABEL)
    idle = Video.everything.filter(~Exists(working), stored_bytes=None)
    for video in idle.order_by("pk")[:AT_ONCE]:
        row = idle.filter(pk=video.pk)
        sizes = Counter[str]()
        for name, size in storage.sizes(video.folder):
            sizes["/".join(name.removeprefix(f"{video.folder}/").split("/")[:2])] += size
        if _ownerless(video, sizes):
            with changing(video.scene_id):  # so that no job begins, and writes these names again
                for name in _ownerless(video, sizes) if row.exists() else ():
                    _remove(video, name, sizes)
        row.update(stored_bytes=sizes.total())


def _remove(video: Video, name: str, sizes: Counter[str]) -> None:
    """What can't be removed holds up no other video. It stays counted, and goes when its video does."""
    try:
        storage.remove(f"{video.folder}/{name}")
    except (OSError, StoreError) as error:
        logger.error("%s/%s could not be removed: %s", video.folder, name, error)
    else:
        del sizes[name]


def _ownerless(video: Video, sizes: Counter[str]) -> list[str]:
    owned = {f"{video.folder}/features/{key}" for key in video.extractions.values_list("key", flat=True)}
    for result in video.results.select_related("reference"):
        owned |= {
            result.file,
            result.maps_folder if result.chunks else "",
            f"{video.folder}/features/{result.reference.feature_settings.key}",
        }
    kinds = (*MADE, "clips") if video.has_copy else MADE
    return [name for name in sizes if name.split("/")[0] in kinds and f"{video.folder}/{name}" not in owned]

"""The footage that there is of some hours: videos, and files that are none yet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from django.db.models import Max, Q
from django.db.models.functions import Coalesce

from portal.jobs.models import State
from portal.scenes.listing import with_standing
from portal.scenes.models import Purpose, Scene, Video
from portal.scenes.sequence import USUAL_SECONDS
from portal.watch.models import Arrival, Stage

OWN = "pk", "scene", "name", "purpose", "started_at", "created_at", "duration", "gaps", "notice"
STANDING = "scored", "job_state", "job_error"


@dataclass(frozen=True)
class Piece:
    state: str
    name: str
    remark: str  # why it failed, or what reading it revealed
    video: int | None
    start: float  # if it isn't dated, when it arrived
    spans: list[tuple[float, float]]  # that it has a picture of; none if it isn't dated

    @property
    def end(self) -> float:
        return self.spans[-1][1] if self.spans else self.start


def footage_between(scenes: Sequence[Scene], start: datetime, end: datetime) -> dict[int, list[Piece]]:
    """By each scene's id, in order. Some from just before come with it."""
    own = Video.objects.filter(scene__in=scenes)
    longest = max(own.aggregate(seconds=Max("duration", default=0))["seconds"], USUAL_SECONDS)
    near = start - timedelta(seconds=longest), end
    own = own.filter(Q(started_at__range=near) | Q(started_at=None, created_at__range=(start, end)))
    videos: list[Any] = list(with_standing(own).order_by().values_list(*OWN, *STANDING, named=True))
    lengths, found = defaultdict[int, list[float]](list), defaultdict[int, list[Piece]](list)
    for video in videos:
        lengths[video.scene] += [video.duration] * bool(video.duration and video.started_at)
    usual = {scene.pk: median(lengths[scene.pk] or [USUAL_SECONDS]) for scene in scenes}

    for v in videos:
        state = "scored" if v.scored else "failed" if v.job_state == State.FAILED else "waiting"
        state = "normal" if v.purpose == Purpose.TRAIN else state
        remark = {"failed": v.job_error, "scored": v.notice}.get(state, "")
        place = _place(v.started_at, v.created_at, v.duration or usual[v.scene], v.gaps)
        found[v.scene].append(Piece(state, v.name, remark, v.pk, *place))
    files = Arrival.objects.filter(scene__in=scenes, stage__in=(Stage.WAITING, Stage.FAILED))
    for file in files.alias(at=Coalesce("starts_at", "written_at")).filter(at__range=near):
        place = _place(file.starts_at, file.written_at, usual[file.scene_id], [])
        found[file.scene_id].append(Piece(file.stage, file.name, file.error, None, *place))
    return {scene.pk: sorted(found[scene.pk], key=lambda piece: piece.start) for scene in scenes}


def _place(
    start: datetime | None, arrived: datetime, seconds: float, gaps: list[list[float]]
) -> tuple[float, list[tuple[float, float]]]:
    if start is None:
        return arrived.timestamp(), []
    edges = [start.timestamp() + time for time in (0, *(edge for gap in gaps for edge in gap), seconds)]
    return edges[0], list(zip(edges[::2], edges[1::2], strict=True))

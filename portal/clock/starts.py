"""Keeping each video's start, and all that follows from it, up to date."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from django.db.models import Q

from portal.clock.reading import Start, read_starts, wall_time
from portal.clock.zones import instants
from portal.jobs.requests import search_again
from portal.review import joins
from portal.scenes.models import Scene, StartSource, Video, changing, record
from portal.scenes.stored import footage_of
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.observer import Listener

FIELDS = list(Start.__dataclass_fields__)
AT_ONCE = 100


def place(scene: Scene, video: Video | None = None) -> None:
    """Read the start of one video, or of all, again. The caller is `changing` the scene."""
    videos = Video.everything.filter(scene=scene)
    if video is not None:
        reading = wall_time(scene, video)
        found = instants(reading[0], scene.zone) if reading else []
        twins = (Q(started_at__in=found) | ~Q(start_problem="")) & Q(binned_at=None) if found[1:] else Q()
        videos = videos.filter(Q(pk=video.pk) | twins)
    listed = list(videos)
    _keep(scene, listed, read_starts(scene, listed))
    if video is not None:
        video.refresh_from_db(fields=FIELDS)


def _keep(scene: Scene, videos: Sequence[Video], starts: Sequence[Start]) -> None:
    changed, moved = [], []
    for video, start in zip(videos, starts, strict=True):
        if start != Start(*(getattr(video, field) for field in FIELDS)):
            changed.append(video)
            moved += [video] * (video.started_at != start.started_at)
            vars(video).update(vars(start))
    Video.everything.bulk_update(changed, FIELDS, batch_size=200)
    if moved := [video for video in moved if video.results.exists()]:
        joins.moved(moved)
        search_again(scene.pk)


def set_start(video: Video, user: User, wall: datetime | None, fold: int | None = None) -> None:
    """None goes back to its name or metadata. `fold` says which of two is meant, counting from 0."""
    with changing(video.scene_id):
        video.refresh_from_db()
        scene = Scene.objects.get(pk=video.scene_id)
        start = Start(_meant(scene, wall, fold), StartSource.PERSON) if wall else Start()
        _keep(scene, [video], [start])
        place(scene, video)
        record(
            scene.pk,
            user,
            f"set the start of {video} to {video.when()}" if wall else f"cleared the start of {video}",
        )


def _meant(scene: Scene, wall: datetime, fold: int | None) -> datetime:
    if not (wall.tzinfo or scene.time_zone):
        raise InputError(
            "The start", "the scene has no time zone", "Set one on its Clock tab, or give an offset"
        )
    if not (found := instants(wall, scene.zone)):
        raise InputError("The start", f"the clocks of {scene.time_zone} skipped that time", "Check it")
    if found[1:] and fold is None:
        both = " or ".join(each.astimezone(scene.zone).isoformat() for each in found)
        raise InputError(
            "The start", f"that time came twice in {scene.time_zone}", f"Say which is meant: {both}"
        )
    return found[-1 if fold else 0]


def read_metadata() -> None:
    """Of the videos that were stored before a video's metadata was kept."""
    for video in Video.objects.filter(stated_start=None, scene__metadata_clock__gt="")[:AT_ONCE]:
        video.stated_start = ""
        with suppress(InputError):
            video.stated_start = footage_of(video).probe(Listener()).stated_start
        with changing(video.scene_id):
            if Video.objects.filter(pk=video.pk).update(stated_start=video.stated_start):
                place(Scene.everything.get(pk=video.scene_id), video)

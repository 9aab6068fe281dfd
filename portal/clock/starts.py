"""Keeping each video's start, and all that follows from it, up to date."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from django.db.models import Q

from portal.clock.reading import Start, read_starts, wall_time, zone_of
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


def place(scene: Scene, video: Video) -> None:
    """Read a video's start again, and search again what that moves. The caller is `changing` the scene."""
    reading = wall_time(scene, video)
    found = instants(reading[0], zone_of(scene, reading[1])) if reading else []
    twins = (Q(started_at__in=found) | ~Q(start_problem="")) & Q(binned_at=None) if found[1:] else Q()
    videos = list(Video.everything.filter(Q(pk=video.pk) | twins, scene=scene))
    if _save_starts(videos, read_starts(scene, videos)):
        search_again(scene.pk)
    video.refresh_from_db(fields=FIELDS)


def place_all(scene: Scene) -> None:
    """Read every start again. The caller is `changing` the scene, and must have it searched again."""
    videos = list(Video.everything.filter(scene=scene))
    _save_starts(videos, read_starts(scene, videos))


def _save_starts(videos: Sequence[Video], starts: Sequence[Start]) -> bool:
    """Return whether a video that has been scored has moved."""
    changed = []
    moved = []
    for video, start in zip(videos, starts, strict=True):
        if start != Start(*(getattr(video, field) for field in FIELDS)):
            changed.append(video)
            moved += [video] * (video.started_at != start.started_at)
            vars(video).update(vars(start))
    Video.everything.bulk_update(changed, FIELDS, batch_size=200)
    scored = [video for video in moved if video.results.exists()]
    joins.moved(scored)
    return bool(scored)


def set_start(video: Video, user: User, wall: datetime | None, fold: int | None = None) -> None:
    """None goes back to its name or metadata. `fold` says which of two is meant, counting from 0."""
    with changing(video.scene_id):
        video.refresh_from_db()
        scene = Scene.objects.get(pk=video.scene_id)
        start = Start(_meant(scene, wall, fold), StartSource.PERSON) if wall else Start()
        video.typed_start = wall.isoformat() if wall and not wall.tzinfo else ""
        video.save(update_fields=["typed_start"])
        has_moved = _save_starts([video], [start])
        place(scene, video)
        if has_moved:
            search_again(scene.pk)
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

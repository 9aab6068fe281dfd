"""A scene's footage to search, in the order of the clock: which videos lead up to which."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from portal.scenes.models import Extraction, Purpose, Reference, Result, Video
from xvad_engine.features.lead import lead_seconds

GAP_SECONDS = 300  # between two videos, that a search still carries on across
USUAL_SECONDS = 3600.0  # of a recorder's files, where none has been read
UNREAD_SECONDS = 2 * 3600  # for which one whose header gives no length may last
NEAR = 40  # videos, either way


def dated(scene_id: int) -> QuerySet[Video]:
    videos = Video.objects.filter(scene=scene_id, purpose=Purpose.TEST, started_at__isnull=False)
    return videos.order_by("started_at", "pk")


def span(video: Video) -> tuple[float, float]:
    assert video.start is not None
    return video.start, video.start + (UNREAD_SECONDS if video.duration is None else video.duration)


def earlier(video: Video, among: QuerySet[Video] | None = None) -> list[Video]:
    """The nearest, in order, as is the next."""
    before = Q(started_at__lt=video.started_at) | Q(started_at=video.started_at, pk__lt=video.pk)
    return list((dated(video.scene_id) if among is None else among).filter(before).reverse()[:NEAR])[::-1]


def later(video: Video, among: QuerySet[Video] | None = None) -> list[Video]:
    after = Q(started_at__gt=video.started_at) | Q(started_at=video.started_at, pk__gt=video.pk)
    return list((dated(video.scene_id) if among is None else among).filter(after)[:NEAR])


def leading_up(video: Video, reference: Reference, before: Sequence[Video] | None = None) -> list[Video]:
    """Those whose ends its search runs through first, the latest first. `before` is `earlier(video)`."""
    if video.start is None or reference.is_scan:
        return []
    spans = {each: span(each) for each in (earlier(video) if before is None else before)}
    found, until, seconds = [], video.start, lead_seconds(reference.feature_settings)
    while seconds > 0:
        ends = {
            each: min(end, until)
            for each, (start, end) in spans.items()
            if start < until <= end + GAP_SECONDS
        }
        if not ends:
            break
        found.append(latest := max(reversed(ends), key=ends.__getitem__))
        until = spans[latest][0]
        seconds -= ends[latest] - until
    return found


def basis(video: Video, reference: Reference, lead: Sequence[Video]) -> dict[str, Any]:
    """What a result depends on, beside its video and its reference."""
    start = video.start if reference.periods else None
    zone = {} if start is None else {"zone": reference.period_zone}
    offsets = [[each.pk, round(span(each)[0] - span(video)[0], 3)] for each in lead]
    return {"start": start, "lead": offsets, **zone}


def outdated(reference: Reference, near: Video | None = None) -> Iterator[Video]:
    """Scored on another basis than they would be now. Losing the footage before doesn't count."""
    read = Extraction.objects.filter(video=OuterRef("pk"), key=reference.feature_settings.key)
    ordered = dated(reference.scene_id).annotate(is_read=Exists(read))
    results = Result.objects.filter(reference=reference, partial=False)
    videos: list[Video]
    if near is None:
        videos, first = list(ordered), 0
        videos += reference.scene.videos.filter(purpose=Purpose.TEST, started_at=None)
    else:
        videos = earlier(near, ordered) if near.started_at else []
        first = len(videos)
        videos += [near, *(later(near, ordered) if near.started_at else [])]
        near.is_read, results = True, results.filter(video__in=videos)  # type: ignore[attr-defined]
    stored = dict(results.values_list("video", "basis"))
    for n, video in enumerate(videos):
        if n < first or (was := stored.get(video.pk)) is None:
            continue
        lead = leading_up(video, reference, videos[max(n - NEAR, 0) : n])
        now = basis(video, reference, [each for each in lead if each.is_read])  # type: ignore[attr-defined]
        zones = {each.get("zone", reference.fitted_zone) for each in (was, now)}
        has_moved = was.get("start") != now["start"] or len(zones) > 1
        if has_moved or (was.get("lead", []) != now["lead"] and _still_here(was) != now["lead"]):
            yield video


def _still_here(was: dict[str, Any]) -> list[Any]:
    here = Video.objects.filter(pk__in=[pk for pk, _ in was.get("lead", [])], purpose=Purpose.TEST)
    ids = set(here.values_list("pk", flat=True))
    return [entry for entry in was.get("lead", []) if entry[0] in ids]

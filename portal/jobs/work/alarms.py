"""A search's alarms as rows. Rows keep their ids through a retry, or a second search."""

from collections.abc import Container, Iterator

import msgspec
from django.db.models import QuerySet

from portal.hooks import events
from portal.review import joins
from portal.review.anchors import refresh
from portal.review.groups import group
from portal.review.models import Alarm
from portal.review.objects import name_subjects, request_peaks
from portal.scenes.models import Result, Video
from xvad_engine.explain import records

KEPT = {"id", "result", "start_frame", "slot", "subject", "group", "continues"}
KEPT |= {"verdict", "assignee", "comment_count"}
FIELDS = [field.name for field in Alarm._meta.fields if field.name not in KEPT]


def save_alarms(result: Result, alarms: list[records.Alarm], whole: set[tuple[int, int]] | None) -> None:
    """`whole` comes with the last of them, and has the first frame and the slot of every one."""
    known = {(start, slot): pk for pk, start, slot in result.alarms.values_list("pk", "start_frame", "slot")}
    if whole is not None:
        gone = [pk for place, pk in known.items() if place not in whole]
        Alarm.objects.filter(pk__in=gone).update(withdrawn=True, listed=False)
    Alarm.objects.bulk_create(
        [_row(result, alarm) for alarm in alarms],
        update_conflicts=True,
        unique_fields=["result", "start_frame", "slot"],
        update_fields=FIELDS,
    )
    added = result.raised.filter(start_frame__gte=min((a.start_frame for a in alarms), default=2**62))
    refresh(added)
    name_subjects(added)
    group(added)
    video = Video.everything.get(pk=result.video_id)  # its start may have changed meanwhile
    if video.started_at:
        joins.set_clocks(video)
        joins.join(video, result.reference_id)
    events.alarms_created(video.scene_id, _new(added.order_by("start_frame"), known))
    request_peaks(video.scene_id, video)


def _new(alarms: QuerySet[Alarm], known: Container[tuple[int, int]]) -> Iterator[Alarm]:
    """Nothing is fetched unless somebody listens."""
    yield from (alarm for alarm in alarms if (alarm.start_frame, alarm.slot) not in known)


def _row(result: Result, alarm: records.Alarm) -> Alarm:
    left, top, right, bottom = alarm.box
    return Alarm(
        result=result,
        video_id=result.video_id,
        reference_id=result.reference_id,
        start_frame=alarm.start_frame,
        slot=alarm.slot,
        end_frame=alarm.end_frame,
        peak_frame=alarm.peak_frame,
        start_time=alarm.start_time,
        peak_time=alarm.peak_time,
        duration=round(alarm.end_time - alarm.start_time, 9),
        score=alarm.score,
        left=left,
        top=top,
        right=right,
        bottom=bottom,
        trail=alarm.trail,
        lead=alarm.lead,
        before=-alarm.lead[0][0] if alarm.lead else 0,
        look=alarm.look,
        cause=alarm.explanation.cause,
        rarity=alarm.explanation.rarity.hours if alarm.explanation.rarity else 0,
        details=msgspec.to_builtins(alarm.explanation),
    )

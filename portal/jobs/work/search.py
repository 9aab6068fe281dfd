"""Scoring one video, and publishing its alarms as they are found."""

import time
from collections import defaultdict
from functools import lru_cache

import msgspec
from django.db.models import TextField, Value
from django.db.models.functions import Concat, Trim

from portal.hooks import events
from portal.jobs import lifecycle
from portal.jobs.requests import request_copy
from portal.jobs.work.attempt import Attempt
from portal.jobs.work.features import features_of
from portal.review.anchors import refresh
from portal.review.groups import group
from portal.review.models import Alarm
from portal.review.objects import name_subjects, request_peaks
from portal.scenes.models import Reference, Result, Video
from portal.scenes.stored import model_of
from portal.storage import storage
from xvad_engine.errors import InputError
from xvad_engine.explain import records
from xvad_engine.explain.rate import doubt_about_rate
from xvad_engine.reference.model import Model
from xvad_engine.reference.sensitivity import KEPT_PEAKS, find_peaks
from xvad_engine.search import Searcher
from xvad_engine.trace import Trace
from xvad_engine.video.frames import Moment

PUBLISH_SECONDS = 10
KEPT = "id", "result", "start_frame", "slot", "subject", "group", "verdict", "assignee", "comment_count"
ALARM_FIELDS = [field.name for field in Alarm._meta.fields if field.name not in KEPT]


def search(attempt: Attempt) -> None:
    video, reference = attempt.video, Reference.objects.get(pk=attempt.job.params["reference"])
    model = model_of(reference)
    result = Result(video=video, reference=reference)
    searching = _searcher(reference, reference.created_at).start(video.sha256, mapped=True)
    traces, fresh = list[Trace](), list[records.Alarm]()
    starts: set[tuple[int, int]] = set()
    due = time.monotonic() + PUBLISH_SECONDS
    for features in features_of(attempt, model.settings):
        trace, ended = searching.add(features)
        attempt.write(result.maps_file(len(traces)), searching.maps().write, video)
        traces.append(trace)
        result.chunks = len(traces)
        fresh += ended
        if (began := time.monotonic()) >= due:
            _publish(attempt, model, result, Trace.join(traces), fresh)
            starts.update((alarm.start_frame, alarm.slot) for alarm in fresh)
            fresh = []
            # Pictures from a file that can't be sought in cost ever more, so publish ever less often.
            due = time.monotonic() + max(PUBLISH_SECONDS, 10 * (time.monotonic() - began))

    fresh += searching.finish()
    result = _publish(attempt, model, result, whole := Trace.join(traces), fresh)
    peaks = find_peaks(whole.timeline["time"], whole.scores) if model.settings.is_full else []
    near_misses = [peak for peak in peaks if peak < model.threshold][:KEPT_PEAKS]
    starts.update((alarm.start_frame, alarm.slot) for alarm in fresh)
    with lifecycle.publishing(attempt.job):
        # An earlier attempt on another kind of processor may have drawn an alarm's edge a frame away.
        for pk, start, slot in result.alarms.values_list("pk", "start_frame", "slot"):
            if (start, slot) not in starts:
                Alarm.objects.filter(pk=pk).delete()
        Result.objects.filter(pk=result.pk).update(partial=False, near_misses=near_misses)
        causes = list(result.alarms.order_by().values_list("cause", flat=True))
        if not video.fps and (doubt := doubt_about_rate(video.name, model, whole, causes)):
            unsaid = Video.objects.filter(pk=video.pk).exclude(notice__contains=doubt)
            unsaid.update(notice=Trim(Concat("notice", Value(f" {doubt}", TextField()))))
        lifecycle.succeed(attempt.job)
        if not video.browser_type and not video.has_copy:
            request_copy(video)


@lru_cache(maxsize=1)
def _searcher(reference: Reference, created_at: object) -> Searcher:
    return Searcher(model_of(reference))


def _publish(
    attempt: Attempt, model: Model, result: Result, trace: Trace, alarms: list[records.Alarm]
) -> Result:
    """Files first, so that no row ever points at a picture that isn't there."""
    _store_stills(attempt, result.video, [trace.moment(alarm.peak_frame) for alarm in alarms])
    normal: dict[str, list[Moment]] = defaultdict(list)
    for alarm in alarms:
        if nearest := alarm.explanation.nearest_normal:
            normal[nearest.sha256].append(model.locate(nearest.sha256, nearest.frame)[1])
    for sha256, moments in normal.items():
        if source := Video.objects.filter(scene=result.video.scene_id, sha256=sha256).first():
            try:
                _store_stills(attempt, source, moments)
            except InputError:  # the panel then names the frame that it lacks
                continue
    attempt.write(result.file, trace.write, result.video)

    with lifecycle.publishing(attempt.job):
        chunks = result.chunks
        result, _ = Result.objects.get_or_create(video=result.video, reference=result.reference)
        Result.objects.filter(pk=result.pk, chunks__lt=chunks).update(chunks=chunks)
        known = set(result.alarms.values_list("pk", flat=True))
        # A retry meets its own earlier rows, and keeps their ids.
        Alarm.objects.bulk_create(
            [_row(result, alarm) for alarm in alarms],
            update_conflicts=True,
            unique_fields=["result", "start_frame", "slot"],
            update_fields=ALARM_FIELDS,
        )
        added = result.alarms.filter(start_frame__gte=min((a.start_frame for a in alarms), default=2**62))
        refresh(added)
        name_subjects(added)
        group(added)
        events.alarms_created(
            attempt.job.scene_id, (alarm for alarm in added.order_by("start_frame") if alarm.pk not in known)
        )
        request_peaks(attempt.job.scene_id, result.video)
    return result


def _store_stills(attempt: Attempt, video: Video, moments: list[Moment]) -> None:
    if missing := [m for m in moments if not storage.exists(video.still_file(m.frame))]:
        for frame in attempt.frames_at(video, missing):
            attempt.store_still(video, frame)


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
        look=alarm.look,
        cause=alarm.explanation.cause,
        rarity=alarm.explanation.rarity.hours if alarm.explanation.rarity else 0,
        details=msgspec.to_builtins(alarm.explanation),
    )

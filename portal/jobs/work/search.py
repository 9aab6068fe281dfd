"""Scoring one video, and publishing its alarms as they are found."""

import math
import time
from collections import defaultdict
from functools import lru_cache

from django.db.models import TextField, Value
from django.db.models.functions import Concat, Trim

from portal.jobs import lifecycle
from portal.jobs.requests import request_copy, search_again
from portal.jobs.work.alarms import save_alarms
from portal.jobs.work.attempt import Attempt
from portal.jobs.work.features import features_of
from portal.jobs.work.lead import read_lead
from portal.scenes import sequence
from portal.scenes.models import Reference, Result, Video
from portal.scenes.originals import absence
from portal.scenes.stored import model_of
from portal.storage import storage
from xvad_engine.errors import InputError
from xvad_engine.explain import records
from xvad_engine.explain.rate import doubt_about_rate
from xvad_engine.reference.model import Model
from xvad_engine.reference.periods import near_misses
from xvad_engine.search import Searcher
from xvad_engine.trace import Trace
from xvad_engine.video.frames import Moment

PUBLISH_SECONDS = 10


def search(attempt: Attempt) -> None:
    video, reference = attempt.video, Reference.objects.get(pk=attempt.job.params["reference"])
    if (read := read_lead(attempt, reference)) is None:
        return
    (lead, before), model = read, model_of(reference)
    result = Result(video=video, reference=reference, basis=sequence.basis(video, reference, before))
    searcher = _searcher(reference, reference.created_at, reference.period_zone)
    searching = searcher.start(video.sha256, mapped=True, start=video.start)
    with attempt.patiently():
        searching.follow(lead)
    traces, fresh = list[Trace](), list[records.Alarm]()
    starts: set[tuple[int, int]] = set()
    # A whole result stays on show until another is there to replace it.
    again = video.results.filter(reference=reference, partial=False).exists()
    due = math.inf if again else time.monotonic() + PUBLISH_SECONDS
    for features in features_of(attempt, model.settings):
        trace, ended = searching.add(features)
        attempt.write(result.maps_file(len(traces)), searching.maps().write, video)
        traces.append(trace)
        result.chunks = len(traces)
        fresh += ended
        if (began := time.monotonic()) >= due:
            _store(attempt, model, result, Trace.join(traces), fresh)
            with lifecycle.publishing(attempt.job):
                save_alarms(_saved(result), fresh, None)
            starts.update((alarm.start_frame, alarm.slot) for alarm in fresh)
            fresh = []
            # Pictures from a file that can't be sought in cost ever more, so publish ever less often.
            due = time.monotonic() + max(PUBLISH_SECONDS, 10 * (time.monotonic() - began))

    fresh += searching.finish()
    _store(attempt, model, result, whole := Trace.join(traces), fresh)
    starts.update((alarm.start_frame, alarm.slot) for alarm in fresh)
    misses = near_misses(model, whole, video.start)
    with lifecycle.publishing(attempt.job):
        saved = _saved(result)
        Result.objects.filter(pk=saved.pk).update(partial=False, near_misses=misses, basis=result.basis)
        save_alarms(saved, fresh, starts)
        causes = list(saved.raised.order_by().values_list("cause", flat=True))
        if not video.fps and (doubt := doubt_about_rate(video.name, model, whole, causes)):
            unsaid = Video.objects.filter(pk=video.pk).exclude(notice__contains=doubt)
            unsaid.update(notice=Trim(Concat("notice", Value(f" {doubt}", TextField()))))
        lifecycle.succeed(attempt.job)
        video.refresh_from_db()
        if video.started_at or any(result.basis.values()):
            search_again(video.scene_id, video)
        if video.written_at:
            _forget_old_maps(saved)
        # Nobody will look at most of what a recorder sends, so that is copied only when somebody does.
        if not (video.browser_type or video.has_copy or video.written_at):
            request_copy(video)


@lru_cache(maxsize=1)
def _searcher(reference: Reference, created_at: object, zone: str) -> Searcher:
    return Searcher(model_of(reference, zone))


def _store(attempt: Attempt, model: Model, result: Result, trace: Trace, alarms: list[records.Alarm]) -> None:
    """Files first, so that no row ever points at a picture that isn't there."""
    if not absence(result.video):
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


def _saved(result: Result) -> Result:
    row, _ = Result.objects.get_or_create(video=result.video, reference=result.reference)
    Result.objects.filter(pk=row.pk, chunks__lt=result.chunks).update(chunks=result.chunks)
    return row


def _forget_old_maps(result: Result) -> None:
    """Or each lesson would add a copy for every hour recorded. A page has them drawn again."""
    older = result.video.results.filter(partial=False, reference__lt=result.reference_id).order_by(
        "-reference_id"
    )
    unneeded = [each.pk for each in older[1:] if each.reference_id != result.video.scene.current_id]
    Result.objects.filter(pk__in=unneeded).update(chunks=0)


def _store_stills(attempt: Attempt, video: Video, moments: list[Moment]) -> None:
    if missing := [m for m in moments if not storage.exists(video.still_file(m.frame))]:
        for frame in attempt.frames_at(video, missing):
            attempt.store_still(video, frame)

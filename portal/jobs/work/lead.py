"""The footage before a video, for its search to run through first."""

from dataclasses import asdict

from portal.jobs import lifecycle
from portal.jobs.models import Job, Kind, State
from portal.jobs.work.attempt import Attempt
from portal.scenes import sequence
from portal.scenes.models import Extraction, Reference, Video
from xvad_engine.features.chunk import read_chunks
from xvad_engine.features.lead import Lead, lead_of, lead_seconds
from xvad_engine.features.settings import Settings

# The progress of a search that is reading its video. To wait for one that isn't would reverse the backlog.
UNDER_WAY = 0.001


def read_lead(attempt: Attempt, reference: Reference) -> tuple[Lead, list[Video]] | None:
    """With the videos that it comes from. None if the job now waits for features."""
    job, video, settings = attempt.job, attempt.video, reference.feature_settings
    if video.start is None:
        return Lead(), []
    with lifecycle.publishing(job):
        before = sequence.leading_up(video, reference)
        stored = {each.video: each for each in Extraction.objects.filter(video__in=before, key=settings.key)}
        needs = list(video.jobs.active().filter(kind=Kind.EXTRACT))  # for the search of the video after
        needs += filter(None, (_reading(job, each, settings) for each in before if each not in stored))
        if needs:
            lifecycle.wait_for(job, needs, 0)
            return None
        lifecycle.renew(job, UNDER_WAY)
    before = [each for each in before if each in stored]
    earlier = [
        (sequence.span(each)[0] - video.start, read_chunks(stored[each].files[::-1], attempt.open))
        for each in before
    ]
    return lead_of(earlier, lead_seconds(settings)), before


def _reading(job: Job, video: Video, settings: Settings) -> Job | None:
    """The job that will store its features; or None, if that has been tried."""
    readers = video.jobs.filter(kind__in=(Kind.EXTRACT, Kind.SEARCH))
    if readers.filter(state__in=(State.FAILED, State.CANCELLED), finished_at__gte=job.created_at).exists():
        return None
    if running := readers.filter(state=State.RUNNING, progress__gte=UNDER_WAY).first():
        return running
    params = {"settings": asdict(settings), "lead": True}
    return lifecycle.enqueue(
        job.scene_id, Kind.EXTRACT, params, video=video, model=settings.chosen_flow.model
    )[0]

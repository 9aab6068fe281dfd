"""What a team has taught, carried into each new reference."""

from collections.abc import Sequence
from dataclasses import replace

from portal.jobs.work.attempt import Attempt
from portal.jobs.work.training import stored_features
from portal.scenes.models import Video
from xvad_engine.features.settings import Settings
from xvad_engine.reference.model import Model
from xvad_engine.reference.training import Segment, Training


def read_lessons(attempt: Attempt, settings: Settings, lessons: Sequence[Segment]) -> list[Training] | None:
    """Return the features of each lesson whose video is in the scene or its bin, and note the others.

    Returns None if the job now waits for an extraction.
    """
    hashes = {lesson.sha256 for lesson in lessons}
    videos = Video.everything.filter(scene=attempt.job.scene_id, sha256__in=hashes)
    stored = stored_features(attempt, settings, videos)
    if stored is None:
        return None
    found = []
    for lesson in lessons:
        # The same bytes under another name may be of another period.
        alike = [
            each
            for each in stored.values()
            if (each.segment.sha256, each.segment.fps) == (lesson.sha256, lesson.fps)
        ]
        if item := max(alike, key=lambda each: each.segment.name == lesson.name, default=None):
            found.append(replace(item, segment=lesson))
        else:
            attempt.note(f"{lesson.name} is not in this scene, so what was taught from it is left out.")
    return found


def lessons_in(model: Model) -> tuple[Segment, ...]:
    """Return the lessons that the model really holds, which are all that its reference may list."""
    return tuple(segment for segment in model.segments if segment.is_lesson)

"""Uploaded labels, and the videos that they belong to."""

from contextlib import suppress

import numpy as np
from django.db.models import QuerySet

from portal.measure.models import Labels
from portal.scenes.models import Purpose, Scene, Video, changing, record
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.evaluation.figures import Span, spans_of


def labelled(scene: Scene) -> QuerySet[Video]:
    return scene.videos.filter(purpose=Purpose.TEST, labels__isnull=False).select_related("labels")


def labelled_spans(video: Video, times: np.ndarray) -> list[Span]:
    """None where it has no labels, or they don't fit it; the Measure page says which."""
    with suppress(InputError, Labels.DoesNotExist):
        return spans_of(video.labels.flags(times, video.black_lead))
    return []


def remove_labels(video: Video, user: User) -> None:
    with changing(video.scene_id):
        if Labels.objects.filter(video=video).delete()[0]:
            record(video.scene_id, user, f"removed the labels of {video}")

"""Marking what the detector missed."""

from django.core.exceptions import PermissionDenied

from portal.access import role_on
from portal.review.discussion import COMMENT_LIMIT
from portal.review.models import Annotation
from portal.review.places import check_place, placed
from portal.scenes.models import Video, changing, record
from portal.teams.models import Role, User
from portal.text import clean_name, clean_text
from xvad_engine.features.settings import Box


def annotate(
    on: Video | Annotation,
    user: User,
    start_frame: int,
    end_frame: int,
    box: Box | None,
    category: str,
    note: str,
) -> Annotation:
    """A new one on a video, or a change to one that was fetched for this user."""
    annotation, video = (Annotation(author=user), on) if isinstance(on, Video) else (_own(on, user), on.video)
    check_place(video, start_frame, end_frame, box)
    annotation.category = clean_name("The category", category)
    annotation.note = clean_text("The note", note, COMMENT_LIMIT) if note.strip() else ""
    for field, value in placed(video, start_frame, end_frame, box).items():
        setattr(annotation, field, value)
    with changing(video.scene_id):
        record(video.scene_id, user, f"{'changed' if annotation.pk else 'annotated'} {_title(annotation)}")
        annotation.save()
    return annotation


def delete_annotation(annotation: Annotation, user: User) -> None:
    with changing(_own(annotation, user).video.scene_id):
        record(annotation.video.scene_id, user, f"removed {_title(annotation)}")
        annotation.delete()


def mark_watched(video: Video, user: User, watched: bool) -> None:
    """Whatever in it is then neither confirmed nor annotated counts as normal."""
    with changing(video.scene_id):
        Video.objects.filter(pk=video.pk).update(watched_by=user if watched else None)
        record(video.scene_id, user, f"marked {video} as {'' if watched else 'not '}watched in full")


def _own(annotation: Annotation, user: User) -> Annotation:
    if annotation.author != user and not role_on(annotation).includes(Role.EDITOR):
        raise PermissionDenied("Only its author, or an editor, can change an annotation.")
    return annotation


def _title(annotation: Annotation) -> str:
    return f"“{annotation}” in frames {annotation.start_frame}–{annotation.end_frame} of {annotation.video}"

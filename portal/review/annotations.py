"""Marking what the detector missed."""

import json
from dataclasses import dataclass, replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, QueryDict

from portal.access import role_on
from portal.edits import Edit
from portal.review.discussion import COMMENT_LIMIT
from portal.review.models import Annotation
from portal.review.places import WHOLE_PICTURE, check_place, placed
from portal.scenes.models import Video, changing, record
from portal.teams.models import Role, User
from portal.text import clean_name, clean_text
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Box

LABELS = {"frames": "The frames", "box": "The box", "category": "The category", "note": "The note"}


@dataclass(frozen=True)
class Contents:
    """The parts of an annotation that two people can change independently."""

    frames: tuple[int, int]
    box: Box
    category: str
    note: str

    def as_text(self) -> dict[str, Any]:
        """Return each part as a video's page writes it."""
        return {
            "frames": [str(frame) for frame in self.frames],
            "box": json.dumps(self.box),
            "category": self.category,
            "note": self.note,
        }


def annotate(
    on: Video | Annotation,
    user: User,
    start_frame: int,
    end_frame: int,
    box: Box | None,
    category: str,
    note: str,
) -> Annotation:
    """Add an annotation to a video, or replace the contents of one that was fetched for this user."""
    video = on if isinstance(on, Video) else _own(on, user).video
    contents = _checked(video, start_frame, end_frame, box, category, note)
    with changing(video.scene_id):
        annotation = Annotation(author=user, video=video) if isinstance(on, Video) else _reloaded(on)
        _save(annotation, user, contents)
    return annotation


def save_edit(annotation: Annotation, user: User, posted: QueryDict, **fields: Any) -> dict[str, Any]:
    """Save the parts that a form changed, unless somebody else has changed the same ones since it was shown.

    Return the `conflict`, if there is one, and the values that the form is now to count as `shown`.
    """
    video = _own(annotation, user).video
    typed = _checked(video, **fields)
    with changing(video.scene_id):
        now = _reloaded(annotation)
        saved = Contents((now.start_frame, now.end_frame), now.box, now.category, now.note)
        edit = Edit(posted, typed.as_text(), saved.as_text())
        try:
            edit.refuse_conflicts(LABELS)
        except InputError as error:
            return {"conflict": str(error), "shown": {name: edit.saved[name] for name in edit.changes}}
        _save(now, user, replace(saved, **{name: getattr(typed, name) for name in edit.changes}))
    return {"conflict": None, "shown": typed.as_text()}


def delete_annotation(annotation: Annotation, user: User) -> None:
    with changing(_own(annotation, user).video.scene_id):
        record(annotation.video.scene_id, user, f"removed {_title(_reloaded(annotation))}")
        annotation.delete()


def mark_watched(video: Video, user: User, watched: bool) -> None:
    """Whatever in it is then neither confirmed nor annotated counts as normal."""
    with changing(video.scene_id):
        Video.objects.filter(pk=video.pk).update(watched_by=user if watched else None)
        record(video.scene_id, user, f"marked {video} as {'' if watched else 'not '}watched in full")


def _checked(
    video: Video, start_frame: int, end_frame: int, box: Box | None, category: str, note: str
) -> Contents:
    check_place(video, start_frame, end_frame, box)
    return Contents(
        frames=(start_frame, end_frame),
        box=box or WHOLE_PICTURE,
        category=clean_name(LABELS["category"], category),
        note=clean_text(LABELS["note"], note, COMMENT_LIMIT) if note.strip() else "",
    )


def _save(annotation: Annotation, user: User, contents: Contents) -> None:
    video = annotation.video
    annotation.category = contents.category
    annotation.note = contents.note
    for field, value in placed(video, *contents.frames, contents.box).items():
        setattr(annotation, field, value)
    record(video.scene_id, user, f"{'changed' if annotation.pk else 'annotated'} {_title(annotation)}")
    annotation.save()


def _reloaded(annotation: Annotation) -> Annotation:
    """Read the annotation again under the scene's lock. Saving one that was removed would bring it back."""
    try:
        return Annotation.objects.get(pk=annotation.pk)
    except Annotation.DoesNotExist:
        raise Http404 from None


def _own(annotation: Annotation, user: User) -> Annotation:
    if annotation.author != user and not role_on(annotation).includes(Role.EDITOR):
        raise PermissionDenied("Only its author, or an editor, can change an annotation.")
    return annotation


def _title(annotation: Annotation) -> str:
    return f"“{annotation}” in frames {annotation.start_frame}–{annotation.end_frame} of {annotation.video}"

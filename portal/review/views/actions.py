"""What the workbench's scripts send: verdicts, assignments, comments and annotations."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from django import forms
from msgspec import Meta

from portal.access import Request, fetch, fetch_all
from portal.feedback import cleaned, for_scripts, parsed
from portal.review import annotations, deciding, discussion
from portal.review.filters import LARGEST_ID, id_field
from portal.review.models import Alarm, Annotation, Comment
from portal.review.ranking import PUBLISHED
from portal.scenes.models import Video
from portal.teams.models import Role, User
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Box

ALARMS = PUBLISHED.select_related("video__scene__team")
MOST_AT_ONCE = 1000

Id = Annotated[int, Meta(ge=0, le=LARGEST_ID)]
Choice = Literal["", "confirmed", "normal", "unsure"]


@dataclass(frozen=True)
class Judgement:
    id: Id
    verdict: Choice  # an empty one takes back the user's own
    was: Choice  # what the page showed
    undo: bool = False  # `was` is being undone, and `verdict` is what the page showed before it


class BoxField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        return parsed("The box", value, Box) if value else None


class CommentForm(forms.Form):
    parent, frame, box = id_field(), id_field(), BoxField(required=False)


class AnnotationForm(forms.Form):
    start_frame = forms.IntegerField(min_value=0, max_value=LARGEST_ID, label="First frame")
    end_frame = forms.IntegerField(min_value=0, max_value=LARGEST_ID, label="Last frame")
    box, category, note = BoxField(required=False), forms.CharField(), forms.CharField(required=False)


class AssignmentForm(forms.Form):
    assignee = id_field()


def chosen_alarms(request: Request, needed: Role) -> list[Alarm]:
    kind = Annotated[list[Id], Meta(min_length=1, max_length=MOST_AT_ONCE)]
    return fetch_all(
        request.user, ALARMS, needed, parsed("The choice of alarms", request.POST.get("alarms", ""), kind)
    )


@for_scripts
def judge(request: Request) -> dict[str, Any]:
    """Make the changes in order, except where a teammate has just judged the alarm otherwise."""
    kind = Annotated[list[Judgement], Meta(max_length=MOST_AT_ONCE)]
    changes = parsed("The verdict", request.POST.get("verdicts", ""), kind)
    chosen = fetch_all(request.user, ALARMS, Role.REVIEWER, [change.id for change in changes])
    alarms = {alarm.pk: alarm for alarm in chosen}
    conflicts = []
    for change in changes:
        alarm = alarms[change.id]
        try:
            if change.undo:
                deciding.undo(alarm, request.user, change.verdict, change.was)
            elif change.verdict:
                deciding.give(alarm, request.user, change.verdict, change.was)
            else:
                deciding.take_back(alarm, request.user)
        except deciding.ConflictError as conflict:
            conflicts.append(
                {"id": alarm.pk, "now": alarm.verdict, "detail": f"On {alarm.title}, {conflict}"}
            )
    return {"conflicts": conflicts, "verdicts": {alarm.pk: alarm.verdict for alarm in chosen}}


@for_scripts
def assign(request: Request) -> None:
    alarms, pk = chosen_alarms(request, Role.REVIEWER), cleaned(AssignmentForm(request.POST))["assignee"]
    if (assignee := User.objects.filter(pk=pk).first()) is None and pk is not None:
        raise InputError("The assignee", "there is no such person", "Reload the page")
    deciding.assign(alarms, request.user, assignee)


@for_scripts
def comment_on_alarm(request: Request, pk: int) -> None:
    _comment(request, fetch(request.user, ALARMS, Role.REVIEWER, pk=pk))


@for_scripts
def comment_on_video(request: Request, pk: int) -> None:
    _comment(request, fetch(request.user, Video.objects.all(), Role.REVIEWER, pk=pk))


def _comment(request: Request, on: Alarm | Video) -> None:
    discussion.add_comment(
        on, request.user, request.POST.get("text", ""), **cleaned(CommentForm(request.POST))
    )


@for_scripts
def edit_comment(request: Request, pk: int) -> None:
    comment = fetch(request.user, Comment.objects.all(), Role.REVIEWER, pk=pk)
    discussion.edit_comment(comment, request.user, request.POST.get("text", ""))


@for_scripts
def resolve_comment(request: Request, pk: int) -> None:
    comment = fetch(request.user, Comment.objects.all(), Role.REVIEWER, pk=pk)
    discussion.resolve(comment, request.user, "reopen" not in request.POST)


@for_scripts
def delete_comment(request: Request, pk: int) -> None:
    discussion.delete_comment(fetch(request.user, Comment.objects.all(), Role.REVIEWER, pk=pk), request.user)


@for_scripts
def annotate(request: Request, pk: int) -> None:
    video = fetch(request.user, Video.objects.all(), Role.REVIEWER, pk=pk)
    annotations.annotate(video, request.user, **cleaned(AnnotationForm(request.POST)))


@for_scripts
def edit_annotation(request: Request, pk: int) -> dict[str, Any]:
    annotation = fetch(request.user, Annotation.objects.all(), Role.REVIEWER, pk=pk)
    fields = cleaned(AnnotationForm(request.POST))
    return annotations.save_edit(annotation, request.user, request.POST, **fields)


@for_scripts
def delete_annotation(request: Request, pk: int) -> None:
    annotation = fetch(request.user, Annotation.objects.all(), Role.REVIEWER, pk=pk)
    annotations.delete_annotation(annotation, request.user)


@for_scripts
def mark_watched(request: Request, pk: int) -> None:
    video = fetch(request.user, Video.objects.all(), Role.REVIEWER, pk=pk)
    annotations.mark_watched(video, request.user, "watched" in request.POST)

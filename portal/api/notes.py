from django.db.models import QuerySet
from ninja import Field, Router, Status
from ninja.pagination import paginate

from portal.access import fetch
from portal.api.alarms import ALARMS
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.schemas import (
    AnnotationIn,
    AnnotationOut,
    CommentChange,
    CommentIn,
    CommentOut,
    NotificationOut,
    WatchedIn,
)
from portal.review import annotations, discussion
from portal.review.mentions import Mentions
from portal.review.models import Annotation, Comment, Notification
from portal.review.notifications import addressed_to
from portal.scenes.models import Video
from portal.teams.models import Role

router = Router(tags=["Comments and annotations"])
COMMENTS = Comment.objects.exclude(text="")


class SavedComment(CommentOut):
    unmatched_mentions: list[str] = Field(description="Each @ in the text that told nobody")

    @staticmethod
    def resolve_unmatched_mentions(comment: Comment) -> list[str]:
        return Mentions(comment.video.scene.team_id).unmatched(comment.text)


@router.get("/alarms/{int:id}/comments", response={200: list[CommentOut], **PROBLEMS})
@paginate(Paging)
def list_comments(request: Call, id: int) -> list[Comment]:
    """Oldest first."""
    return [comment for comment in discussion.comments_on(fetch(request.auth, ALARMS, pk=id)) if comment.text]


@router.post("/alarms/{int:id}/comments", response={201: SavedComment, **PROBLEMS})
def add_comment(request: Call, id: int, body: CommentIn) -> Status[Comment]:
    alarm = fetch(request.auth, ALARMS, Role.REVIEWER, pk=id)
    return Status(201, discussion.add_comment(alarm, request.auth, **body.model_dump()))


@router.patch("/comments/{int:id}", response={200: SavedComment, **PROBLEMS})
def change_comment(request: Call, id: int, body: CommentChange) -> Comment:
    """Only its author may change its text."""
    comment = fetch(request.auth, COMMENTS, Role.REVIEWER, pk=id)
    if body.text is not None:
        discussion.edit_comment(comment, request.auth, body.text)
    if body.resolved is not None:
        discussion.resolve(comment, request.auth, body.resolved)
    return comment


@router.delete("/comments/{int:id}", response={204: None, **PROBLEMS})
def delete_comment(request: Call, id: int) -> Status[None]:
    """For its author, or an owner."""
    discussion.delete_comment(fetch(request.auth, COMMENTS, Role.REVIEWER, pk=id), request.auth)
    return Status(204, None)


@router.get("/videos/{int:id}/annotations", response={200: list[AnnotationOut], **PROBLEMS})
@paginate(Paging)
def list_annotations(request: Call, id: int) -> QuerySet[Annotation]:
    return fetch(request.auth, Video.objects.all(), pk=id).annotations.select_related("author")


@router.post("/videos/{int:id}/annotations", response={201: AnnotationOut, **PROBLEMS})
def annotate(request: Call, id: int, body: AnnotationIn) -> Status[Annotation]:
    video = fetch(request.auth, Video.objects.all(), Role.REVIEWER, pk=id)
    return Status(201, annotations.annotate(video, request.auth, **body.model_dump()))


@router.delete("/annotations/{int:id}", response={204: None, **PROBLEMS})
def delete_annotation(request: Call, id: int) -> Status[None]:
    """For its author, or an editor."""
    annotation = fetch(request.auth, Annotation.objects.all(), Role.REVIEWER, pk=id)
    annotations.delete_annotation(annotation, request.auth)
    return Status(204, None)


@router.put("/annotations/{int:id}", response={200: AnnotationOut, **PROBLEMS})
def change_annotation(request: Call, id: int, body: AnnotationIn) -> Annotation:
    annotation = fetch(request.auth, Annotation.objects.all(), Role.REVIEWER, pk=id)
    return annotations.annotate(annotation, request.auth, **body.model_dump())


@router.get("/videos/{int:id}/comments", response={200: list[CommentOut], **PROBLEMS})
@paginate(Paging)
def list_video_comments(request: Call, id: int) -> QuerySet[Comment]:
    """With those on its alarms."""
    return discussion.COMMENTS.filter(video=fetch(request.auth, Video.objects.all(), pk=id)).exclude(text="")


@router.post("/videos/{int:id}/comments", response={201: SavedComment, **PROBLEMS})
def comment_on_video(request: Call, id: int, body: CommentIn) -> Status[Comment]:
    """It needs a `frame`, or a `parent`."""
    video = fetch(request.auth, Video.objects.all(), Role.REVIEWER, pk=id)
    return Status(201, discussion.add_comment(video, request.auth, **body.model_dump()))


@router.put("/videos/{int:id}/watched", response={204: None, **PROBLEMS})
def mark_watched(request: Call, id: int, body: WatchedIn) -> Status[None]:
    annotations.mark_watched(
        fetch(request.auth, Video.objects.all(), Role.REVIEWER, pk=id), request.auth, body.watched
    )
    return Status(204, None)


@router.get("/notifications", response={200: list[NotificationOut], **PROBLEMS})
@paginate(Paging)
def list_notifications(request: Call) -> QuerySet[Notification]:
    return addressed_to(request.auth).select_related("actor")


@router.post("/notifications/read", response={204: None, **PROBLEMS})
def read_notifications(request: Call) -> Status[None]:
    request.auth.notifications.update(is_read=True)
    return Status(204, None)

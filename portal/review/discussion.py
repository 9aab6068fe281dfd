"""Comments: their threads, their pins, and who is told of them."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from portal.access import role_on
from portal.review import anchors
from portal.review.mentions import Mentions
from portal.review.models import Alarm, Comment, Deed
from portal.review.notifications import notify
from portal.review.places import check_place, placed
from portal.scenes.models import Video, changing, record
from portal.teams.models import Role, User
from portal.text import clean_text
from xvad_engine.errors import InputError
from xvad_engine.features.settings import Box

COMMENT_LIMIT = 10_000
COMMENTS = Comment.objects.select_related("author", "resolved_by")


@dataclass(frozen=True)
class Thread:
    first: Comment
    replies: list[Comment]

    @property
    def comments(self) -> list[Comment]:
        return [self.first, *self.replies]


def comments_on(alarm: Alarm) -> list[Comment]:
    return anchors.shown_on(alarm, COMMENTS)


def threads(comments: Iterable[Comment]) -> list[Thread]:
    """A deleted comment leaves a gap only where others had answered it."""
    found: dict[int, Thread] = {}
    for comment in comments:
        if comment.parent_id is None:
            found[comment.pk] = Thread(comment, [])
        elif comment.text and comment.parent_id in found:
            found[comment.parent_id].replies.append(comment)
    return [thread for thread in found.values() if thread.first.text or thread.replies]


def add_comment(
    on: Alarm | Video,
    user: User,
    text: str,
    parent: int | None = None,
    frame: int | None = None,
    box: Box | None = None,
) -> Comment:
    """`parent` is the comment that it answers; `frame` and `box` pin it. One on a video is always pinned."""
    text, video = clean_text("The comment", text, COMMENT_LIMIT), on if isinstance(on, Video) else on.video
    if frame is not None or box is not None or (on is video and parent is None):
        check_place(video, frame, frame, box)
    comment = Comment(author=user, text=text, pin_frame=frame, pin_box=box)
    with changing(video.scene_id):
        if parent is not None:
            among = comments_on(on) if isinstance(on, Alarm) else video.comments.all()
            if (answered := next((each for each in among if each.pk == parent), None)) is None:
                raise InputError("The comment", "the one that it answers is not here", "Reload the page")
            comment.parent_id, anchor = (
                answered.parent_id or parent,
                answered.anchor | {"made_on_id": answered.made_on_id},
            )
        elif isinstance(on, Alarm):
            anchor = on.anchor | {"made_on_id": on.pk}
        else:
            assert frame is not None
            anchor = placed(video, frame, frame, box)
        for field, value in anchor.items():
            setattr(comment, field, value)
        comment.save()
        anchors.refresh_around(comment)
        record(video.scene_id, user, f"commented on {_title(comment)}")
        mentioned = Mentions(video.scene.team_id).people(text)
        _tell(mentioned, comment, "mentioned you on")
        if comment.parent:
            earlier = {
                each.author for each in (comment.parent, *comment.parent.replies.select_related("author"))
            }
            _tell(earlier - mentioned, comment, "replied to you on")
    return comment


def edit_comment(comment: Comment, user: User, text: str) -> None:
    if comment.author != user:
        raise PermissionDenied("Only its author can edit a comment.")
    text, mentions = clean_text("The comment", text, COMMENT_LIMIT), Mentions(comment.video.scene.team_id)
    with changing(comment.video.scene_id):
        comment.refresh_from_db(fields=["text"])
        if not comment.text:
            raise InputError("The comment", "it has been deleted", "Write a new one")
        if text != comment.text:
            _tell(mentions.people(text) - mentions.people(comment.text), comment, "mentioned you on")
            _change(comment, user, "edited a comment", text=text, edited_at=timezone.now())


def delete_comment(comment: Comment, user: User) -> None:
    """The comment must have been fetched for this user."""
    if comment.author != user and role_on(comment) != Role.OWNER:
        raise PermissionDenied("Only its author, or an owner of the team, can delete a comment.")
    if comment.text:
        with changing(comment.video.scene_id):
            whose = "their" if comment.author == user else f"{comment.author}'s"
            _change(comment, user, f"deleted {whose} comment", text="", pin_frame=None, pin_box=None)
            comment.notifications.all().delete()
            anchors.refresh_around(comment)


def resolve(comment: Comment, user: User, resolved: bool) -> None:
    first = comment.parent or comment
    if resolved != (first.resolved_by_id is not None):
        with changing(first.video.scene_id):
            done = f"{'resolved' if resolved else 'reopened'} {first.author}'s thread"
            _change(first, user, done, resolved_by=user if resolved else None)


def _change(comment: Comment, user: User, done: str, **fields: object) -> None:
    Comment.objects.filter(pk=comment.pk).update(**fields)
    Deed.objects.create(author=user, text=done, made_on_id=comment.made_on_id, **comment.anchor)
    comment.refresh_from_db()


def _title(comment: Comment) -> str:
    return comment.made_on.title if comment.made_on else f"frame {comment.start_frame} of {comment.video}"


def _tell(people: set[User], comment: Comment, verb: str) -> None:
    on, video = comment.made_on, comment.video
    if on is None and not anchors.is_note(comment) and (result := video.shown_result()):
        on = anchors.same_as(comment, result.raised.all())
    path = on.get_absolute_url() if on else f"{video.get_absolute_url()}?frame={comment.start_frame}"
    notify(people, comment.author, video.scene_id, f"{verb} {_title(comment)}", path, comment)

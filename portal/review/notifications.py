"""Telling people what concerns them: in the portal, and by email where it is configured."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from portal.access import visible
from portal.review.models import Comment, Notification
from portal.teams.emails import Email, Outbox
from portal.teams.models import EmailKind, User


def notify(
    people: Iterable[User], actor: User, scene_id: int, text: str, path: str, comment: Comment | None = None
) -> None:
    mail_at = timezone.now() if settings.SENDS_EMAIL else None
    Notification.objects.bulk_create(
        Notification(
            user=user, actor=actor, scene_id=scene_id, comment=comment, text=text, path=path, mail_at=mail_at
        )
        for user in people
        if user != actor
    )


def addressed_to(user: User) -> QuerySet[Notification]:
    """Those of a team that the user has left stay with the team."""
    return visible(user, Notification.objects.filter(user=user))


def unread(user: User) -> QuerySet[Notification]:
    return addressed_to(user).filter(is_read=False)


class NotificationOutbox(Outbox[Notification]):
    time_field = "mail_at"
    attempts_field = "mail_attempts"

    def rows(self) -> QuerySet[Notification]:
        return Notification.objects.select_related("user", "actor", "comment", "scene")

    def compose(self, row: Notification) -> Email | None:
        if not (row.user.wants_email and unread(row.user).filter(pk=row.pk).exists()):
            return None
        said = [row.comment.text] if row.comment else []
        footer = f"You can turn these emails off at {settings.PUBLIC_URL}/account"
        body = "\n\n".join([f"{row}.", *said, settings.PUBLIC_URL + row.path, footer])
        return Email(row.user, EmailKind.NOTIFICATION, f"[{row.scene}] {row}", body)

    def when_done(self, row: Notification) -> dict[str, Any]:
        return {"mail_at": None}


def send_due() -> None:
    NotificationOutbox().send_due()

"""Telling people what concerns them: in the portal, and by email where it is configured."""

import logging
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import F, QuerySet
from django.utils import timezone

from portal.access import visible
from portal.review.models import Comment, Notification
from portal.teams.models import User

MAIL_ATTEMPTS, FIRST_WAIT = 8, timedelta(minutes=1)  # each wait is twice the last

logger = logging.getLogger(__name__)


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


def send_due() -> None:
    """Any number of workers may call this at once."""
    due = Notification.objects.filter(mail_at__lte=timezone.now()).select_related(
        "user", "actor", "comment", "scene"
    )
    for note in due.order_by("pk")[:100]:
        row, again = (
            Notification.objects.filter(pk=note.pk),
            timezone.now() + FIRST_WAIT * 2**note.mail_attempts,
        )
        if not row.filter(mail_at=note.mail_at).update(mail_at=again, mail_attempts=F("mail_attempts") + 1):
            continue
        try:
            if note.user.wants_email and unread(note.user).filter(pk=note.pk).exists():
                _send(note)
        except (OSError, ValueError) as error:  # SMTP's errors are OSErrors
            logger.warning("An email to %s was not sent: %s", note.user.email, error)
            if note.mail_attempts + 1 < MAIL_ATTEMPTS:
                continue
        row.update(mail_at=None)


def _send(note: Notification) -> None:
    said = [note.comment.text] if note.comment else []
    footer = f"You can turn these emails off at {settings.PUBLIC_URL}/account"
    body = "\n\n".join([f"{note}.", *said, settings.PUBLIC_URL + note.path, footer])
    send_mail(" ".join(f"[{note.scene}] {note}".split())[:200], body, None, [note.user.email])

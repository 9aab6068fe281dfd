"""Sending every kind of email, trying again only where that can help, and showing failures to the user."""

import logging
import smtplib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.core.mail import EmailMessage
from django.db.models import Model, QuerySet
from django.utils import timezone

from portal.teams.models import EmailKind, EmailProblem, Team, User
from portal.teams.smtp import UnacknowledgedError
from portal.turns import writing
from xvad_engine.errors import printable

ATTEMPTS = 8
FIRST_WAIT = timedelta(minutes=1)  # each wait is twice the last
LEASE = timedelta(minutes=30)  # longer than all of one attempt's timeouts together
SHOWN_FOR = timedelta(days=7)
BATCH = 100
SUBJECT_LIMIT = 200
REASON_LIMIT = 300

M = TypeVar("M", bound=Model)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Email:
    user: User
    kind: EmailKind
    subject: str
    body: str
    team: Team | None = None  # whose summary it is


def send(email: Email, retry_after: timedelta | None = None) -> datetime | None:
    """Try once, record or clear the user's problem with such emails, and return when to try again."""
    topic = {"user": email.user, "kind": email.kind, "team": email.team}
    earlier = EmailProblem.objects.filter(**topic)
    subject = " ".join(email.subject.split())[:SUBJECT_LIMIT]
    try:
        EmailMessage(subject, email.body, to=[email.user.email]).send()
    except (OSError, ValueError) as error:  # SMTP's errors are OSErrors
        logger.warning("An email to %s failed: %s", email.user.email, error)
        reason, retry_may_help = _diagnose(error)
        retry_at = timezone.now() + retry_after if retry_after and retry_may_help else None
        with writing():
            earlier.delete()
            EmailProblem.objects.create(**topic, reason=printable(reason)[:REASON_LIMIT], retry_at=retry_at)
        return retry_at
    if earlier.exists():  # looking first spares SQLite a write
        earlier.delete()
    return None


def _diagnose(error: Exception) -> tuple[str, bool]:
    """Return what became of the email, in words that follow its name, and whether a retry could help."""
    if isinstance(error, UnacknowledgedError):
        return "may not have arrived: the mail server took it, but did not acknowledge it", False
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "was not sent: the mail server refused X-VAD's user name or password", True
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, answer = next(iter(error.recipients.values()))
        return _refusal(code, answer), code < 500
    if isinstance(error, smtplib.SMTPResponseException):
        is_final = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
        return _refusal(error.smtp_code, error.smtp_error), not is_final
    detail = getattr(error, "strerror", None) or error
    return f"was not sent: the mail server could not be used ({detail})", True


def _refusal(code: int, answer: bytes | str) -> str:
    text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return f"was not sent: the mail server refused it ({code} {' '.join(text.split())})"


def problems_of(user: User) -> QuerySet[EmailProblem]:
    """Return the recent failures that no later email of the same kind has made up for."""
    recent = user.email_problems.filter(created_at__gt=timezone.now() - SHOWN_FOR)
    return recent.select_related("team").order_by("pk")


class Outbox(ABC, Generic[M]):
    """A table whose rows each ask for an email, with columns for when to try and for the attempts made."""

    time_field: str
    attempts_field: str

    @abstractmethod
    def rows(self) -> QuerySet[M]:
        """Return every row, whether it is due or not."""

    @abstractmethod
    def compose(self, row: M) -> Email | None:
        """Return the row's email, or None if it is no longer wanted."""

    @abstractmethod
    def when_done(self, row: M) -> dict[str, Any]:
        """Return the values that the row takes once its email is sent or given up."""

    def send_due(self) -> None:
        """Send the emails that are due. Any number of workers may call this at once."""
        due = self.rows().filter(**{f"{self.time_field}__lte": timezone.now()}).order_by("pk")
        for pk in due.values_list("pk", flat=True)[:BATCH]:
            # Each is read only when its turn comes, as the one before may have taken minutes.
            if row := due.filter(pk=pk).first():
                self._attempt(row)

    def _attempt(self, row: M) -> None:
        def update_if(time: Any, values: dict[str, Any]) -> int:
            return self.rows().filter(pk=row.pk, **{self.time_field: time}).update(**values)

        attempt = getattr(row, self.attempts_field) + 1
        lease_end = timezone.now() + LEASE  # when another worker takes over, if this one dies
        claim = {self.time_field: lease_end, self.attempts_field: attempt}
        if not update_if(getattr(row, self.time_field), claim):
            return
        done = self.when_done(row)
        email = self.compose(row)
        wait = FIRST_WAIT * 2 ** (attempt - 1) if attempt < ATTEMPTS else None
        retry_at = send(email, wait) if email else None
        update_if(lease_end, {self.time_field: retry_at} if retry_at else done)

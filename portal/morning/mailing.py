"""The summary by email, at the time that each member has chosen."""

from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from portal.clock.zones import clean_zone, instant
from portal.morning.models import Subscription
from portal.morning.summary import summarise
from portal.morning.windows import DAY, Window
from portal.teams.emails import Email, Outbox, problems_of
from portal.teams.models import EmailKind, EmailProblem, Membership, Team, User
from xvad_engine.errors import InputError


def subscribe(membership: Membership, at: time | None, zone: str) -> None:
    """None stops the emails."""
    if at is None:
        Subscription.objects.filter(membership=membership).delete()
        problems(membership.user, membership.team).delete()
        return
    if not settings.SENDS_EMAIL:
        raise InputError(
            "The summary", "this server sends no email", "Ask its administrator to set EMAIL_URL"
        )
    at, zone = time(at.hour, at.minute), clean_zone(zone)
    wanted = {"at": at, "time_zone": zone, **_next(at, zone, timezone.now())}
    Subscription.objects.update_or_create(membership=membership, defaults=wanted)


def _next(at: time, zone: str, now: datetime) -> dict[str, object]:
    today = now.astimezone(ZoneInfo(zone)).date()
    times = (instant(datetime.combine(today + n * DAY, at), ZoneInfo(zone)) for n in range(3))
    due = next(each for each in times if each > now)
    return {"due_at": due, "try_at": due, "attempts": 0}


def problems(user: User, team: Team) -> QuerySet[EmailProblem]:
    """Return why the user's latest summary of this team failed, if it did."""
    return problems_of(user).filter(kind=EmailKind.SUMMARY, team=team)


class SummaryOutbox(Outbox[Subscription]):
    time_field = "try_at"
    attempts_field = "attempts"

    def rows(self) -> QuerySet[Subscription]:
        return Subscription.objects.select_related("membership__user", "membership__team")

    def compose(self, row: Subscription) -> Email | None:
        """Return the latest summary that is due, and none of those missed while no worker was running."""
        member = row.membership
        if not member.user.is_active:
            return None
        now = timezone.now()
        until = row.due_at + (now - row.due_at) // DAY * DAY
        summary = summarise(member.team, Window("latest", until.date(), until), now)
        context = {"summary": summary, "site": settings.PUBLIC_URL}
        subject = render_to_string("morning/subject.txt", context)
        body = render_to_string("morning/email.txt", context)
        return Email(member.user, EmailKind.SUMMARY, subject, body, member.team)

    def when_done(self, row: Subscription) -> dict[str, Any]:
        return _next(row.at, row.time_zone, timezone.now())


def send_due() -> None:
    SummaryOutbox().send_due()

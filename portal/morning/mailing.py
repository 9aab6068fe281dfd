"""The summary by email, at the time that each member has chosen."""

import logging
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone

from portal.clock.zones import clean_zone, instant
from portal.morning.models import Subscription
from portal.morning.summary import summarise
from portal.morning.windows import DAY, Window
from portal.teams.models import Membership
from xvad_engine.errors import InputError

ATTEMPTS, FIRST_WAIT = 8, timedelta(minutes=1)  # each wait is twice the last

logger = logging.getLogger(__name__)


def subscribe(membership: Membership, at: time | None, zone: str) -> None:
    """None stops the emails."""
    if at is None:
        Subscription.objects.filter(membership=membership).delete()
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


def send_due() -> None:
    """Any number of workers may call this at once. After days with no worker, only the latest is sent."""
    now = timezone.now()
    for each in Subscription.objects.filter(try_at__lte=now).select_related(
        "membership__user", "membership__team"
    ):
        again, row = now + FIRST_WAIT * 2**each.attempts, Subscription.objects.filter(pk=each.pk)
        if not row.filter(try_at=each.try_at).update(try_at=again, attempts=each.attempts + 1):
            continue
        try:
            if each.membership.user.is_active:
                _send(each, each.due_at + (now - each.due_at) // DAY * DAY, now)
        except (OSError, ValueError) as error:  # SMTP's errors are OSErrors
            logger.warning("The summary for %s was not sent: %s", each.membership.user.email, error)
            if each.attempts + 1 < ATTEMPTS:
                continue
        row.filter(try_at=again).update(**_next(each.at, each.time_zone, now))


def _send(subscription: Subscription, until: datetime, now: datetime) -> None:
    member = subscription.membership
    summary = summarise(member.team, Window("latest", until.date(), until), now)
    context = {"summary": summary, "site": settings.PUBLIC_URL}
    subject, body = (render_to_string(f"morning/{part}.txt", context) for part in ("subject", "email"))
    send_mail(" ".join(subject.split())[:200], body, None, [member.user.email])

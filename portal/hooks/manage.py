"""What an owner does with webhooks."""

from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address

from django.db import transaction
from django.utils import timezone

from portal.encryption.stored import encrypt
from portal.hooks import addresses, events
from portal.hooks.models import Delivery, Event, Webhook, new_secret
from portal.teams import audit
from portal.teams.models import Team, User
from xvad_engine.errors import InputError

MOST = 20


@transaction.atomic
def add(team: Team, user: User, url: str, wanted: Sequence[str]) -> tuple[Webhook, str]:
    """Return a new webhook and its secret. A host's name is looked up only when something is sent."""
    parsed = addresses.parse(url)
    refused = False
    with suppress(ValueError):
        refused = not addresses.is_allowed(ip_address((parsed.host or "").strip("[]")))
    if refused:
        raise addresses.private(parsed)
    if not wanted or set(wanted) - set(Event.values):
        raise InputError(
            "The webhook's events", "they can't be used", f"Choose from {', '.join(Event.values)}"
        )
    if team.webhooks.count() >= MOST:
        raise InputError(team, f"it already has {MOST} webhooks", "Delete one first")
    audit.access(team.pk, user, f"added a webhook to {parsed.host}")
    secret = new_secret()
    chosen = [each for each in Event.values if each in wanted]
    webhook = team.webhooks.create(url=parsed.url, keeper=user, events=chosen, secret=encrypt(secret))
    return webhook, secret


@transaction.atomic
def delete(webhook: Webhook, user: User | None) -> None:
    audit.access(webhook.team_id, user, f"deleted a webhook to {addresses.parse(webhook.url).host}")
    webhook.delete()


@transaction.atomic
def resume(webhook: Webhook, user: User) -> None:
    audit.access(webhook.team_id, user, f"took over a webhook to {addresses.parse(webhook.url).host}")
    webhook.keeper = user
    webhook.save(update_fields=["keeper"])


def test(webhook: Webhook) -> Delivery:
    return events.queue([webhook], "test", {})[0]


def resend(delivery: Delivery) -> None:
    delivery.next_at, delivery.attempts, delivery.delivered = timezone.now(), 0, False
    delivery.save(update_fields=["next_at", "attempts", "delivered"])

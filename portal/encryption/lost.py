"""Carrying on after the encryption key has been lost for good."""

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import QuerySet

from portal.encryption import keys
from portal.encryption.stored import stored_secrets
from portal.hooks import manage
from portal.hooks.models import Webhook
from portal.teams.accounts import end_two_factor
from portal.teams.models import User


def find_lost() -> tuple[list[User], list[Webhook]]:
    """Return the accounts and the webhooks whose secrets this machine can't decrypt."""
    key = keys.find_key()
    lost = [secret for secret in stored_secrets() if not keys.can_decrypt(key, secret.text)]

    def rows_of(model: type[Authenticator | Webhook]) -> QuerySet:
        return model.objects.filter(pk__in=[secret.pk for secret in lost if secret.model is model])

    users = User.objects.filter(pk__in=rows_of(Authenticator).values("user")).order_by("email")
    return list(users), list(rows_of(Webhook))


@transaction.atomic
def forget(users: list[User], webhooks: list[Webhook]) -> None:
    for user in users:
        end_two_factor(user)
    for webhook in webhooks:
        manage.delete(webhook, None)

"""How django-allauth sends email here, and what of its work the audit log hears."""

import logging
import threading
from typing import Any

from allauth.account import signals as account
from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa import signals as mfa
from django.conf import settings
from django.contrib.auth import user_logged_in
from django.dispatch import Signal, receiver
from django.urls import reverse

from portal.teams import audit
from portal.teams.models import User

SAID = {
    user_logged_in: "signed in",
    account.password_changed: "changed their password",
    account.password_reset: "reset their password",
    mfa.authenticator_added: "turned on two-factor sign-in",
    mfa.authenticator_removed: "turned off two-factor sign-in",
}

logger = logging.getLogger(__name__)


class Adapter(DefaultAccountAdapter):
    def get_reset_password_from_key_url(self, key: str) -> str:
        return settings.PUBLIC_URL + reverse("account_reset_password_from_key", args=key.split("-", 1))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """In the background, so that the answer's timing doesn't tell who has an account."""
        message = self.render_mail(template_prefix, email, context)

        def send() -> None:
            try:
                message.send()
            except (OSError, ValueError) as error:
                logger.warning("An email to %s was not sent: %s", email, error)

        if settings.SENDS_EMAIL:
            threading.Thread(target=send).start()


@receiver(list(SAID))
def _tell_teams(signal: Signal, user: User, authenticator: Any = None, **_: object) -> None:
    if authenticator is None or authenticator.type == authenticator.Type.TOTP:
        audit.account(user, SAID[signal])

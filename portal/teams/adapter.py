"""How django-allauth sends email and stores two-factor keys here, and what follows from its work."""

import threading
from typing import Any

from allauth.account import signals as account
from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa import signals as mfa
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import user_logged_in
from django.db import connection
from django.dispatch import Signal, receiver
from django.http import HttpRequest
from django.urls import reverse

from portal.encryption import stored
from portal.teams import accounts, audit, emails
from portal.teams.models import EmailKind, User

SAID = {
    user_logged_in: "signed in",
    account.password_changed: "changed their password",
    account.password_reset: "reset their password",
    mfa.authenticator_added: "turned on two-factor sign-in",
    mfa.authenticator_removed: "turned off two-factor sign-in",
}


class Adapter(DefaultAccountAdapter):
    def get_reset_password_from_key_url(self, key: str) -> str:
        return settings.PUBLIC_URL + reverse("account_reset_password_from_key", args=key.split("-", 1))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Send a reset link, which is allauth's only email here.

        It goes in the background, so that the answer's timing doesn't tell who has an account. It is not left
        to a worker, as the link would then be in the database.
        """
        message = self.render_mail(template_prefix, email, context)

        def send() -> None:
            try:
                emails.send(emails.Email(context["user"], EmailKind.RESET, message.subject, message.body))
            finally:
                connection.close()

        if settings.SENDS_EMAIL:
            threading.Thread(target=send).start()


class TwoFactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return stored.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return stored.decrypt(encrypted_text)


@receiver(list(SAID))
def _tell_teams(signal: Signal, user: User, authenticator: Any = None, **_: object) -> None:
    if authenticator is None or authenticator.type == authenticator.Type.TOTP:
        audit.account(user, SAID[signal])


@receiver(account.password_reset)
def _end_tokens(request: HttpRequest, user: User, **_: object) -> None:
    if count := accounts.end_tokens(user):
        ended = accounts.count_tokens(count)
        messages.warning(request, f"The reset ended {ended}. You can create new ones on your account page.")

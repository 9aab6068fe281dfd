"""Signing in, by django-allauth. Its sign-up is left out: people join by invitation."""

from allauth.account import views
from allauth.mfa.base import views as mfa
from django.conf import settings
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from portal.teams import adapter  # noqa: F401 (it listens for sign-ins)

reset = views.PasswordResetView.as_view(extra_context={"sends_email": lambda: settings.SENDS_EMAIL})

urlpatterns = [
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("reauthenticate/", views.reauthenticate, name="account_reauthenticate"),
    path("password/", views.password_change, name="account_change_password"),
    path("reset/", reset, name="account_reset_password"),
    path("reset/sent/", views.password_reset_done, name="account_reset_password_done"),
    path("reset/done/", views.password_reset_from_key_done, name="account_reset_password_from_key_done"),
    re_path(
        r"^reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        views.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("2fa/", RedirectView.as_view(pattern_name="account"), name="mfa_index"),
    path("2fa/authenticate/", mfa.authenticate, name="mfa_authenticate"),
    path("2fa/reauthenticate/", mfa.reauthenticate, name="mfa_reauthenticate"),
    path("2fa/app/", include("allauth.mfa.totp.urls")),
    path("2fa/recovery/", include("allauth.mfa.recovery_codes.urls")),
]

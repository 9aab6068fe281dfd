"""Showing a new secret once, on the page that its form redirects to, so that reloading creates nothing.

The secret travels in an encrypted cookie and never reaches the database. A second press of the form's button
is answered with the same cookie, so the secret is not lost when the browser drops the first page.
"""

from typing import Any

from django.conf import settings
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers

from portal.access import Request
from portal.encryption.sessions import EncryptedSerializer

COOKIE = "xvad_shown_once"
LIFETIME_SECONDS = 300


def redirect_with_secret(request: Request, path: str, secret: str) -> HttpResponse:
    response = redirect(path)
    value = signing.dumps(secret, salt=_salt(request, path), serializer=EncryptedSerializer)
    response.set_cookie(
        COOKIE,
        value,
        max_age=LIFETIME_SECONDS,
        path=path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def render_with_secret(request: Request, template: str, context: dict[str, Any]) -> HttpResponse:
    """Render a page with `secret` in its context, if one is waiting for this page and this session."""
    try:
        secret = signing.loads(
            request.COOKIES.get(COOKIE, ""),
            salt=_salt(request, request.path),
            serializer=EncryptedSerializer,
            max_age=LIFETIME_SECONDS,
        )
    except signing.BadSignature:
        return render(request, template, context)
    response = render(request, template, context | {"secret": secret})
    response.delete_cookie(COOKIE, path=request.path)
    add_never_cache_headers(response)
    return response


def _salt(request: Request, path: str) -> str:
    return f"{COOKIE}:{request.session.session_key}:{path}"

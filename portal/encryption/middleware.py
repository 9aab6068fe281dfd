"""The page for a request that needs a secret which this portal can't decrypt."""

import logging

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from portal.encryption.keys import WrongKeyError

logger = logging.getLogger(__name__)


class ExplainWrongKey(MiddlewareMixin):
    """The portal checks its key as it starts, but the key or the database can change while it runs."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, WrongKeyError):
            return None
        logger.error("%s", error)
        return render(request, "mfa/wrong_key.html", {"error": error}, status=503)

import re
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from portal.feedback import refusal
from portal.health import healthz
from portal.metrics import metrics
from portal.submissions import is_form, page_of
from xvad_engine.errors import InputError
from xvad_engine.limits import FILE_SIZE, require_room

FORM_BYTES = 10_000  # beside its file
PROBES: dict[str, Callable[[HttpRequest], HttpResponseBase]] = {"/healthz": healthz, "/metrics": metrics}


class Probes(MiddlewareMixin):
    """Answers load balancers and Prometheus, which call by any name or address, and over plain HTTP.

    Their answers use no session and hold no link, so they need neither the host check nor HTTPS.
    """

    def process_request(self, request: HttpRequest) -> HttpResponseBase | None:
        view = PROBES.get(request.path)
        return view(request) if view else None


class BehindProxy(MiddlewareMixin):
    """Where the public address is HTTPS, so was the request, unless the proxy says otherwise."""

    def process_request(self, request: HttpRequest) -> None:
        if settings.IS_HTTPS:
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")


class RoomForFiles(MiddlewareMixin):
    """A form whose file is past the limit, or too large for the disk, is refused before it is read."""

    def process_request(self, request: HttpRequest) -> HttpResponseBase | None:
        length = request.headers.get("Content-Length", "")
        if request.content_type != "multipart/form-data":
            return None
        if not re.fullmatch("[0-9]{1,20}", length):
            detail = "A form with a file needs a Content-Length. To send a file in chunks, use tus."
            return JsonResponse({"detail": detail}, status=411)
        try:
            FILE_SIZE.check("The upload", int(length) - FORM_BYTES)
            require_room(settings.FILE_UPLOAD_TEMP_DIR, "The upload", int(length) - FORM_BYTES)
        except (InputError, OSError) as error:
            return refusal(error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        return refusal(error) if isinstance(error, OSError) else None


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a session unless it says otherwise. The API checks its own tokens."""

    def process_view(
        self,
        request: HttpRequest,
        view_func: Callable[..., HttpResponseBase],
        view_args: tuple[Any, ...],
        view_kwargs: dict[Any, Any],
    ) -> HttpResponseBase | None:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None
        response = super().process_view(request, view_func, view_args, view_kwargs)
        htmx = request.htmx  # type: ignore[attr-defined]
        if response and htmx:  # the whole page must go to sign in, not a fragment of it
            return HttpResponseClientRedirect(redirect_to_login(htmx.current_url_abs_path or "/").url)
        if response and is_form(request):  # its own address has no page to come back to
            messages.warning(
                request, "You had been signed out, so that was not done. Sign in, and try again."
            )
            return redirect_to_login(page_of(request))
        return response

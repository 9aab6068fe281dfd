import sys

from django.db import Error, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from portal.jobs import broker
from portal.jobs.models import Job


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    checks = {"database": _database_answers(), "broker": broker.answers()}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def _database_answers() -> bool:
    try:
        Job.objects.exists()
    except Error:
        return False
    return True


def server_error(request: HttpRequest) -> HttpResponse:
    """A database that is away, or full, is no mistake of ours, and worth trying again."""
    away = isinstance(sys.exception(), OperationalError | InterfaceError)
    status, headers = (503, {"Retry-After": "5"}) if away else (500, {})
    if "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/"):
        return HttpResponse(render_to_string(f"{status}.html"), status=status, headers=headers)
    cause = "The database can't be used just now." if away else "X-VAD made a mistake, and its log says what."
    return JsonResponse({"detail": f"{cause} Try again."}, status=status, headers=headers)

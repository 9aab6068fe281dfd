from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from portal.jobs import broker
from portal.jobs.models import Job


@login_not_required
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

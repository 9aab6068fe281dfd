from collections.abc import Iterable

from django.core.exceptions import BadRequest
from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.links import absolute_url
from portal.media import download
from portal.review import exports
from portal.review.filters import Filters
from portal.review.models import Annotation
from portal.review.views.alarm import ALARMS
from portal.scenes.models import Scene

FORMS = {"html": exports.alarm_page, "png": exports.alarm_figure, "mp4": exports.alarm_clip}


@require_safe
def alarm(request: Request, pk: int, form: str) -> HttpResponseBase:
    alarm = fetch(request.user, ALARMS, pk=pk)
    if form not in FORMS:
        raise Http404
    name = f"{alarm.video.stem}-frame-{alarm.peak_frame}.{form}"
    with reporting(request):
        return FileResponse(
            FORMS[form](alarm), as_attachment=True, filename=name, headers={"Cache-Control": "private"}
        )
    return redirect(alarm)


@require_safe
def alarms(request: Request, form: str) -> HttpResponseBase:
    if (filters := Filters(request.user, request.GET)).errors:
        raise BadRequest("No such filter")
    listed = filters.ranked().all().select_related("video__scene", "assignee").iterator(500)
    rows = exports.alarm_rows(listed, absolute_url(request, "/").rstrip("/"))
    return _table("alarms", form, exports.ALARM_COLUMNS, rows)


@require_safe
def annotations(request: Request, pk: int, form: str) -> HttpResponseBase:
    listed = Annotation.objects.filter(video__scene=fetch(request.user, Scene.objects.all(), pk=pk))
    rows = exports.annotation_rows(listed.select_related("video", "author").order_by("video", "start_frame"))
    return _table("annotations", form, exports.ANNOTATION_COLUMNS, rows)


def _table(name: str, form: str, columns: tuple[str, ...], rows: Iterable[exports.Row]) -> HttpResponseBase:
    if form not in ("csv", "json"):
        raise Http404
    return download(
        exports.as_csv(columns, rows) if form == "csv" else exports.as_json(rows), f"{name}.{form}"
    )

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
from portal.review.models import Alarm, Annotation
from portal.review.views.alarm import ALARMS
from portal.scenes.models import Scene
from portal.teams import audit
from portal.teams.models import User

FORMS = {"html": exports.alarm_page, "png": exports.alarm_figure, "mp4": exports.alarm_clip}


@require_safe
def alarm(request: Request, pk: int, form: str) -> HttpResponseBase:
    alarm = fetch(request.user, ALARMS, pk=pk)
    if form not in FORMS:
        raise Http404
    with reporting(request):
        return alarm_file(alarm, form, request.user)
    return redirect(alarm)


def alarm_file(alarm: Alarm, form: str, user: User) -> FileResponse:
    content, name = FORMS[form](alarm), f"{alarm.video.stem}-frame-{alarm.peak_frame}.{form}"
    audit.exported(user, alarm.video.scene, f"{alarm.title}, as {form.upper()}")
    return FileResponse(content, as_attachment=True, filename=name, headers={"Cache-Control": "private"})


@require_safe
def alarms(request: Request, form: str) -> HttpResponseBase:
    if (filters := Filters(request.user, request.GET)).errors:
        raise BadRequest("No such filter")
    listed = filters.ranked().all().select_related("video__scene", "assignee").iterator(500)
    rows = exports.alarm_rows(listed, absolute_url(request, "/").rstrip("/"))
    table = _table("alarms", form, exports.ALARM_COLUMNS, rows)
    for scene in filters.chosen_scenes:
        audit.exported(request.user, scene, f"its alarms, as {form.upper()}")
    return table


@require_safe
def annotations(request: Request, pk: int, form: str) -> HttpResponseBase:
    scene = fetch(request.user, Scene.objects.all(), pk=pk)
    listed = Annotation.objects.filter(video__in=scene.videos.all())
    rows = exports.annotation_rows(
        listed.select_related("video__scene", "author").order_by("video", "start_frame")
    )
    table = _table("annotations", form, exports.ANNOTATION_COLUMNS, rows)
    audit.exported(request.user, scene, f"its annotations, as {form.upper()}")
    return table


def _table(name: str, form: str, columns: tuple[str, ...], rows: Iterable[exports.Row]) -> HttpResponseBase:
    if form not in ("csv", "json"):
        raise Http404
    return download(
        exports.as_csv(columns, rows) if form == "csv" else exports.as_json(rows), f"{name}.{form}"
    )

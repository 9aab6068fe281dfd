from typing import Literal

from django.http import HttpResponseBase
from ninja import Query, Router
from ninja.errors import HttpError

from portal.access import fetch
from portal.api.common import BINARY, Call, gives_file
from portal.api.schemas import AlarmFilters
from portal.review.views import exports
from portal.review.views.alarm import ALARMS
from portal.scenes.exports import export_result
from portal.scenes.models import Result, Video
from portal.scenes.views import media
from portal.teach import views as teach

router = Router(tags=["Files"])
TABLE = gives_file("text/csv", "application/json")


def scored_result(request: Call, id: int) -> Result:
    video = fetch(request.auth, Video.objects.select_related("scene"), pk=id)
    if result := video.results.filter(reference=video.scene.current_id, partial=False).first():
        return result
    raise HttpError(
        409, f"{video}: the current reference has not scored it. Score the scene, and wait for that."
    )


@router.get("/videos/{int:id}/scores.{form}", **gives_file("text/csv", "application/json", BINARY))
def get_scores(request: Call, id: int, form: Literal["csv", "json", "npz"]) -> HttpResponseBase:
    """From the current reference. The CSV is the file that `xvad score` writes; the `.npz` has every cell."""
    return export_result(scored_result(request, id), form, request.auth)


@router.get("/videos/{int:id}/original", **gives_file(BINARY))
def get_original(request: Call, id: int) -> HttpResponseBase:
    return media.original(request, id)


@router.get("/videos/{int:id}/frames/{int:frame}.jpg", **gives_file("image/jpeg"))
def get_still(request: Call, id: int, frame: int) -> HttpResponseBase:
    return media.still(request, id, frame)


@router.get("/alarms/{int:id}/export.{form}", **gives_file("text/html", "image/png", "video/mp4"))
def export_alarm(request: Call, id: int, form: Literal["html", "png", "mp4"]) -> HttpResponseBase:
    return exports.alarm_file(fetch(request.auth, ALARMS, pk=id), form, request.auth)


@router.get("/alarms.{form}", **TABLE)
def export_alarms(
    request: Call, form: Literal["csv", "json"], filters: Query[AlarmFilters]
) -> HttpResponseBase:
    return exports.alarms(request, form)


@router.get("/scenes/{int:id}/annotations.{form}", **TABLE)
def export_annotations(request: Call, id: int, form: Literal["csv", "json"]) -> HttpResponseBase:
    return exports.annotations(request, id, form)


@router.get("/references/{int:id}/scene.xvad", **gives_file(BINARY))
def export_reference(request: Call, id: int) -> HttpResponseBase:
    return teach.export_file(request, id)

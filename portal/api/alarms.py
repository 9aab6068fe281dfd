from typing import Literal

from django.db.models import QuerySet
from ninja import Query, Router
from ninja.errors import HttpError
from ninja.pagination import paginate

from portal.access import fetch
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.files import scored_result
from portal.api.schemas import AlarmDetail, AlarmFilters, AlarmOut, AssigneeIn, DeedOut, Problem, VerdictIn
from portal.clock import zones
from portal.feedback import cleaned
from portal.review import deciding, ranking
from portal.review.cells import inspect_cell
from portal.review.filters import Filters
from portal.review.models import Alarm, Work
from portal.review.objects import with_objects
from portal.review.ranking import PUBLISHED
from portal.scenes.models import Scene
from portal.teams import audit
from portal.teams.models import Role, User
from xvad_engine.errors import InputError
from xvad_engine.explain.cell import Inspection

router = Router(tags=["Alarms"])
ALARMS = with_objects(PUBLISHED.select_related("video__scene", "assignee"))


@router.get("/scenes/{int:id}/alarms", response={200: list[AlarmOut], **PROBLEMS})
@paginate(Paging)
def list_alarms(
    request: Call,
    id: int,
    video: int | None = Query(None, ge=0, lt=2**63),
    group: int | None = Query(None, ge=0, lt=2**63),
    verdict: Literal["none", "confirmed", "normal", "unsure"] | None = None,
    min_score: float = Query(0, allow_inf_nan=False),
    earliest: str | None = Query(
        None, description="A date and time; by the camera's clock if it has no offset"
    ),
    latest: str | None = Query(None, description="Exclusive"),
) -> QuerySet[Alarm]:
    """The current reference's, highest first."""
    scene = fetch(request.auth, Scene.objects.all(), pk=id)
    edges = {"clock__gte": earliest, "clock__lt": latest}
    named = {name: value for name, value in {"video": video, "group": group}.items() if value is not None}
    within = {
        k: zones.instant(zones.parse("The time", v), scene.zone).timestamp() for k, v in edges.items() if v
    }
    alarms = ranking.with_verdict(ranking.raised_by(scene.current_id), verdict)
    return _listed(alarms.filter(score__gte=min_score, **named, **within))


def _listed(alarms: QuerySet[Alarm]) -> QuerySet[Alarm]:
    return with_objects(alarms.select_related("assignee").prefetch_related("video__scene"))


@router.get("/alarms", response={200: list[AlarmOut], **PROBLEMS})
@paginate(Paging)
def inbox(request: Call, filters: Query[AlarmFilters]) -> QuerySet[Alarm]:
    """Of all your scenes, the rarest first."""
    cleaned(asked := Filters(request.auth, request.GET))
    return _listed(asked.ranked().all())


@router.get("/alarms/{int:id}/history", response={200: list[DeedOut], **PROBLEMS})
@paginate(Paging)
def history(request: Call, id: int) -> list[Work]:
    return deciding.history(fetch(request.auth, ALARMS, pk=id))


@router.get(
    "/videos/{int:id}/frames/{int:frame}/cells/{int:cell}",
    response={200: Inspection, 409: Problem, **PROBLEMS},
)
def inspect(request: Call, id: int, frame: int, cell: int) -> Inspection:
    """Why a cell has its score. Cells are counted row by row."""
    return inspect_cell(scored_result(request, id), frame, cell)


@router.get("/alarms/{int:id}", response={200: AlarmDetail, **PROBLEMS})
def get_alarm(request: Call, id: int) -> Alarm:
    alarm = fetch(request.auth, ALARMS, pk=id)
    audit.viewed(request.auth, alarm.video, f"opened {alarm.title}", str(alarm.pk))
    return alarm


@router.post("/alarms/{int:id}/verdict", response={200: AlarmDetail, 409: Problem, **PROBLEMS})
def give_verdict(request: Call, id: int, body: VerdictIn) -> Alarm:
    alarm = fetch(request.auth, ALARMS, Role.REVIEWER, pk=id)
    was = (body.was or "") if "was" in body.model_fields_set else None
    try:
        deciding.judge(alarm, request.auth, body.verdict or "", was)
    except deciding.ConflictError as conflict:
        raise HttpError(409, str(conflict)) from None
    return alarm


@router.post("/alarms/{int:id}/assignee", response={200: AlarmDetail, **PROBLEMS})
def assign(request: Call, id: int, body: AssigneeIn) -> Alarm:
    alarm, email = fetch(request.auth, ALARMS, Role.REVIEWER, pk=id), body.assignee
    members = User.objects.filter(memberships__team=alarm.video.scene.team_id)
    assignee = next((member for member in members if member.email == (email or "").lower()), None)
    if email is not None and assignee is None:
        raise InputError("The assignee", "nobody in the team has that address", "Give a reviewer's")
    deciding.assign([alarm], request.auth, assignee)
    return alarm

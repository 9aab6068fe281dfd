from typing import Literal

from django.db.models import QuerySet
from ninja import Query, Router, Status
from ninja.pagination import paginate

from portal.access import fetch
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.schemas import AlarmDetail, AlarmOut, CommentIn, CommentOut, VerdictIn
from portal.review import discussion
from portal.review.models import Alarm, Comment
from portal.review.objects import with_objects
from portal.review.ranking import ranked
from portal.scenes.models import Scene
from portal.teams.models import Role

router = Router(tags=["Alarms"])
ALARMS = with_objects(Alarm.objects.select_related("video"))


@router.get("/scenes/{int:id}/alarms", response={200: list[AlarmOut], **PROBLEMS})
@paginate(Paging)
def list_alarms(
    request: Call,
    id: int,
    video: int | None = Query(None, ge=0, lt=2**63),
    verdict: Literal["none", "confirmed", "normal", "unsure"] | None = None,
    min_score: float = Query(0, allow_inf_nan=False),
) -> QuerySet[Alarm]:
    """The current reference's, highest first."""
    scene = fetch(request.auth, Scene.objects.all(), pk=id)
    return with_objects(ranked(scene, video=video, verdict=verdict).filter(score__gte=min_score))


@router.get("/alarms/{int:id}", response={200: AlarmDetail, **PROBLEMS})
def get_alarm(request: Call, id: int) -> Alarm:
    return fetch(request.auth, ALARMS, pk=id)


@router.get("/alarms/{int:id}/comments", response={200: list[CommentOut], **PROBLEMS})
@paginate(Paging)
def list_comments(request: Call, id: int) -> QuerySet[Comment]:
    """Oldest first."""
    return discussion.comments_on(fetch(request.auth, ALARMS, pk=id))


@router.post("/alarms/{int:id}/comments", response={201: CommentOut, **PROBLEMS})
def add_comment(request: Call, id: int, body: CommentIn) -> Status[Comment]:
    alarm = fetch(request.auth, ALARMS, Role.REVIEWER, pk=id)
    return Status(201, discussion.add_comment(alarm, request.auth, body.text))


@router.post("/alarms/{int:id}/verdict", response={200: AlarmDetail, **PROBLEMS})
def give_verdict(request: Call, id: int, body: VerdictIn) -> Alarm:
    alarm = fetch(request.auth, ALARMS, Role.REVIEWER, pk=id)
    discussion.judge(alarm, request.auth, body.verdict)
    return alarm

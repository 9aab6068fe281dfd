from datetime import datetime, time
from typing import Any, Literal

from ninja import Field, Query, Router, Schema

from portal.access import fetch
from portal.api.clock import Wall
from portal.api.common import PROBLEMS, Call
from portal.api.schemas import AlarmOut
from portal.morning import mailing
from portal.morning.coverage import STATES
from portal.morning.flags import Flag
from portal.morning.models import Subscription
from portal.morning.summary import Remark, Summary, cameras_of, zone_of
from portal.morning.views import asked_summary
from portal.teams.models import Membership, Team

router = Router(tags=["The morning summary"])


class HourOut(Schema):
    start: datetime
    state: str = Field(description=", ".join(STATES))
    missing_minutes: int
    alarms: int
    unjudged: int


class CameraOut(Schema):
    scene: int = Field(alias="scene.pk")
    name: str = Field(alias="scene.name")
    hours: list[HourOut] = Field(alias="cells")
    alarms_a_day: float | None = Field(description="To expect at the present settings")
    basis: str = Field(description="Of that figure")


class SummaryOut(Schema):
    title: str
    alarms: int
    unjudged: int
    unjudged_in_all: int
    alarms_a_day: float | None
    cameras: list[CameraOut]
    top: list[AlarmOut] = Field(description="The rarest, less those judged normal")
    failures: list[Remark]
    warnings: list[Remark] = Field(description="On other files, such as that one was cut short")
    flags: list[Flag] = Field(description="What is wrong now, whichever hours were asked for")


class Email(Schema):
    at: Wall | None = Field(description="Null for none")
    time_zone: str | None = Field(None, description="By default, that of most of the team's cameras")


class EmailOut(Email):
    problem: str | None = Field(description="Why your latest summary failed, if it did")


@router.get("/teams/{int:id}/morning", response={200: SummaryOut, **PROBLEMS})
def get_summary(
    request: Call,
    id: int,
    span: Literal["night", "day", "latest"] = "night",
    date: str = Query(
        "", description="On which the night or the day ends; by default, the one under way or the last"
    ),
    until: str = Query("", description="When the latest hours end; by default, now"),
) -> Summary:
    return asked_summary(fetch(request.auth, Team.objects.all(), pk=id), span, date, until)


def _member(request: Call, id: int) -> Membership:
    return fetch(request.auth, Team.objects.all(), pk=id).memberships.get(user=request.auth)


@router.get("/teams/{int:id}/morning/email", response={200: EmailOut, **PROBLEMS})
def get_email(request: Call, id: int) -> dict[str, Any]:
    """When you get the summary by email."""
    member = _member(request, id)
    own = Subscription.objects.filter(membership=member).first()
    problem = mailing.problems(member.user, member.team).first()
    return {
        "at": own and f"{own.at:%H:%M}",
        "time_zone": own and own.time_zone,
        "problem": problem and str(problem),
    }


@router.put("/teams/{int:id}/morning/email", response={200: EmailOut, **PROBLEMS})
def set_email(request: Call, id: int, body: Email) -> dict[str, Any]:
    member = _member(request, id)
    zone = body.time_zone or zone_of(cameras_of(member.team)[0]).key
    mailing.subscribe(member, time.fromisoformat(body.at) if body.at else None, zone)
    return get_email(request, id)

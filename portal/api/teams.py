from datetime import datetime

from django.db.models import QuerySet
from ninja import Field, Query, Router, Schema, Status
from ninja.pagination import paginate

from portal.access import fetch, visible
from portal.api.common import PROBLEMS, Call, Paging
from portal.links import absolute_url
from portal.teams import invitations, members
from portal.teams.models import AuditEntry, AuditKind, Invitation, Membership, Role, Team
from portal.teams.views.audit import entries
from portal.teams.views.team import removable
from portal.text import clean_text

router = Router(tags=["Teams"])
TEAMS = Team.objects.all()


class Named(Schema):
    name: str


class TeamOut(Named):
    id: int
    role: Role = Field(alias="my_role")


class RoleIn(Schema):
    role: Role


class MemberOut(RoleIn):
    id: int
    user: int = Field(alias="user_id")
    email: str = Field(alias="user.email")
    name: str = Field(alias="user.name")


class InvitationOut(RoleIn):
    id: int
    expires_at: datetime


class Link(Schema):
    url: str = Field(description="It admits one person, and is not shown again")


class EntryOut(Schema):
    id: int
    user: str | None = Field(None, alias="user.email", description="Null for the server itself")
    kind: AuditKind
    scene: str = Field(description="Its name at the time")
    text: str
    created_at: datetime


@router.get("/teams", response={200: list[TeamOut], **PROBLEMS})
@paginate(Paging)
def list_teams(request: Call) -> QuerySet[Team]:
    return visible(request.auth, TEAMS)


@router.post("/teams", response={201: TeamOut, **PROBLEMS})
def create_team(request: Call, body: Named) -> Status[Team]:
    """For those who own one already."""
    return Status(201, fetch(request.auth, TEAMS, pk=members.start_another_team(body.name, request.auth).pk))


@router.patch("/teams/{int:id}", response={200: TeamOut, **PROBLEMS})
def rename_team(request: Call, id: int, body: Named) -> Team:
    members.rename_team(team := fetch(request.auth, TEAMS, Role.OWNER, pk=id), body.name, request.auth)
    return team


@router.get("/teams/{int:id}/members", response={200: list[MemberOut], **PROBLEMS})
@paginate(Paging)
def list_members(request: Call, id: int) -> QuerySet[Membership]:
    return fetch(request.auth, TEAMS, pk=id).memberships.select_related("user").order_by("pk")


@router.patch("/members/{int:id}", response={200: MemberOut, **PROBLEMS})
def change_role(request: Call, id: int, body: RoleIn) -> Membership:
    member = fetch(request.auth, Membership.objects.all(), Role.OWNER, pk=id)
    members.set_role(member.team, member.user, body.role, request.auth)
    member.refresh_from_db()
    return member


@router.delete("/members/{int:id}", response={204: None, **PROBLEMS})
def remove_member(request: Call, id: int) -> Status[None]:
    member = removable(request.auth, id)
    members.set_role(member.team, member.user, None, request.auth)
    return Status(204, None)


@router.get("/teams/{int:id}/invitations", response={200: list[InvitationOut], **PROBLEMS})
@paginate(Paging)
def list_invitations(request: Call, id: int) -> QuerySet[Invitation]:
    return invitations.open_for(fetch(request.auth, TEAMS, Role.OWNER, pk=id))


@router.post("/teams/{int:id}/invitations", response={201: Link, **PROBLEMS})
def invite(request: Call, id: int, body: RoleIn) -> Status[Link]:
    path = invitations.invite(fetch(request.auth, TEAMS, Role.OWNER, pk=id), body.role, request.auth)
    return Status(201, Link(url=absolute_url(request, path)))


@router.delete("/invitations/{int:id}", response={204: None, **PROBLEMS})
def revoke_invitation(request: Call, id: int) -> Status[None]:
    invitations.revoke(fetch(request.auth, invitations.unused(), Role.OWNER, pk=id), request.auth)
    return Status(204, None)


@router.get("/teams/{int:id}/audit", response={200: list[EntryOut], **PROBLEMS})
@paginate(Paging)
def list_audit(
    request: Call, id: int, kind: AuditKind | None = None, words: str = Query("")
) -> QuerySet[AuditEntry]:
    """Newest first."""
    return entries(
        fetch(request.auth, TEAMS, Role.OWNER, pk=id), kind, words.strip() and clean_text("words", words, 500)
    )

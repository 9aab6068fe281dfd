from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.links import absolute_url
from portal.teams import invitations, members
from portal.teams.forms import RoleForm
from portal.teams.models import Invitation, Membership, Role, Team


@require_safe
def team(request: Request, pk: int) -> HttpResponse:
    return _page(request, fetch(request.user, Team.objects.all(), pk=pk))


def _page(request: Request, team: Team, link: str = "") -> HttpResponse:
    context = {
        "team": team,
        "memberships": team.memberships.select_related("user").order_by("user__email"),
        "invitations": team.invitations.filter(expires_at__gt=timezone.now()).select_related("invited_by"),
        "roles": Role.choices,
        "link": link,
    }
    return render(request, "teams/team.html", context)


@require_POST
def create(request: Request) -> HttpResponse:
    # A team of one's own would let any guest store footage and use the workers.
    if not request.user.memberships.filter(role=Role.OWNER).exists():
        raise PermissionDenied("Only a team's owner can start another team.")
    with reporting(request):
        return redirect("team", members.create_team(request.POST.get("name", ""), request.user).pk)
    return redirect("account")


@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk)
    with reporting(request, "Renamed."):
        members.name_team(team, request.POST.get("name", ""))
    return redirect("team", pk)


@require_POST
@never_cache
def invite(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk)
    path = invitations.invite(team, _role(request), request.user)
    return _page(request, team, absolute_url(request, path))


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    invitation = fetch(request.user, Invitation.objects.all(), Role.OWNER, pk=pk)
    with reporting(request, "The link no longer works."):
        invitation.delete()
    return redirect("team", invitation.team_id)


@require_POST
def change_role(request: Request, pk: int) -> HttpResponse:
    member = fetch(request.user, Membership.objects.all(), Role.OWNER, pk=pk)
    role = _role(request)
    with reporting(request, f"{member.user} now has the {role} role."):
        members.set_role(member.team, member.user, role)
    return redirect("team", member.team_id)


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    leaving = request.user.memberships.filter(pk=pk).exists()
    member = fetch(request.user, Membership.objects.all(), Role.VIEWER if leaving else Role.OWNER, pk=pk)
    with reporting(request, f"{member.user} is no longer in {member.team}."):
        members.set_role(member.team, member.user, None)
    return redirect("home") if leaving else redirect("team", member.team_id)


def _role(request: Request) -> Role:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest("No such role")
    return form.cleaned_data["role"]

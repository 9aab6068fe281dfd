from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.links import absolute_url
from portal.shown_once import redirect_with_secret, render_with_secret
from portal.teams import invitations, members
from portal.teams.forms import RoleForm
from portal.teams.models import Membership, Role, Team, User


@require_safe
def team(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), pk=pk)
    context = {
        "team": team,
        "memberships": team.memberships.select_related("user").order_by("user__email"),
        "invitations": invitations.open_for(team),
        "roles": Role.choices,
    }
    return render_with_secret(request, "teams/team.html", context)


@require_POST
def create(request: Request) -> HttpResponse:
    with reporting(request):
        return redirect("team", members.start_another_team(request.POST.get("name", ""), request.user).pk)
    return redirect("account")


@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk)
    with reporting(request, "Renamed."):
        members.rename_team(team, request.POST.get("name", ""), request.user)
    return redirect("team", pk)


@require_POST
def invite(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk)
    path = invitations.invite(team, _role(request), request.user)
    return redirect_with_secret(request, reverse("team", args=[pk]), absolute_url(request, path))


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    invitation = fetch(request.user, invitations.unused(), Role.OWNER, pk=pk)
    with reporting(request, "The link no longer works."):
        invitations.revoke(invitation, request.user)
    return redirect("team", invitation.team_id)


@require_POST
def change_role(request: Request, pk: int) -> HttpResponse:
    member = fetch(request.user, Membership.objects.all(), Role.OWNER, pk=pk)
    role = _role(request)
    with reporting(request, f"{member.user} now has the {role} role."):
        members.set_role(member.team, member.user, role, request.user)
    return redirect("team", member.team_id)


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    member = removable(request.user, pk)
    with reporting(request, f"{member.user} is no longer in {member.team}."):
        members.set_role(member.team, member.user, None, request.user)
    return redirect("home") if member.user == request.user else redirect("team", member.team_id)


def removable(user: User, pk: int) -> Membership:
    """Anyone may leave."""
    needed = Role.VIEWER if user.memberships.filter(pk=pk).exists() else Role.OWNER
    return fetch(user, Membership.objects.all(), needed, pk=pk)


def _role(request: Request) -> Role:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest("No such role")
    return form.cleaned_data["role"]

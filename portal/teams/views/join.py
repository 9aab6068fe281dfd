from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from portal.jobs.requests import request_demo
from portal.teams import invitations
from portal.teams.forms import FirstAccountForm, JoinForm
from portal.teams.models import Invitation, User


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    user = request.user if isinstance(request.user, User) else None
    if user and invitations.was_used_by(secret, user):
        return redirect("home")
    invitation = invitations.find(secret)
    if invitation is None:
        return render(request, "teams/link_expired.html", status=404)
    return _join_as(request, invitation, user) if user else _create_account(request, invitation)


def _join_as(request: HttpRequest, invitation: Invitation, user: User) -> HttpResponse:
    if invitations.gives_nothing(invitation, user):
        messages.info(
            request, f"You are already in {invitation.team}. The link still works for someone else."
        )
        return redirect("home")
    if request.method != "POST":
        return render(request, "teams/join.html", {"invitation": invitation})
    return redirect("home" if invitations.accept(invitation, user) else request.path)


def _create_account(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = (JoinForm if invitation.team else FirstAccountForm)(posted, label_suffix="")
    if not form.is_valid():
        return render(request, "teams/join.html", {"invitation": invitation, "form": form})
    user = form.new_user()
    team = invitations.accept(invitation, user, form.cleaned_data.get("team", ""))
    if team is None:
        return redirect(request.path)  # which says that the link no longer works
    login(request, user)
    return redirect(request_demo(team, user)) if form.cleaned_data.get("demo") else redirect("home")

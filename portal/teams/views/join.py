from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from portal.jobs.requests import request_demo
from portal.teams import invitations
from portal.teams.forms import FirstAccountForm, JoinForm
from portal.teams.models import User


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(secret)
    if invitation is None:
        return render(request, "teams/link_expired.html", status=404)
    posted = request.POST if request.method == "POST" else None
    form = (JoinForm if invitation.team else FirstAccountForm)(posted, label_suffix="")

    if posted is not None and isinstance(request.user, User):
        invitations.accept(invitation, request.user)
        return redirect("home")
    if form.is_valid():
        user = form.new_user()
        team = invitations.accept(invitation, user, form.cleaned_data.get("team", ""))
        login(request, user)
        return redirect(request_demo(team, user)) if form.cleaned_data.get("demo") else redirect("home")
    return render(request, "teams/join.html", {"invitation": invitation, "form": form})

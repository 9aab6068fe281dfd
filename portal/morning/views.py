from itertools import groupby
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch, visible
from portal.clock import zones
from portal.feedback import cleaned, reporting
from portal.morning import mailing
from portal.morning.coverage import STATES
from portal.morning.models import Subscription
from portal.morning.summary import Summary, cameras_of, summarise, zone_of
from portal.morning.windows import DAY, KINDS, Window
from portal.scenes.models import Scene
from portal.teams.models import Team
from xvad_engine.errors import InputError


class Wish(forms.Form):
    at = forms.TimeField(label="The time")
    time_zone = forms.CharField()


def asked_summary(team: Team, span: str, date: str, until: str) -> Summary:
    """Any can be empty."""
    if (span := span or KINDS[0]) not in KINDS:
        raise InputError("The span", "there is no such choice", f"Give one of {', '.join(KINDS)}")
    now, zone = timezone.now(), zone_of(cameras_of(team)[0])
    window = Window.around(zones.instant(zones.parse("Until", until), zone) if until else now, zone, span)
    if date and span != "latest":
        window = Window(span, zones.parse("The date", date).date(), now)
    return summarise(team, window, now)


@require_safe
def mine(request: Request) -> HttpResponse:
    """That of the first team with a camera on the clock."""
    teams = visible(request.user, Team.objects.all())
    team = teams.filter(pk__in=Scene.objects.exclude(time_zone="").values("team")).first() or teams.first()
    return redirect("morning", team.pk) if team else redirect("home")


@require_safe
def morning(request: Request, pk: int) -> HttpResponse:
    team, summary = fetch(request.user, Team.objects.all(), pk=pk), None
    with reporting(request):
        summary = asked_summary(team, *(request.GET.get(name, "") for name in ("span", "date", "until")))
    if summary is None:
        return redirect("morning", pk)
    context: dict[str, Any] = {
        "team": team,
        "teams": visible(request.user, Team.objects.all()),
        "summary": summary,
        "tables": [
            (zone, list(own)) for zone, own in groupby(summary.cameras, lambda each: each.scene.zone.key)
        ],
        "states": STATES,
        "days": (summary.window.day - DAY, summary.window.day + DAY),
        "revision": sum(scene.revision for scene in visible(request.user, Scene.objects.only("revision"))),
        "sends_email": settings.SENDS_EMAIL,
        "email_problems": mailing.problems(request.user, team),
        "subscription": Subscription.objects.filter(
            membership__team=team, membership__user=request.user
        ).first(),
    }
    return render(request, "morning/morning.html", context)


@require_POST
def subscribe(request: Request, pk: int) -> HttpResponse:
    member = fetch(request.user, Team.objects.all(), pk=pk).memberships.get(user=request.user)
    stop = "stop" in request.POST
    with reporting(
        request, "You will get no more summaries." if stop else "You will get the summary each day."
    ):
        wish: dict[str, Any] = {"at": None, "time_zone": ""} if stop else cleaned(Wish(request.POST))
        mailing.subscribe(member, wish["at"], wish["time_zone"])
    return redirect(reverse("morning", args=[pk]))

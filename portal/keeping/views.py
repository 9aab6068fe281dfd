from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import cleaned, reporting
from portal.keeping import bin, retention
from portal.keeping.tidying import stored_bytes
from portal.scenes.models import Scene, Video
from portal.teams.models import Role, Team, User

KINDS: dict[str, type[bin.Thing]] = {"scene": Scene, "video": Video}


class Days(forms.Form):
    days = forms.IntegerField(required=False, label="Retention")


def in_bin(user: User, kind: str, pk: int, needed: Role) -> bin.Thing:
    if kind not in KINDS:
        raise Http404
    return fetch(user, KINDS[kind].everything.exclude(binned_at=None), needed, pk=pk)  # type: ignore[return-value]


def _team_id(thing: bin.Thing) -> int:
    return thing.team_id if isinstance(thing, Scene) else thing.scene.team_id


@require_http_methods(["GET", "POST"])
def delete(request: Request, kind: str, pk: int) -> HttpResponse:
    thing: bin.Thing = fetch(request.user, KINDS[kind].objects.all(), Role.EDITOR, pk=pk)  # type: ignore[assignment]
    if request.method == "GET":
        return render(request, "keeping/delete.html", {"thing": thing, "dependants": bin.dependants(thing)})
    with reporting(request, f"{thing} is in the bin."):
        bin.put(thing, request.user)
    return redirect("footage", thing.scene_id) if isinstance(thing, Video) else redirect("home")


@require_safe
def show_bin(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk)
    scenes, videos = bin.contents(team)
    context = {
        "team": team,
        "scenes": scenes,
        "page": Paginator(videos, 50).get_page(request.GET.get("page")),
        "bytes": stored_bytes(videos) + stored_bytes(Video.everything.filter(scene__in=scenes)),
        "grace": retention.GRACE.days,
    }
    return render(request, "keeping/bin.html", context)


@require_POST
def restore(request: Request, kind: str, pk: int) -> HttpResponse:
    thing = in_bin(request.user, kind, pk, Role.EDITOR)
    with reporting(request, f"{thing} is back."):
        bin.restore(thing, request.user)
    return redirect("bin", _team_id(thing))


@require_http_methods(["GET", "POST"])
def erase(request: Request, kind: str, pk: int) -> HttpResponse:
    thing = in_bin(request.user, kind, pk, Role.OWNER)
    if request.method == "GET":
        context = {"thing": thing, "dependants": bin.dependants(thing), "team_id": _team_id(thing)}
        return render(request, "keeping/delete.html", context)
    with reporting(request, f"{thing} was deleted for good."):
        bin.erase(thing, request.user)
    return redirect("bin", _team_id(thing))


@require_POST
def empty(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk)
    with reporting(request, "The bin is empty."):
        bin.empty(team, request.user)
    return redirect("bin", pk)


@require_POST
def set_retention(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.all(), Role.OWNER, pk=pk)
    with reporting(request, "Saved."):
        retention.set_retention(scene, request.user, **cleaned(Days(request.POST)))
    return redirect("settings", pk)

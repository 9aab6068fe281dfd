from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from portal.access import Request, fetch
from portal.edits import Edit
from portal.feedback import cleaned, reporting
from portal.keeping import bin, retention
from portal.keeping.strays import failed_removals
from portal.keeping.tidying import stored_bytes
from portal.scenes.models import Scene, Video, changing
from portal.teams.models import Role, Team, User

KINDS: dict[str, type[bin.Thing]] = {"scene": Scene, "video": Video}
NAMED_AT_ONCE = 500  # things on the page that empties the bin, which erases only what it names


class Days(forms.Form):
    days = forms.IntegerField(required=False, label="Retention")


def in_bin(user: User, kind: str, pk: int, needed: Role) -> bin.Thing:
    if kind not in KINDS:
        raise Http404
    # A video comes with its scene, which may be erased before the video's turn.
    binned = KINDS[kind].everything.exclude(binned_at=None).select_related()
    return fetch(user, binned, needed, pk=pk)  # type: ignore[return-value]


def _team_id(thing: bin.Thing) -> int:
    return thing.team_id if isinstance(thing, Scene) else thing.scene.team_id


@require_http_methods(["GET", "POST"])
def delete(request: Request, kind: str, pk: int) -> HttpResponse:
    thing: bin.Thing = fetch(request.user, KINDS[kind].objects.all(), Role.EDITOR, pk=pk)  # type: ignore[assignment]
    if request.method == "GET":
        context = {"thing": thing, "dependants": bin.dependants(thing), "team_id": _team_id(thing)}
        return render(request, "keeping/delete.html", context)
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
        "not_removed": failed_removals(team),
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
        return render(request, "keeping/delete.html", context | {"receipt": bin.receipt(thing)})
    if request.POST.get("receipt") == bin.receipt(thing) and bin.erase(thing, request.user):
        messages.success(request, f"{thing} was deleted for good.")
    else:
        messages.warning(request, f"{thing} was not deleted, as it has been out of the bin since you looked.")
    return redirect("bin", _team_id(thing))


@require_http_methods(["GET", "POST"])
def empty(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk)
    if request.method == "GET":
        return _ask_before_emptying(request, team)
    erased = bin.empty(team, request.user, set(request.POST.getlist("receipt")))
    said = f"{erased} thing{pluralize(erased, ' was,s were')} deleted for good."
    if any(part.exists() for part in bin.contents(team)):
        said += " What that page did not name is still here."
    messages.success(request, said)
    return redirect("bin", pk)


def _ask_before_emptying(request: Request, team: Team) -> HttpResponse:
    things = bin.listed(team)
    if not things:
        return redirect("bin", team.pk)
    named = things[:NAMED_AT_ONCE]
    context = {
        "team": team,
        "named": [(thing, bin.receipt(thing)) for thing in named],
        "losses": bin.losses(named),
        "lessons": bin.lessons_at_stake(named),
        "others": len(things) - len(named),
    }
    return render(request, "keeping/empty.html", context)


@require_POST
def set_retention(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.all(), Role.OWNER, pk=pk)
    with reporting(request, "Saved."), changing(scene.pk):
        scene.refresh_from_db(fields=["retention_days"])
        edit = Edit(request.POST, {"days": request.POST.get("days", "")}, retention.form_values(scene))
        edit.refuse_conflicts({"days": "Days to keep footage"})
        if edit.changes:
            retention.set_retention(scene, request.user, **cleaned(Days(edit.values)))
    return redirect("settings", pk)

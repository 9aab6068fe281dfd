from collections.abc import Callable
from functools import wraps

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import cleaned, for_scripts, parsed, reporting
from portal.jobs.requests import request_trial
from portal.jobs.status import scene_status
from portal.jobs.workers import blocker
from portal.media import send_file
from portal.review.models import Decision
from portal.review.ranking import raised_by
from portal.review.views.actions import MOST_AT_ONCE, chosen_alarms
from portal.scenes.models import Reference, Scene
from portal.teach import changes, drafts
from portal.teach.effects import effect_of, tried_on
from portal.teach.learnt import learnt
from portal.teams import audit
from portal.teams.models import Role
from xvad_engine.errors import InputError
from xvad_engine.zones import Zone

SCENES = Scene.objects.select_related("team", "current")
REFERENCES = Reference.objects.select_related("scene__team", "author", "based_on")
NUMBERED = REFERENCES.filter(number__isnull=False)
SHOWN = 50  # alarms in each list of a preview


class Choice(forms.Form):
    index = forms.IntegerField(min_value=0)


class Rate(forms.Form):
    false_alarms = forms.FloatField(required=False, label="False alarms an hour")


class Upload(forms.Form):
    file = forms.FileField()


@require_safe
def overview(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, pk=pk)
    waiting = drafts.unapplied(scene)
    context = {"scene": scene, "status": scene_status(scene), "drafts": waiting}
    if scene.current:
        dismissed = raised_by(scene.current_id).filter(verdict=Decision.NORMAL)
        context["dismissed"] = list(dismissed.values_list("pk", flat=True)[:MOST_AT_ONCE])
        try:
            under_way = [draft for draft, job in waiting if draft.automatic and job and job.is_active]
            excluding = [span for draft in under_way for span in draft.recipe.excluded]
            context |= learnt(scene.current, excluding, request.GET.get("period", ""))
        except InputError as error:
            context["problem"] = str(error)
    return render(request, "teach/overview.html", context)


@for_scripts
def teach(request: Request) -> dict[str, str]:
    return {"url": _url(changes.teach(chosen_alarms(request, Role.EDITOR), request.user))}


def proposal(change: Callable[[Request, Reference], Reference]) -> Callable[..., HttpResponse]:
    """A change to the reference that the page showed, which must still be current."""

    @require_POST
    @wraps(change)
    def view(request: Request, pk: int) -> HttpResponse:
        base = fetch(request.user, NUMBERED, Role.EDITOR, pk=pk)
        with reporting(request):
            if base.scene.current_id != base.pk:
                raise InputError(base, "it is no longer the current one", "Make the change again")
            draft = change(request, base)
            back = reverse("teach", args=[base.scene_id], query=request.GET, fragment="oddest")
            return redirect(back if draft.automatic else _url(draft))
        return redirect("teach", base.scene_id)

    return view


@proposal
def forget(request: Request, base: Reference) -> Reference:
    return changes.forget(base, request.user, **cleaned(Choice(request.POST)))


@proposal
def exclude(request: Request, base: Reference) -> Reference:
    return changes.exclude(
        base, request.user, period=request.GET.get("period", ""), **cleaned(Choice(request.POST))
    )


@proposal
def restore(request: Request, base: Reference) -> Reference:
    return changes.restore(base, request.user, **cleaned(Choice(request.POST)))


@proposal
def zones(request: Request, base: Reference) -> Reference:
    return changes.set_zones(
        base, request.user, parsed("Zones", request.POST.get("zones", ""), tuple[Zone, ...])
    )


@proposal
def sensitivity(request: Request, base: Reference) -> Reference:
    return changes.set_sensitivity(base, request.user, **cleaned(Rate(request.POST)))


@require_POST
def import_file(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    with reporting(request):
        return redirect(
            _url(drafts.propose_file(scene, request.user, **cleaned(Upload(request.POST, request.FILES))))
        )
    return redirect("history", pk)


@require_safe
def export_file(request: Request, pk: int) -> HttpResponseBase:
    reference = fetch(request.user, NUMBERED, pk=pk)
    name = f"{slugify(reference.scene.name, allow_unicode=True) or 'scene'}-{reference.number}.xvad"
    audit.exported(request.user, reference.scene, f"reference {reference.number}")
    return send_file(request, reference.file, "application/octet-stream", download_as=name)


@require_POST
def make_current(request: Request, pk: int) -> HttpResponse:
    reference = fetch(request.user, NUMBERED, Role.EDITOR, pk=pk)
    with reporting(request, f"{reference} is current."):
        drafts.make_current(reference, request.user)
    return redirect("history", reference.scene_id)


@require_safe
def preview(request: Request, pk: int) -> HttpResponse:
    draft = fetch(request.user, REFERENCES, pk=pk)
    stale = not draft.number and draft.scene.current_id != draft.based_on_id
    job, effect = drafts.job_of(draft), None if draft.number or stale else effect_of(draft)
    context = {
        "draft": draft,
        "scene": draft.scene,
        "stale": stale,
        "job": job,
        "effect": effect,
        "shown": f":{SHOWN}",
    }
    return render(request, "teach/preview.html", context | {"blocker": blocker(job) if job else ""})


@require_POST
def apply(request: Request, pk: int) -> HttpResponse:
    draft = fetch(request.user, REFERENCES, Role.EDITOR, pk=pk)
    with reporting(request, "Applied. History can make an earlier reference current again."):
        accepted = parsed("The choice", request.POST.get("accepted", "[]"), frozenset[int])
        drafts.apply(draft, request.user, accepted)
        return redirect(draft.scene)
    return redirect(_url(draft))


@require_POST
def try_again(request: Request, pk: int) -> HttpResponse:
    draft = fetch(request.user, REFERENCES, Role.EDITOR, pk=pk)
    request_trial(draft, tried_on(draft), request.user)
    return redirect(_url(draft))


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    draft = fetch(request.user, REFERENCES, Role.EDITOR, pk=pk)
    drafts.discard(draft)
    return redirect("teach", draft.scene_id)


def _url(draft: Reference) -> str:
    return reverse("preview", args=[draft.pk])

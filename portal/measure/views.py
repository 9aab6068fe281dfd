from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.jobs.models import Kind
from portal.jobs.requests import request_trial
from portal.jobs.status import scene_status
from portal.measure import drafts, labels
from portal.measure.comparing import SOURCES, Comparison, compare, with_truth
from portal.measure.models import LabelDraft
from portal.measure.studies import present_basis, request_studies
from portal.scenes.models import Reference, Scene, Video
from portal.teams.models import Role
from xvad_engine.video.suffixes import MASKS

SCENES = Scene.objects.select_related("team", "current")


def _chosen(request: Request, scene: Scene) -> tuple[str, list[Reference]]:
    """The source of truth, and the one or two references that the query names by number."""
    source = request.GET.get("truth", "")
    if source not in SOURCES:
        source = "labels" if labels.labelled(scene).exists() else "verdicts"
    by_number = {str(reference.number): reference for reference in scene.references.exclude(number=None)}
    first, second = (
        by_number.get(request.GET.get("a", ""), scene.current),
        by_number.get(request.GET.get("b", "")),
    )
    return source, [reference for reference in dict.fromkeys((first, second)) if reference]


@require_safe
def measure(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, pk=pk)
    source, references = _chosen(request, scene)
    found = compare(scene, references, source) if references else Comparison()
    context = {
        "scene": scene,
        "status": scene_status(scene),
        "sources": SOURCES,
        "source": source,
        "references": references,
        "versions": scene.references.exclude(number=None),
        "found": found,
        "curves": [" ".join(f"{100 * x:.2f},{100 - 100 * y:.2f}" for x, y in c) for c in found.curves if c],
        "per_video": [
            (
                video,
                [
                    (each, own["videos"][str(video.pk)])
                    for each, own in zip(references, found.figures, strict=True)
                ],
            )
            for video in found.videos
        ],
        "labelled": labels.labelled(scene),
        "label_suffixes": ",".join(drafts.SUFFIXES),
        "masks": MASKS,
    }
    return render(request, "measure/measure.html", context | _studies(scene))


def _studies(scene: Scene) -> dict[str, object]:
    """Return the latest study and its job, but only those that are of the present labels and footage."""
    basis = present_basis(scene)
    return {
        "study": scene.studies.filter(basis=basis).first(),
        "has_studies": scene.studies.exists(),
        "study_job": scene.jobs.filter(kind=Kind.STUDY, params__basis=basis).last(),
    }


@require_POST
def score_missing(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    source, references = _chosen(request, scene)
    for reference in references:
        request_trial(reference, with_truth(scene, source), request.user)
    return redirect(f"{reverse('measure', args=[pk])}?{request.GET.urlencode()}")


@require_POST
def upload_labels(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    with reporting(request):
        draft = drafts.draft_labels(scene, request.user, request.FILES.getlist("files"))
        return redirect("preview_labels", draft.pk)
    return redirect("measure", pk)


@require_safe
def preview_labels(request: Request, pk: int) -> HttpResponse:
    draft = fetch(request.user, LabelDraft.objects.all(), Role.EDITOR, pk=pk)
    scene, rows = fetch(request.user, SCENES, pk=draft.scene_id), drafts.rows_of(draft)
    context = {"scene": scene, "status": scene_status(scene), "draft": draft, "rows": rows}
    usable = sum(not row.error for row in rows)
    return render(request, "measure/preview.html", context | {"usable": usable})


@require_POST
def apply_labels(request: Request, pk: int) -> HttpResponse:
    draft = fetch(request.user, LabelDraft.objects.all(), Role.EDITOR, pk=pk)
    ticked = request.POST.getlist("keep")
    keep = {video: video in ticked for video in request.POST.getlist("omitted")}
    count = drafts.apply(draft, request.user, keep)
    messages.success(request, f"{count} video{' was' if count == 1 else 's were'} labelled.")
    return redirect("measure", draft.scene_id)


@require_POST
def discard_labels(request: Request, pk: int) -> HttpResponse:
    draft = fetch(request.user, LabelDraft.objects.all(), Role.EDITOR, pk=pk)
    draft.delete()
    return redirect("measure", draft.scene_id)


@require_POST
def remove_labels(request: Request, pk: int) -> HttpResponse:
    video = fetch(request.user, Video.objects.all(), Role.EDITOR, pk=pk)
    labels.remove_labels(video, request.user)
    return redirect("measure", video.scene_id)


@require_POST
def run_studies(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, SCENES, Role.EDITOR, pk=pk)
    with reporting(request):
        request_studies(scene, request.user)
    return redirect("measure", pk)

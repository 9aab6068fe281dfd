from datetime import datetime
from typing import Any, Literal

from django.db.models import Q, QuerySet
from ninja import Field, File, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from portal.access import fetch
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.schemas import JobOut, Problem
from portal.jobs.models import Job
from portal.jobs.requests import request_trial
from portal.measure import drafts, labels
from portal.measure.comparing import compare, with_truth
from portal.measure.models import LabelDraft, Study
from portal.measure.studies import present_basis, request_studies
from portal.scenes.models import Scene, Video
from portal.teach.views import NUMBERED
from portal.teams.models import Role

router = Router(tags=["Measuring"])

Truth = Literal["labels", "verdicts"]


class FiguresOut(Schema):
    figures: dict[str, Any] | None = Field(description="As `xvad evaluate --json` gives them; videos by id")
    roc: list[tuple[float, float]] = Field(description="False and true positive rates")
    unscored: list[int] = Field(description="Videos with truth that this reference has yet to score")
    notes: list[str]


class LabelRow(Schema):
    video: int = Field(alias="video.id")
    said: str = Field(description="What was understood; empty while the video's frames are being counted")
    error: str
    replaces: bool
    keeps: bool = Field(description="The table has no row for it, and it keeps the labels that it has")


class LabelsOut(Schema):
    id: int
    notes: list[str]
    rows: list[LabelRow]

    @staticmethod
    def resolve_rows(obj: LabelDraft) -> list[drafts.Row]:
        return drafts.rows_of(obj)


class Applied(Schema):
    videos: int


class StudyOut(Schema):
    id: int
    flow: str
    videos: int
    findings: list[dict[str, Any]]
    created_at: datetime
    current: bool = Field(description="Whether it is of the present labels and normal footage")


def _labels(request: Call, id: int) -> LabelDraft:
    return fetch(request.auth, LabelDraft.objects.all(), Role.EDITOR, pk=id)


@router.get("/references/{int:id}/figures", response={200: FiguresOut, **PROBLEMS})
def get_figures(request: Call, id: int, truth: Truth = "labels") -> dict[str, Any]:
    """From `verdicts`, they cover only what was reviewed."""
    reference = fetch(request.auth, NUMBERED, pk=id)
    found = compare(reference.scene, [reference], truth)
    figures, roc = (found.figures[0], found.curves[0]) if found.figures else (None, [])
    return {
        "figures": figures,
        "roc": roc,
        "unscored": [video.pk for video in found.unscored],
        "notes": found.notes,
    }


@router.post("/references/{int:id}/score", response={202: JobOut, **PROBLEMS})
def score_for_figures(request: Call, id: int, truth: Truth = "labels") -> Status[Job]:
    """Those videos that have this truth."""
    reference = fetch(request.auth, NUMBERED, Role.EDITOR, pk=id)
    return Status(202, request_trial(reference, with_truth(reference.scene, truth), request.auth))


@router.post("/scenes/{int:id}/labels", response={201: LabelsOut, frozenset({413, 507}): Problem, **PROBLEMS})
def upload_labels(request: Call, id: int, files: File[list[UploadedFile]]) -> Status[LabelDraft]:
    """Says what was understood. Nothing is used until it is applied."""
    scene = fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id)
    return Status(201, drafts.draft_labels(scene, request.auth, files))


@router.get("/labels/{int:id}", response={200: LabelsOut, **PROBLEMS})
def get_labels(request: Call, id: int) -> LabelDraft:
    return _labels(request, id)


@router.post("/labels/{int:id}/apply", response={200: Applied, **PROBLEMS})
def apply_labels(request: Call, id: int, keep: bool | None = None) -> Applied:
    """`keep` says whether all labelled videos that the table omits keep their labels, or none does."""
    draft = _labels(request, id)
    choices = {} if keep is None else dict.fromkeys(draft.truths_json, keep)
    return Applied(videos=drafts.apply(draft, request.auth, choices))


@router.delete("/labels/{int:id}", response={204: None, **PROBLEMS})
def discard_labels(request: Call, id: int) -> Status[None]:
    _labels(request, id).delete()
    return Status(204, None)


@router.delete("/videos/{int:id}/labels", response={204: None, **PROBLEMS})
def remove_labels(request: Call, id: int) -> Status[None]:
    labels.remove_labels(fetch(request.auth, Video.objects.all(), Role.EDITOR, pk=id), request.auth)
    return Status(204, None)


@router.post("/scenes/{int:id}/studies", response={202: JobOut, **PROBLEMS})
def run_studies(request: Call, id: int) -> Status[Job]:
    return Status(
        202, request_studies(fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id), request.auth)
    )


@router.get("/scenes/{int:id}/studies", response={200: list[StudyOut], **PROBLEMS})
@paginate(Paging)
def list_studies(request: Call, id: int) -> QuerySet[Study]:
    """Newest first."""
    scene = fetch(request.auth, Scene.objects.all(), pk=id)
    return scene.studies.annotate(current=Q(basis=present_basis(scene)))

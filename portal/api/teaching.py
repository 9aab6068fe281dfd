from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from ninja import Field, File, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from portal.access import fetch, fetch_all
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.schemas import JobOut, Problem
from portal.jobs.models import Job
from portal.jobs.requests import request_trial
from portal.review.filters import LARGEST_ID
from portal.review.views.actions import ALARMS, MOST_AT_ONCE
from portal.scenes.models import Reference, Scene
from portal.scenes.stored import model_of
from portal.teach import changes, drafts
from portal.teach.effects import effect_of, tried_on
from portal.teach.slider import stops
from portal.teach.views import NUMBERED, REFERENCES
from portal.teams.models import Role
from xvad_engine.errors import InputError
from xvad_engine.explain.overview import Learnt, overview
from xvad_engine.reference.oddities import Oddity
from xvad_engine.reference.periods import PeriodFacts

router = Router(tags=["Teaching"])


class SpanOut(Schema):
    name: str
    sha256: str
    first_frame: int
    last_frame: int | None


class ZonesIn(Schema):
    zones: list[list[tuple[float, float]]] = Field(description="Polygons, in fractions of the picture")


class ReferenceOut(Schema):
    id: int
    number: int | None = Field(description="Null for a draft")
    current: bool
    method: str
    summary: str
    change: str
    lessons: list[SpanOut] = Field(alias="recipe.lessons")
    excluded: list[SpanOut] = Field(alias="recipe.excluded")
    zones: list[list[tuple[float, float]]] = Field(alias="recipe.zones")
    false_alarms: float | None = Field(alias="recipe.false_alarms")
    periods: list[PeriodFacts] = Field(description="What it has for each period of the week")
    created_at: datetime

    @staticmethod
    def resolve_current(obj: Reference) -> bool:
        return obj.scene.current_id == obj.pk


class EffectOut(Schema):
    """Alarms, by their ids."""

    gone: list[int]
    confirmed: list[int] = Field(description="Those of `gone` that must be `accepted`")
    staying: list[int]
    stubborn: list[int] = Field(description="Taught as normal, and alarming still")
    new: int = Field(description="How many; they can be read once it is applied")
    untried: int = Field(description="How many videos have no scores yet, and so may bring more alarms")
    lost_lessons: list[SpanOut] = Field(description="The current reference's lessons that would not hold")


class DraftOut(ReferenceOut):
    job: JobOut | None = Field(description="That builds and tries it")
    effect: EffectOut | None = Field(description="Null until that job has succeeded, and once it is applied")

    @staticmethod
    def resolve_job(obj: Reference) -> Job | None:
        return drafts.job_of(obj)

    @staticmethod
    def resolve_effect(obj: Reference) -> dict[str, Any] | None:
        if obj.number or (effect := effect_of(obj)) is None:
            return None
        lists = ("gone", "confirmed", "staying", "stubborn")
        return {
            **{name: [alarm.pk for alarm in getattr(effect, name)] for name in lists},
            "new": len(effect.new),
            "untried": effect.untried,
            "lost_lessons": effect.lost_lessons,
        }


class Stop(Schema):
    rate: float = Field(description="False alarms an hour")
    threshold: float
    alarms: int = Field(description="That would be left")
    lost: int = Field(description="Confirmed ones that would not")


class LearntOut(Schema):
    cells: list[Learnt]
    segments: list[SpanOut]
    oddest: list[Oddity]
    sensitivities: list[Stop]


class LessonIn(Schema):
    alarms: list[int] = Field(min_length=1, max_length=MOST_AT_ONCE)


class Index(Schema):
    index: int = Field(ge=0)


class RateIn(Schema):
    false_alarms: float | None = Field(description="An hour; null for the default")


class Consent(Schema):
    accepted: list[int] = Field([], description="The confirmed alarms that you know will go")


DRAFT: dict[Any, Any] = {202: DraftOut, **PROBLEMS}


def _base(request: Call, id: int) -> Reference:
    return changes.current_of(fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id))


def _draft(request: Call, id: int) -> Reference:
    return fetch(request.auth, REFERENCES, Role.EDITOR, pk=id)


@router.get("/scenes/{int:id}/references", response={200: list[ReferenceOut], **PROBLEMS})
@paginate(Paging)
def list_references(request: Call, id: int) -> QuerySet[Reference]:
    """With drafts, newest first."""
    return fetch(request.auth, Scene.objects.all(), pk=id).references.order_by("-pk")


@router.get("/references/{int:id}", response={200: DraftOut, **PROBLEMS})
def get_reference(request: Call, id: int) -> Reference:
    return fetch(request.auth, REFERENCES, pk=id)


@router.get("/references/{int:id}/learnt", response={200: LearntOut, **PROBLEMS})
def get_learnt(request: Call, id: int, period: str = "") -> dict[str, Any]:
    """From all the normal footage, or for one period."""
    model = model_of(reference := fetch(request.auth, NUMBERED, pk=id)).during(period)
    rates = (stops(reference) or {}).get("stops", [])
    return {
        "cells": overview(model),
        "segments": model.segments,
        "oddest": model.oddest,
        "sensitivities": rates,
    }


@router.post("/references/{int:id}/current", response={200: ReferenceOut, **PROBLEMS})
def make_current(request: Call, id: int) -> Reference:
    drafts.make_current(fetch(request.auth, NUMBERED, Role.EDITOR, pk=id), request.auth)
    return _draft(request, id)


@router.post("/lessons", response=DRAFT)
def teach(request: Call, body: LessonIn) -> Status[Reference]:
    """These alarms are normal. Like each change below, it gives a draft to look at and apply."""
    ids = [min(max(pk, 0), LARGEST_ID) for pk in body.alarms]
    return Status(202, changes.teach(fetch_all(request.auth, ALARMS, Role.EDITOR, ids), request.auth))


@router.post("/scenes/{int:id}/forget", response=DRAFT)
def forget(request: Call, id: int, body: Index) -> Status[Reference]:
    """One of the current reference's `lessons`."""
    return Status(202, changes.forget(_base(request, id), request.auth, body.index))


@router.post("/scenes/{int:id}/exclude", response=DRAFT)
def exclude(request: Call, id: int, body: Index, period: str = "") -> Status[Reference]:
    """One of its `oddest` moments. This draft applies itself, unless a confirmed alarm would go."""
    return Status(202, changes.exclude(_base(request, id), request.auth, body.index, period))


@router.post("/scenes/{int:id}/include", response=DRAFT)
def include(request: Call, id: int, body: Index) -> Status[Reference]:
    """Put back one of its `excluded` moments."""
    return Status(202, changes.restore(_base(request, id), request.auth, body.index))


@router.post("/scenes/{int:id}/zones", response=DRAFT)
def set_zones(request: Call, id: int, body: ZonesIn) -> Status[Reference]:
    return Status(202, changes.set_zones(_base(request, id), request.auth, tuple(map(tuple, body.zones))))


@router.post("/scenes/{int:id}/sensitivity", response=DRAFT)
def set_sensitivity(request: Call, id: int, body: RateIn) -> Status[Reference]:
    return Status(202, changes.set_sensitivity(_base(request, id), request.auth, body.false_alarms))


@router.post("/scenes/{int:id}/references", response=DRAFT | {frozenset({413, 507}): Problem})
def import_reference(request: Call, id: int, file: File[UploadedFile]) -> Status[Reference]:
    """A `.xvad` file."""
    scene = fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id)
    return Status(202, drafts.propose_file(scene, request.auth, file))


@router.post("/references/{int:id}/apply", response={200: ReferenceOut, **PROBLEMS})
def apply(request: Call, id: int, body: Consent) -> Reference:
    drafts.apply(_draft(request, id), request.auth, frozenset(body.accepted))
    return _draft(request, id)


@router.post("/references/{int:id}/try", response={202: JobOut, **PROBLEMS})
def try_again(request: Call, id: int) -> Status[Job]:
    return Status(202, request_trial(draft := _draft(request, id), tried_on(draft), request.auth))


@router.delete("/references/{int:id}", response={204: None, **PROBLEMS})
def discard(request: Call, id: int) -> Status[None]:
    if (draft := _draft(request, id)).number:
        raise InputError(draft, "only a draft can be discarded", "Make another reference current instead")
    drafts.discard(draft)
    return Status(204, None)

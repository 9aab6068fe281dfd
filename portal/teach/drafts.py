"""A change becomes a draft reference, which is tried on the footage, and then applied or discarded."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

import msgspec
from django.core.files import File
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from portal.jobs import lifecycle
from portal.jobs.models import Job, Kind
from portal.jobs.requests import request_score, request_trial
from portal.keeping.strays import doom, unclaimed
from portal.review import deciding
from portal.review.models import Alarm, Decision, Deed
from portal.scenes.models import Purpose, Reference, Result, Scene, changing, record
from portal.scenes.versions import publish
from portal.storage import storage
from portal.teach.effects import effect_of, lost_lessons, tried_on
from portal.teams.models import User
from xvad_engine.errors import InputError, printable
from xvad_engine.reference.recipe import Recipe

KEPT_FOR = timedelta(days=7)


def drafts_of(scene: Scene) -> QuerySet[Reference]:
    return scene.references.filter(number=None).select_related("author").order_by("-pk")


def job_of(draft: Reference) -> Job | None:
    return draft.scene.jobs.filter(kind=Kind.TRIAL, params__reference=draft.pk).last()


def unapplied(scene: Scene) -> list[tuple[Reference, Job | None]]:
    """Return the drafts to remind people of, each with its job.

    One that should have applied itself stays listed even when another reference has overtaken it.
    """
    waiting = drafts_of(scene).filter(Q(based_on=scene.current_id) | Q(automatic=True))
    return [(draft, job_of(draft)) for draft in waiting]


def propose(base: Reference, user: User, change: str, recipe: Recipe, **more: Any) -> Reference:
    inherited = {
        name: getattr(base, name) for name in ("method", "settings", "footage", "offered", "is_scan")
    }
    return _start(
        _draft(base.scene, base, user, change, recipe_json=msgspec.to_builtins(recipe), **inherited, **more)
    )


def propose_file(scene: Scene, user: User, file: File) -> Reference:
    """A worker checks it."""
    offered = sorted(scene.videos.filter(purpose=Purpose.TRAIN).values_list("pk", flat=True))
    change = f"imported {printable(file.name or 'a reference')}"
    draft = _draft(
        scene, scene.current, user, change, is_import=True, settings={}, footage=[], offered=offered
    )
    with unclaimed(draft.file, file.size) as claim:
        storage.save(draft.file, file)
        with changing(scene.pk):
            claim()
            return _start(draft)


def _draft(scene: Scene, base: Reference | None, user: User, change: str, **fields: Any) -> Reference:
    file = scene.new_reference_file()
    return Reference(scene=scene, based_on=base, author=user, change=change, file=file, frames=0, **fields)


def _start(draft: Reference) -> Reference:
    with changing(draft.scene_id):
        for forgotten in drafts_of(draft.scene).filter(created_at__lt=timezone.now() - KEPT_FOR):
            discard(forgotten)
        draft.save()
        request_trial(draft, tried_on(draft), draft.author)
    return draft


def apply(draft: Reference, user: User, accepted: frozenset[int] = frozenset()) -> None:
    """`accepted` has the ids of the confirmed alarms that the user knows will go."""
    with changing(draft.scene_id):
        if not Reference.objects.filter(pk=draft.pk).exists():
            raise Http404  # it has just been discarded
        draft.refresh_from_db()
        if draft.number:
            return
        if Scene.objects.get(pk=draft.scene_id).current_id != draft.based_on_id:
            raise InputError(
                "This preview", "the scene has another reference by now", "Make the change again"
            )
        if (effect := effect_of(draft)) is None:
            raise InputError(
                "This preview", "it has not been tried on all the footage", "Wait for it, or try it again"
            )
        if {alarm.pk for alarm in effect.confirmed} - accepted:
            raise InputError(
                "This change", "a confirmed alarm would go", "Look at it, and tick the box to go ahead"
            )
        _switch(draft)
        record(draft.scene_id, user, f"{draft.change}, which made reference {draft.number}")
        for alarm in Alarm.objects.filter(pk__in=draft.taught).select_related("video"):
            if alarm.verdict != Decision.NORMAL:
                deciding.judge(alarm, user, Decision.NORMAL)
            text = f"taught it as normal, in reference {draft.number}"
            Deed.objects.create(author=user, text=text, made_on=alarm, **alarm.anchor)


def apply_if_harmless(draft: Reference) -> None:
    """Apply a draft that needs no preview, unless that would lose a lesson or a confirmed alarm.

    Otherwise it waits for a person, and its preview says why.
    """
    if draft.automatic and draft.author and not lost_lessons(draft):
        with suppress(InputError):
            apply(draft, draft.author)


def make_current(reference: Reference, user: User) -> None:
    with changing(reference.scene_id):
        _switch(reference)
        record(reference.scene_id, user, f"made reference {reference.number} current")


def _switch(reference: Reference) -> None:
    scene = reference.scene
    if scene.jobs.active().filter(kind=Kind.FIT).exists():
        raise InputError(
            scene.name, "it is being fitted, and that would undo this", "Wait for the fit, or cancel it"
        )
    before = Scene.objects.get(pk=scene.pk).current
    publish(reference)
    # The next fit carries on from it. A setting that it doesn't touch stays as the user has left it.
    if not reference.is_scan and (before is None or before.method != reference.method):
        Scene.objects.filter(pk=scene.pk).update(method=reference.method)
    if not reference.is_scan and (
        before is None or before.recipe.false_alarms != reference.recipe.false_alarms
    ):
        Scene.objects.filter(pk=scene.pk).update(false_alarms=reference.recipe.false_alarms)
    schedule = reference.recipe.schedule
    if not reference.is_scan and (before and before.recipe.schedule) != schedule:
        zone = scene.time_zone or (schedule.zone if schedule else "")
        hours = msgspec.to_builtins(schedule.hours) if schedule else []
        Scene.objects.filter(pk=scene.pk).update(periods=hours, time_zone=zone)
    if scene.videos.filter(purpose=Purpose.TEST).exists():
        request_score(scene, None)


def discard(draft: Reference) -> None:
    with changing(draft.scene_id):
        if not Reference.objects.filter(pk=draft.pk, number=None).exists():
            return
        for job in draft.scene.jobs.active().filter(params__reference=draft.pk):
            lifecycle.cancel(job)
        results = [
            Result(video=video, reference_id=draft.pk)
            for video in draft.scene.videos.filter(jobs__params__reference=draft.pk).distinct()
        ]
        Reference.objects.filter(pk=draft.pk).delete()
        doom(draft.file, *(name for result in results for name in (result.file, result.maps_folder)))

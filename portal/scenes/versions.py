"""A scene's references: filling one in, numbering it, and choosing which is current."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import msgspec
from django.db.models import Max

from portal.scenes.models import Reference, Scene
from xvad_engine.reference.recipe import Recipe

if TYPE_CHECKING:
    from xvad_engine.reference.model import Model


def describe(reference: Reference, model: "Model", recipe: Recipe) -> Reference:
    from xvad_engine.reference.periods import false_alarms_a_day, overall_summary, period_facts  # slow import

    reference.periods = [*map(asdict, period_facts(model))]
    reference.false_alarms_a_day = false_alarms_a_day(model)
    reference.method, reference.settings = model.method, asdict(model.settings)
    reference.footage = [{"name": name, "sha256": sha256} for sha256, name in model.footage.items()]
    reference.frames = len(model.moments)
    reference.summary = overall_summary(model)
    reference.is_scan, reference.recipe_json = bool(getattr(model, "blocks", ())), msgspec.to_builtins(recipe)
    return reference


def publish(reference: Reference) -> None:
    """Give it a number if it has none, and make it current. The caller is `changing` the scene."""
    if reference.number is None:
        reference.number = reference.scene.references.aggregate(last=Max("number", default=0))["last"] + 1
        reference.save()
    Scene.objects.filter(pk=reference.scene_id).update(current=reference)

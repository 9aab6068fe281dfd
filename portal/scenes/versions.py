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
    from xvad_engine.reference.periods import false_alarms_a_day, period_facts  # slow to import

    reference.periods = [*map(asdict, period_facts(model))]
    reference.false_alarms_a_day = false_alarms_a_day(model)
    reference.method, reference.settings = model.method, asdict(model.settings)
    reference.footage = [{"name": name, "sha256": sha256} for sha256, name in model.footage.items()]
    reference.frames, reference.summary = len(model.moments), model.summary
    if model.periods and (rate := reference.false_alarms_a_day) is not None:
        reference.summary = (
            f"Over its periods, expect about {max(rate, 1):,.0f} false alarm{'s' * (rate >= 1.5)} a day."
        )
    reference.is_scan, reference.recipe_json = bool(getattr(model, "blocks", ())), msgspec.to_builtins(recipe)
    return reference


def publish(reference: Reference) -> None:
    """Give it a number if it has none, and make it current. The caller is `changing` the scene."""
    if reference.number is None:
        reference.number = reference.scene.references.aggregate(last=Max("number", default=0))["last"] + 1
        reference.save()
    Scene.objects.filter(pk=reference.scene_id).update(current=reference)

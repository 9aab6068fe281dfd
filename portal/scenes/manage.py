"""Creating and changing scenes."""

from types import EllipsisType

from django.db import transaction

from portal.jobs import lifecycle
from portal.jobs.models import Kind
from portal.review.objects import request_peaks
from portal.scenes.models import Scene, changing, record
from portal.teams.models import Team, User
from portal.text import clean_name
from xvad_engine.objects.prompts import PAPER_PROMPTS, clean_prompts
from xvad_engine.options import DEFAULT_METHOD, FLOWS, LABELLERS, METHODS, check_false_alarms, choose


@transaction.atomic
def create_scene(
    team: Team, user: User | None, name: str, method: str = DEFAULT_METHOD, *, is_demo: bool = False
) -> Scene:
    name, method = clean_name("The scene's name", name), choose("method", method, METHODS)
    scene = Scene.objects.create(team=team, name=name, method=method, is_demo=is_demo)
    record(scene.pk, user, "created the scene")
    return scene


def change_scene(
    scene: Scene,
    user: User,
    *,
    name: str | None = None,
    method: str | None = None,
    false_alarms: float | EllipsisType | None = ...,
    flow: str | None = None,
    labeller: str | None = None,
    prompts: list[str] | None = None,
) -> None:
    """None leaves a setting alone, except `false_alarms`. If any is refused, none is changed."""
    wanted: dict[str, object] = {}
    if name is not None:
        wanted["name"] = clean_name("The scene's name", name)
    if method is not None:
        wanted["method"] = choose("method", method, METHODS)
    if not isinstance(false_alarms, EllipsisType):
        wanted["false_alarms"] = check_false_alarms(false_alarms, method or scene.method)
    if flow is not None:
        wanted["flow"] = choose("flow back end", flow, FLOWS)
    if labeller is not None:
        wanted["labeller"] = choose("labeller", labeller, LABELLERS)
    if prompts is not None:
        cleaned = clean_prompts(prompts)
        wanted["prompts"] = [] if cleaned == PAPER_PROMPTS else list(cleaned)
    if changed := {field: value for field, value in wanted.items() if getattr(scene, field) != value}:
        with changing(scene.pk):
            Scene.objects.filter(pk=scene.pk).update(**changed)
            record(scene.pk, user, f"changed the scene's {', '.join(changed).replace('_', ' ')}")
            scene.refresh_from_db()
            for job in scene.jobs.active().filter(kind=Kind.LABEL).exclude(params__key=scene.labeller_key):
                lifecycle.cancel(job)
            request_peaks(scene.pk)

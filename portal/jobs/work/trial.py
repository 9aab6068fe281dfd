"""Trying a reference that isn't current: build it if it is a draft, and score some videos with it."""

from dataclasses import replace
from functools import partial

from portal.jobs import lifecycle
from portal.jobs.work.attempt import Attempt
from portal.jobs.work.lessons import lessons_in, read_lessons
from portal.jobs.work.score import search_all
from portal.jobs.work.training import extractions_ended, ordered_features
from portal.scenes.models import Reference
from portal.scenes.stored import model_of
from portal.scenes.versions import describe
from portal.teach import drafts
from xvad_engine.errors import InputError
from xvad_engine.reference.amending import asked_false_alarms, with_false_alarms, with_lessons, with_zones
from xvad_engine.reference.file import read_model, write_model
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.model import Model
from xvad_engine.reference.recipe import Recipe, gaps, without


def trial(attempt: Attempt) -> None:
    job = attempt.job
    reference = job.scene.references.filter(pk=job.params["reference"]).first()
    if reference is None:
        raise InputError("The draft", "it was discarded", "Make the change again")
    if not reference.frames and not (extractions_ended(attempt) and _build(attempt, reference)):
        return
    with lifecycle.publishing(job):
        if search_all(attempt, reference, job.scene.videos.filter(pk__in=job.params["search"])):
            lifecycle.succeed(job)
            drafts.apply_if_harmless(reference)


def _build(attempt: Attempt, draft: Reference) -> bool:
    if draft.is_import:
        with attempt.open(draft.file) as file:
            model = read_model("The imported file", file)
        for video in attempt.job.scene.videos.all()[:1]:
            model.settings.check_shape(video.name, (video.width, video.height))
        recipe = _recipe_in(model)
    elif (amended := _amend(attempt, draft)) is not None:
        model = amended
        recipe = replace(draft.recipe, lessons=lessons_in(model))
        attempt.write(draft.file, partial(write_model, model))
    else:
        return False
    with lifecycle.publishing(attempt.job):
        describe(draft, model, recipe).save()
    return True


def _recipe_in(model: Model) -> Recipe:
    """Return what an imported model was told, so that later fits are told the same."""
    excluded = gaps([segment for segment in model.segments if not segment.is_lesson])
    return Recipe(lessons_in(model), excluded, model.zones, asked_false_alarms(model), model.schedule)


def _amend(attempt: Attempt, draft: Reference) -> Model | None:
    """Lessons and sensitivity only add to a model. Anything else means fitting its footage again."""
    assert draft.based_on is not None
    base, old, new = draft.based_on, draft.based_on.recipe, draft.recipe
    model, hashes = model_of(base), {video["sha256"] for video in base.footage}
    settings, videos = model.settings, draft.scene.videos.filter(sha256__in=hashes)
    unlearns = new.excluded != old.excluded or new.lessons[: len(old.lessons)] != old.lessons
    at_hand = hashes == set(videos.values_list("sha256", flat=True))
    if unlearns and not at_hand:
        raise InputError(base, "some of the footage that it was fitted on is not here", "Fit again first")
    # What moves in a zone raises the threshold, so it is better ignored by a new fit, if there can be one.
    refits = unlearns or (new.zones != old.zones and at_hand and settings.is_full)

    lessons = read_lessons(attempt, settings, new.lessons[0 if refits else len(old.lessons) :])
    if lessons is None:
        return None
    if refits:
        if (training := ordered_features(attempt, settings, videos)) is None:
            return None
        kept = without(training, new.excluded)
        model = fit_model(
            settings,
            kept,
            attempt,
            false_alarms=new.false_alarms,
            zones=new.zones,
            schedule=model.schedule,
            scan=base.is_scan,
        )
    elif new == replace(old, false_alarms=new.false_alarms):
        model = with_false_alarms(model, new.false_alarms)
    return with_zones(with_lessons(model, lessons), new.zones)

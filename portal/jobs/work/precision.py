"""Which precision a fit gives the appearance model. Any worker can compute in any of them."""

from dataclasses import replace

from django.db.models import Count

from portal.jobs import workers
from portal.jobs.work.attempt import Attempt
from portal.scenes.models import Extraction
from portal.scenes.originals import absence
from xvad_engine.features.settings import GPU_PRECISION, PRECISIONS, Settings
from xvad_engine.fits import with_quickest_precision


def with_precision(attempt: Attempt, settings: Settings) -> Settings:
    """Return the settings with the precision of the scene's stored features, or else with the quickest.

    A fit that waits for its features thus comes to the same answer on whichever worker takes it up again.
    """
    if not settings.is_full:
        return settings
    stored = Extraction.objects.filter(video__scene=attempt.job.scene_id)
    choices = {each.key: each for each in (replace(settings, precision=name) for name in PRECISIONS)}

    # The first release stored features with no precision. They stay in use if they can't be made again.
    only_unrecorded = stored.filter(key=settings.key).exclude(video__extractions__key__in=choices)
    if any(absence(each.video) for each in only_unrecorded.select_related("video").iterator()):
        attempt.note(
            "Some footage is gone, so the scene keeps its features from X-VAD 0.1.0, whose precision was not "
            "recorded. Its scores may differ a little between workers until those videos are deleted."
        )
        return settings

    counts = stored.filter(key__in=choices).values("key").annotate(count=Count("pk"))
    if commonest := counts.order_by("-count", "key").first():
        return choices[commonest["key"]]
    if settings.chosen_flow.model and any(worker.has_gpu for worker in workers.alive()):
        return replace(settings, precision=GPU_PRECISION)  # its features are made in the GPU's queue
    return with_quickest_precision(settings)

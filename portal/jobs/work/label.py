"""Naming the objects in alarms' peak frames, or in one frame that somebody asked about."""

import msgspec

from portal.jobs import lifecycle
from portal.jobs.work.attempt import Attempt
from portal.review.models import FrameObjects
from portal.review.objects import name_subjects, unlabelled
from portal.scenes.models import Scene
from portal.scenes.pictures import no_such_frame
from portal.scenes.stored import timeline_of
from xvad_engine.objects.choice import settle_labeller
from xvad_engine.objects.labelling import label_image, load_labeller
from xvad_engine.objects.prompts import clean_prompts
from xvad_engine.video.frames import Moment

TURN = 8  # frames, after which other jobs on the queue have their turn


def label(attempt: Attempt) -> None:
    job, video, scene = attempt.job, attempt.video, attempt.job.scene
    asked = job.params["frame"]
    peaks = unlabelled(scene).filter(video=video).values_list("peak_frame", flat=True)
    wanted = set(peaks[:TURN] if asked is None else [asked])

    timeline = timeline_of(video)
    moments = [Moment(*timeline[f].item()) if f < len(timeline) else Moment(f, 0.0) for f in wanted]
    name, prompts = settle_labeller(scene.labeller), clean_prompts(scene.prompts)
    for frame in attempt.frames_at(video, moments):
        with attempt.patiently():  # the first time, this may be a download
            load_labeller(name, prompts)
        found = msgspec.to_builtins(label_image(name, prompts, frame.image))
        if asked is not None:
            attempt.store_still(video, frame)
        with lifecycle.publishing(job):
            defaults = {"key": scene.labeller_key, "found": found}
            FrameObjects.objects.update_or_create(video=video, frame=frame.moment.frame, defaults=defaults)
            name_subjects(video.alarms.filter(peak_frame=frame.moment.frame))
        wanted.remove(frame.moment.frame)
    if wanted:
        raise no_such_frame(video, min(wanted))

    with lifecycle.publishing(job):  # so that alarms published meanwhile are seen here, or get a new job
        if asked is None and unlabelled(Scene.objects.get(pk=scene.pk)).filter(video=video).exists():
            lifecycle.wait_for(job, [], 0)
        else:
            lifecycle.succeed(job)

"""Fills an installation with copies of its first scene's rows, which share its files."""

import io
import random

import numpy as np

from portal.boot import start_django
from tests.support.rows import copies

SCENES, VIDEOS, ALARMS = 100, 100, 20  # videos in each scene, and alarms in each video
LONG_ALARMS = 500
CAUSES, SUBJECTS = ("speed", "direction", "place", "kind", "stay"), ("", "person", "person", "bicycle", "car")


def multiply(alarm) -> None:
    chance = random.Random(0)
    for number in range(SCENES):
        (scene,) = copies(alarm.video.scene, {"name": f"Camera {number}"})
        (scene.current,) = copies(alarm.reference, {"scene_id": scene.pk})
        scene.save()
        videos = copies(alarm.video, *({"scene_id": scene.pk, "name": f"{n}.mp4"} for n in range(VIDEOS)))
        copies(alarm.video.jobs.first(), *({"scene_id": scene.pk, "video_id": v.pk} for v in videos))
        copies(alarm.video.extractions.first(), *({"video_id": v.pk} for v in videos))
        results = copies(
            alarm.result, *({"video_id": v.pk, "reference_id": scene.current.pk} for v in videos)
        )
        changes = (
            {"result_id": r.pk, "video_id": r.video_id, "reference_id": r.reference_id, "slot": slot}
            | {"score": (score := 3 + chance.expovariate(0.3)), "rarity": score**2 / 50}
            | {"group": 10**9 + 1000 * number + int(chance.expovariate(0.02))}
            | {"verdict": chance.choice(["", "normal", "normal", "confirmed"])}
            | {"cause": chance.choice(CAUSES), "subject": chance.choice(SUBJECTS)}
            for r in results
            for slot in range(ALARMS)
        )
        copies(alarm, *changes)


def lengthen(alarm, video) -> None:
    """Gives the video that alarm's scores over and over, with timestamps that jitter as a recorder's do."""
    from django.core.files.storage import default_storage

    from portal.scenes.stored import trace_of
    from xvad_engine.trace import Trace

    short, frames, chance = (
        trace_of(alarm.result),
        np.arange(round(video.duration * 25)),
        np.random.default_rng(0),
    )
    timeline = np.resize(short.timeline, len(frames))
    timeline["frame"], timeline["time"] = frames, frames / 25 + chance.integers(0, 4, len(frames)) / 1000
    (result,) = copies(alarm.result, {"video_id": video.pk})
    Trace(timeline, np.resize(short.scores, len(frames)), short.threshold).write(content := io.BytesIO())
    default_storage.save(result.file, content)
    for chunk in range(result.chunks):
        default_storage.save(result.maps_file(chunk), default_storage.open(alarm.result.maps_file(chunk)))
    starts = frames[:: len(frames) // LONG_ALARMS].tolist()
    own = {"result_id": result.pk, "video_id": video.pk}
    copies(alarm, *(own | {"start_frame": start, "end_frame": start + 50} for start in starts))


if __name__ == "__main__":
    start_django()
    from django.db import connection

    from portal.review.models import Alarm
    from portal.scenes.models import Video

    first = Alarm.objects.first()
    lengthen(first, Video.objects.latest("duration"))
    multiply(first)
    connection.cursor().execute("VACUUM ANALYZE")

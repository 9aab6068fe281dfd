"""Object labels of frames: which are wanted, and what a page can say of one."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from portal.jobs import lifecycle
from portal.jobs.models import Job, Kind, State
from portal.jobs.workers import blocker
from portal.review.models import Alarm, FrameObjects
from portal.scenes.models import Scene, Video
from portal.scenes.pictures import no_such_frame
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.objects.records import Objects

MAX_FRAME = 10**12


@dataclass(frozen=True)
class Standing:
    objects: Objects | None = None
    note: str = ""  # why there are none
    pending: bool = False


def with_objects(alarms: QuerySet[Alarm]) -> QuerySet[Alarm]:
    """Lets each alarm give its `found_objects` with no further query."""
    rows = FrameObjects.objects.filter(video=OuterRef("video"), frame=OuterRef("peak_frame"))
    return alarms.annotate(objects_json=Subquery(rows.values("found")[:1]))


def name_subjects(alarms: QuerySet[Alarm]) -> None:
    """Of one scene, which the caller is `changing`."""
    labelled = list(with_objects(alarms).filter(objects_json__isnull=False))  # type: ignore[misc]
    for alarm in labelled:
        alarm.subject = alarm.candidate.label if alarm.candidate else ""
    Alarm.objects.bulk_update(labelled, ["subject"], batch_size=200)
    if subjects := {alarm.subject for alarm in labelled} - {""}:
        scene = Scene.objects.get(videos=labelled[0].video_id)
        Scene.objects.filter(pk=scene.pk).update(subjects=sorted({*scene.subjects, *subjects}))


def unlabelled(scene: Scene) -> QuerySet[Alarm]:
    """The current alarms, highest first, whose peaks the scene's present labeller has not seen."""
    rows = FrameObjects.objects.filter(
        video=OuterRef("video"), frame=OuterRef("peak_frame"), key=scene.labeller_key
    )
    alarms = Alarm.objects.filter(~Exists(rows), reference=scene.current_id)
    return alarms.none() if scene.labeller == "none" else alarms


def request_peaks(scene_id: int, video: Video | None = None) -> None:
    scene = Scene.objects.get(pk=scene_id)
    videos = scene.videos.filter(pk__in=unlabelled(scene).order_by().values("video"))
    for wanting in videos.filter(pk=video.pk) if video else videos:
        _enqueue(scene, wanting, None, None)


def request_frame(video: Video, frame: int, user: User) -> Job:
    if video.scene.labeller == "none":
        raise InputError(
            video.scene, "object labels are turned off", "Choose a labeller in the scene's settings"
        )
    if not 0 <= frame <= MAX_FRAME:
        raise no_such_frame(video, frame)
    return _enqueue(video.scene, video, frame, user)


def _enqueue(scene: Scene, video: Video, frame: int | None, user: User | None) -> Job:
    model = "yolo-world" if scene.labeller == "yolo-world" else ""  # any worker can download DETR
    params = {"key": scene.labeller_key, "frame": frame}
    return lifecycle.enqueue(scene.pk, Kind.LABEL, params, video=video, user=user, model=model)[0]


def standing(video: Video, frame: int, *, is_peak: bool) -> Standing:
    row = video.frame_objects.filter(frame=frame).first()
    if row and row.key == video.scene.labeller_key:
        return Standing(row.record)
    earlier = row.record if row else None  # from other settings, and shown until it is replaced
    covering = Q(params__frame=frame) | Q(params__frame=None) if is_peak else Q(params__frame=frame)
    job = video.jobs.filter(covering, kind=Kind.LABEL, params__key=video.scene.labeller_key).last()
    if job and job.is_active:
        return Standing(earlier, blocker(job) or "Labelling objects…", pending=True)
    if job and job.state == State.FAILED:
        return Standing(earlier, f"Objects could not be labelled. {job.error}")
    return Standing(earlier, "This frame's objects have not been labelled.")

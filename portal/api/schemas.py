"""What the API takes and gives."""

from datetime import date, datetime
from typing import Any, Literal
from uuid import UUID

from ninja import Field, Schema

from portal.jobs.models import Job, Kind, State
from portal.jobs.workers import blocker
from portal.links import absolute_url
from portal.review.models import Alarm, Decision, Work
from portal.scenes.models import Purpose, Scene, Video
from xvad_engine.explain.records import Explanation, Rarity
from xvad_engine.features.settings import Box
from xvad_engine.objects.records import Detection, Objects
from xvad_engine.options import DEFAULT_METHOD, FLOWS, LABELLERS, METHODS

LOCAL = "By the camera's clock, with its offset; null if the video has no start"
BOX = "Left, top, right and bottom, in fractions of the picture"


class Problem(Schema):
    detail: str


class Linked(Schema):
    id: int
    url: str = Field(description="Its page in the portal")

    @staticmethod
    def resolve_url(obj: Scene | Video | Alarm, context: dict[str, Any]) -> str:
        return absolute_url(context["request"], obj.get_absolute_url())


class SceneChange(Schema):
    name: str | None = None
    method: str | None = Field(
        None, description=f"For the next fit: {' or '.join(METHODS)}; {DEFAULT_METHOD} at first"
    )
    false_alarms: float | None = Field(
        None, description="An hour, to expect after the next fit; null for the default"
    )
    flow: str | None = Field(None, description=f"For the next fit: one of {', '.join(FLOWS)}")
    labeller: str | None = Field(None, description=f"One of {', '.join(LABELLERS)}")
    prompts: list[str] | None = Field(None, description="What YOLO-World looks for; empty for the paper's 31")


class SceneIn(SceneChange):
    name: str
    team: str | None = Field(None, description="The team's name; needed if you can edit in more than one")


class SceneOut(Linked):
    name: str
    team: str = Field(alias="team.name")
    method: str
    false_alarms: float | None
    flow: str
    labeller: str
    prompts: list[str]
    retention_days: int | None
    time_zone: str
    reference_flow: str | None = Field(None, alias="current.settings.flow", description="What `flow` came to")
    reference_summary: str | None = Field(
        None, alias="current.summary", description="The false alarms to expect"
    )
    reference: int | None = Field(None, alias="current.number", description="The current reference's number")


class VideoOut(Linked):
    scene: int = Field(alias="scene_id")
    name: str
    purpose: Purpose
    sha256: str
    size: int
    width: int
    height: int
    duration: float | None
    fps: float | None = Field(description="Only if it was stated at upload")
    notice: str = Field(description="What reading the video revealed, such as damage")
    started_at: datetime | None = Field(description=LOCAL)
    start_source: str = Field(description="name, metadata or person")
    start_problem: str = Field(description="Why it has no start, though the scene has a way to read one")

    @staticmethod
    def resolve_started_at(obj: Video) -> datetime | None:
        return obj.local()


class VideoChange(Schema):
    purpose: Purpose | None = None
    started_at: str | None = Field(
        None,
        description="ISO 8601; without an offset, in the scene's zone. Null goes back to what the file says",
    )


class ActivityOut(Schema):
    user: str = Field(alias="user.email")
    text: str
    created_at: datetime


class UploadOut(VideoOut):
    videos: list[int] = Field(description="Its id and, for a zip, those of the others in it")


class JobOut(Schema):
    id: int
    scene: int = Field(alias="scene_id")
    kind: Kind
    state: State
    progress: float = Field(alias="shown_progress", description="From 0 to 1")
    seconds_left: float | None = Field(description="At its pace so far; null until that is known")
    error: str | None = Field(description="Why it failed or, while it is queued, why no worker can take it")
    fault: Literal["input", "crash"] | None = Field(description="Whether the footage or X-VAD is at fault")
    notes: list[str] = Field(description="Videos that were left out, and why")

    @staticmethod
    def resolve_state(obj: Job) -> str:
        return State.QUEUED if blocker(obj) else obj.shown_state

    @staticmethod
    def resolve_error(obj: Job) -> str | None:
        return obj.error or blocker(obj) or None

    @staticmethod
    def resolve_fault(obj: Job) -> str | None:
        return obj.fault or None


class WorkerOut(Schema):
    id: UUID
    host: str
    device: str
    device_title: str
    models: list[str] = Field(alias="at_hand")


class AlarmOut(Linked):
    video: int = Field(alias="video_id")
    start_frame: int
    end_frame: int = Field(description="Inclusive")
    peak_frame: int
    start_time: float
    end_time: float
    peak_time: float
    started_at: datetime | None = Field(description=LOCAL)
    peaked_at: datetime | None
    ended_at: datetime | None = Field(description="In the last file that it goes on into")
    continues: int | None = Field(
        alias="continues_id", description="Its part in the file before; lists have only first parts"
    )
    score: float
    sentence: str = Field(alias="details.sentence")
    cause: str = Field(alias="explanation.cause", description="Its main one; empty for the paper's method")
    rarity: Rarity | None = Field(alias="explanation.rarity", description="Comparable between scenes")
    candidate: Detection | None = Field(
        description="The model-labelled object that overlaps the top cell most"
    )
    verdict: Decision | None
    assignee: str | None = Field(None, alias="assignee.email")
    group: int = Field(description="Shared by the alarms of its reference that look like it")

    @staticmethod
    def resolve_verdict(obj: Alarm) -> str | None:
        return obj.verdict or None


class AlarmFilters(Schema):
    scene: int | None = None
    video: int | None = None
    group: int | None = None
    verdict: Literal["none", "confirmed", "normal", "unsure"] | None = None
    assignee: str | None = Field(None, description="`me`, `none` or a user's id")
    cause: str | None = None
    object: str | None = None
    team: int | None = None
    since: date | None = Field(None, description="By the camera's clock; without a start, of the upload")
    until: date | None = Field(None, description="Inclusive")
    earliest: str | None = Field(
        None, description="A date and time; by each camera's clock if it has no offset"
    )
    latest: str | None = Field(None, description="Exclusive")
    start: float | None = Field(None, description="Seconds into the video")
    end: float | None = None


class DeedOut(Schema):
    author: str = Field(alias="author.email")
    text: str
    created_at: datetime

    @staticmethod
    def resolve_text(obj: Work) -> str:
        return str(obj)


class NotificationOut(Schema):
    id: int
    actor: str = Field(alias="actor.email")
    text: str
    path: str
    is_read: bool
    created_at: datetime


class WatchedIn(Schema):
    watched: bool


class AlarmDetail(AlarmOut):
    explanation: Explanation
    objects: Objects | None = Field(
        alias="found_objects", description="In the peak frame, once it is labelled"
    )


class VerdictIn(Schema):
    verdict: Decision | None = Field(description="Null takes it back")
    was: Decision | None = Field(
        None, description="If given, any other verdict is kept, and the answer is 409"
    )


class AssigneeIn(Schema):
    assignee: str | None = Field(description="A reviewer's email address")


class CommentIn(Schema):
    text: str
    parent: int | None = Field(None, description="The comment that it answers")
    frame: int | None = Field(None, description="To pin it to")
    box: Box | None = Field(None, description=BOX)


class CommentChange(Schema):
    text: str | None = None
    resolved: bool | None = Field(None, description="Of its thread")


class CommentOut(Schema):
    id: int
    author: str = Field(alias="author.email")
    text: str
    parent: int | None = Field(alias="parent_id")
    frame: int | None = Field(alias="pin_frame")
    box: Box | None = Field(alias="pin_box")
    resolved_by: str | None = Field(None, alias="resolved_by.email")
    created_at: datetime
    edited_at: datetime | None


class AnnotationIn(Schema):
    start_frame: int
    end_frame: int = Field(description="Inclusive")
    box: Box | None = Field(None, description=BOX)
    category: str
    note: str = ""


class AnnotationOut(AnnotationIn):
    id: int
    author: str = Field(alias="author.email")
    created_at: datetime

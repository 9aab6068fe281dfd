import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar
from zoneinfo import ZoneInfo

import msgspec
from django.db import models
from django.urls import reverse

from portal.clock.zones import written
from portal.teams import audit
from portal.teams.models import AuditKind, Team, User
from portal.text import NAME_LIMIT
from portal.turns import writing
from xvad_engine.durations import clock
from xvad_engine.features.settings import Settings
from xvad_engine.options import DEFAULT_METHOD
from xvad_engine.reference.recipe import Recipe
from xvad_engine.schedule import Hours, Schedule

if TYPE_CHECKING:
    from portal.review.models import Alarm

M = TypeVar("M", bound=models.Model)


class Kept(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(binned_at=None)


class Binnable(models.Model):
    """In the bin, it is out of `objects` and its parent's lists, and `portal.access` hides its parts."""

    binned_at = models.DateTimeField(null=True)
    binned_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # nobody: by retention

    objects: ClassVar[Kept[Self]] = Kept()
    everything: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


class MetadataClock(models.TextChoices):
    UNUSED = "", "Don't use it: it may be when the file was exported"
    UTC = "utc", "It is when the recording began, in UTC"
    LOCAL = "local", "It is when the recording began, in the camera's time"


class Scene(Binnable):
    MEMBERSHIPS = "team__memberships"

    team = models.ForeignKey(Team, models.PROTECT, related_name="scenes")
    name = models.CharField(max_length=NAME_LIMIT)
    method = models.CharField(max_length=20, default=DEFAULT_METHOD)
    flow = models.CharField(max_length=20, default="auto")
    false_alarms = models.FloatField(null=True)  # an hour, to expect; null leaves it to the fit
    labeller = models.CharField(max_length=20, default="auto")
    prompts = models.JSONField(default=list)  # empty: the paper's
    subjects = models.JSONField(default=list)  # every label that its alarms have had, to filter by
    retention_days = models.PositiveIntegerField(null=True)  # for its footage to search; null keeps it
    time_zone = models.CharField(max_length=64, default="")  # the camera's; times are in UTC until it is set
    name_pattern = models.CharField(max_length=NAME_LIMIT, default="")  # reads a start from a video's name
    name_zone = models.CharField(max_length=64, default="")  # of the times in names; empty for the camera's
    metadata_clock = models.CharField(max_length=5, choices=MetadataClock, default="")
    periods = models.JSONField(default=list)  # the `Hours` of its schedule, for the next fit
    is_demo = models.BooleanField(default=False)
    current = models.ForeignKey("Reference", models.SET_NULL, null=True, related_name="+")
    revision = models.PositiveBigIntegerField(default=0)  # rises with every change, so open pages can follow
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("scene", args=[self.pk])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or "UTC")

    @property
    def schedule(self) -> Schedule | None:
        hours = msgspec.convert(self.periods, tuple[Hours, ...])
        return Schedule(self.zone.key, hours) if hours else None

    @property
    def labeller_key(self) -> str:
        """Changes when its frames would be labelled differently."""
        return hashlib.sha256(json.dumps([self.labeller, self.prompts]).encode()).hexdigest()[:16]

    @property
    def folder(self) -> str:
        return f"teams/{self.team_id}/scenes/{self.pk}"

    def new_reference_file(self) -> str:
        return f"{self.folder}/references/{uuid.uuid4().hex}.xvad"


@contextmanager
def changing(scene_id: int) -> Iterator[None]:
    """A transaction that has the scene to itself. It is the only lock taken, so nothing can deadlock."""
    with writing():
        Scene.everything.filter(pk=scene_id).update(revision=models.F("revision") + 1)
        yield


class Purpose(models.TextChoices):
    TRAIN = "train", "normal footage"
    TEST = "test", "footage to search"


UNSEARCHED = models.Q(purpose=Purpose.TRAIN) | models.Q(binned_at__isnull=False)


class StartSource(models.TextChoices):
    NAME = "name", "its name"
    METADATA = "metadata", "its metadata"
    PERSON = "person", "a person"


class Video(Binnable):
    """An untouched original. What is made from it is stored in the same folder."""

    MEMBERSHIPS = "scene__team__memberships"

    scene = models.ForeignKey(Scene, models.PROTECT, related_name="videos")
    name = models.CharField(max_length=255)
    purpose = models.CharField(max_length=5, choices=Purpose)
    folder = models.CharField(max_length=100)
    suffix = models.CharField(max_length=10, blank=True)
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
    fps = models.FloatField(null=True)  # only if the uploader stated it
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    duration = models.FloatField(null=True)  # the header's claim, until the video has been read
    browser_type = models.CharField(max_length=20, blank=True)  # empty: browsers need a copy
    has_copy = models.BooleanField(default=False)
    clips = models.JSONField(default=list)  # [first frame, last frame, start time], until the copy is whole
    black_lead = models.BooleanField(default=False)  # its first frame was dropped, as Algorithm A1 says
    watched_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # from start to end
    notice = models.TextField(blank=True)  # what reading it revealed
    gaps = models.JSONField(default=list)  # long stretches with no moving picture, as pairs of times
    stored_bytes = models.PositiveBigIntegerField(null=True)  # of its folder; null until that has been tidied
    restored_at = models.DateTimeField(null=True)  # from the bin
    started_at = models.DateTimeField(null=True)  # its first frame; `portal.clock.starts` keeps these three
    start_source = models.CharField(max_length=10, choices=StartSource, default="")
    start_problem = models.TextField(default="")  # why it has none, though the scene has a way to read one
    typed_start = models.CharField(max_length=32, default="")  # by a person, if they gave no offset
    stated_start = models.CharField(max_length=32, null=True)  # noqa: DJ001 (by its metadata; null if unread)
    written_at = models.DateTimeField(null=True)  # when its file in a watched folder was last changed
    lies_at = models.TextField(default="")  # its path, if the original was left where it is
    awaits_score = models.BooleanField(default=False)  # of a watched scene, and not yet sent to a worker
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]
        indexes = [
            models.Index(fields=["scene", "started_at"], name="videos_by_start"),
            models.Index(fields=["scene"], condition=models.Q(awaits_score=True), name="videos_to_score"),
            models.Index(fields=["id"], condition=UNSEARCHED, name="videos_unsearched"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("video", args=[self.pk])

    @staticmethod
    def new_folder(scene: Scene) -> str:
        return f"{scene.folder}/videos/{uuid.uuid4().hex}"

    @property
    def file(self) -> str:
        return f"{self.folder}/original{self.suffix}"

    @property
    def copy_file(self) -> str:
        return f"{self.folder}/copy.mp4"

    def clip_file(self, first_frame: int) -> str:
        return f"{self.folder}/clips/{first_frame}.mp4"

    def still_file(self, frame: int) -> str:
        return f"{self.folder}/stills/{frame}.jpg"

    @property
    def timeline_file(self) -> str:
        return f"{self.folder}/timeline.npz"

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def start(self) -> float | None:
        """As the engine has instants."""
        return self.started_at.timestamp() if self.started_at else None

    def local(self, time: float = 0) -> datetime | None:
        """What the camera's clock said, this far into the video."""
        return None if self.start is None else datetime.fromtimestamp(self.start + time, self.scene.zone)

    def when(self, time: float = 0) -> str:
        """On the clock if that is known, and otherwise from the video's start."""
        return written(local) if (local := self.local(time)) else clock(time)

    def shown_result(self) -> "Result | None":
        """The current reference's. Until that arrives, the latest scores stay on show."""
        results = self.results.filter(reference__number__isnull=False).select_related("reference")
        is_current = models.Q(reference=self.scene.current_id or 0)
        return results.annotate(is_current=is_current).order_by("-is_current", "-reference__number").first()

    def features_file(self, key: str, chunk: int) -> str:
        return f"{self.folder}/features/{key}/{chunk}.npz"


class Extraction(models.Model):
    """A video's features under one set of settings. The row exists only once every chunk is stored."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="extractions")
    key = models.CharField(max_length=16)
    chunks = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "key"], name="one_extraction_per_settings")]

    def __str__(self) -> str:
        return f"Features of {self.video}"

    @property
    def files(self) -> list[str]:
        return [self.video.features_file(self.key, chunk) for chunk in range(self.chunks)]


class Reference(models.Model):
    """A numbered fit, which never changes; or, with no number yet, a draft that is being previewed."""

    MEMBERSHIPS = "scene__team__memberships"

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="references")
    number = models.PositiveIntegerField(null=True)
    file = models.CharField(max_length=100)
    method = models.CharField(max_length=20)
    settings = models.JSONField()
    footage = models.JSONField()  # the name and hash of each video fitted on
    offered = models.JSONField()  # the id of each training video it was asked to use, usable or not
    frames = models.PositiveBigIntegerField()  # 0 until a draft has been built
    summary = models.TextField(default="")  # what the fit came to
    periods = models.JSONField(default=list)  # its `PeriodFacts`
    false_alarms_a_day = models.FloatField(null=True)  # that it promises
    is_scan = models.BooleanField(default=False)  # of the footage to search, each part against the rest
    recipe_json = models.JSONField(default=dict)
    # One that began as a draft has these.
    based_on = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    change = models.TextField(default="")  # follows the author's name: "taught 2 alarms as normal"
    taught = models.JSONField(default=list)  # the ids of the alarms that it was asked to learn
    is_import = models.BooleanField(default=False)
    automatic = models.BooleanField(default=False)  # it applies itself, unless a confirmed alarm would go
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["scene", "number"], name="one_reference_per_number")]

    def __str__(self) -> str:
        return f"Reference {self.number}" if self.number else "A draft reference"

    @property
    def recipe(self) -> Recipe:
        return msgspec.convert(self.recipe_json, Recipe)

    @property
    def fitted_zone(self) -> str:
        """The time zone that its periods were fitted in. It is empty if there are no periods."""
        schedule = self.recipe_json.get("schedule")
        return schedule["zone"] if schedule else ""

    @property
    def period_zone(self) -> str:
        """The time zone that its periods hold in now: the scene's, as they are hours of its wall clock."""
        return self.fitted_zone and (self.scene.time_zone or self.fitted_zone)

    @property
    def feature_settings(self) -> Settings:
        return msgspec.convert(self.settings, Settings)


class Result(models.Model):
    """One video scored by one reference."""

    MEMBERSHIPS = "video__scene__team__memberships"

    video = models.ForeignKey(Video, models.CASCADE, related_name="results")
    reference = models.ForeignKey(Reference, models.CASCADE, related_name="results")
    partial = models.BooleanField(default=True)
    chunks = models.PositiveIntegerField(default=0)  # whose maps are stored
    near_misses = models.JSONField(default=list)  # the peaks of its score under the threshold
    basis = models.JSONField(default=dict)  # what else its scores depend on; see `portal.scenes.sequence`

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["video", "reference"], name="one_result_per_reference")
        ]

    def __str__(self) -> str:
        return f"{self.video} by {self.reference}"

    @property
    def file(self) -> str:
        return f"{self.video.folder}/traces/{self.reference_id}.npz"

    @property
    def period_zone(self) -> str:
        """The time zone in which its search read the reference's periods."""
        return self.basis.get("zone", self.reference.fitted_zone)

    @property
    def raised(self) -> "models.QuerySet[Alarm]":
        return self.alarms.filter(withdrawn=False)

    @property
    def maps_folder(self) -> str:
        return f"{self.video.folder}/maps/{self.reference_id}"

    def maps_file(self, chunk: int) -> str:
        return f"{self.maps_folder}/{chunk}.npz"


class Activity(models.Model):
    """Who did what, and when. `text` follows the user's name: "uploaded a.mp4"."""

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="activity")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.user} {self.text}"


def record(scene_id: int, user: User | None, text: str) -> None:
    """In the scene's history, and in the team's audit log, which outlasts the scene."""
    team_id, name = Scene.everything.values_list("team", "name").get(pk=scene_id)
    audit.note(team_id, user, AuditKind.CHANGE, text, name)
    if user is not None:
        Activity.objects.create(scene_id=scene_id, user=user, text=text)

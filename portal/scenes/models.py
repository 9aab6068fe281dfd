import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import models, transaction
from django.urls import reverse

from portal.storage import open_stored
from portal.teams.models import Team, User
from portal.text import NAME_LIMIT
from xvad_engine.options import DEFAULT_METHOD
from xvad_engine.trace import Trace


class Scene(models.Model):
    MEMBERSHIPS = "team__memberships"

    team = models.ForeignKey(Team, models.PROTECT, related_name="scenes")
    name = models.CharField(max_length=NAME_LIMIT)
    method = models.CharField(max_length=20, default=DEFAULT_METHOD)
    flow = models.CharField(max_length=20, default="auto")
    false_alarms = models.FloatField(null=True)  # an hour, to expect; null leaves it to the fit
    labeller = models.CharField(max_length=20, default="auto")
    prompts = models.JSONField(default=list)  # empty: the paper's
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
    def labeller_key(self) -> str:
        """Changes when its frames would be labelled differently."""
        return hashlib.sha256(json.dumps([self.labeller, self.prompts]).encode()).hexdigest()[:16]

    @property
    def folder(self) -> str:
        return f"teams/{self.team_id}/scenes/{self.pk}"


@contextmanager
def changing(scene_id: int) -> Iterator[None]:
    """A transaction that has the scene to itself. It is the only lock taken, so nothing can deadlock."""
    with transaction.atomic():
        Scene.objects.filter(pk=scene_id).update(revision=models.F("revision") + 1)
        yield


class Purpose(models.TextChoices):
    TRAIN = "train", "normal footage"
    TEST = "test", "footage to search"


class Video(models.Model):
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
    notice = models.TextField(blank=True)  # what reading it revealed
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]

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
    """A numbered fit. It never changes."""

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="references")
    number = models.PositiveIntegerField()
    file = models.CharField(max_length=100)
    method = models.CharField(max_length=20)
    settings = models.JSONField()
    footage = models.JSONField()  # the name and hash of each video fitted on
    offered = models.JSONField()  # the id of each training video it was asked to use, usable or not
    frames = models.PositiveBigIntegerField()
    summary = models.TextField(default="")  # what the fit came to
    is_scan = models.BooleanField(default=False)  # of the footage to search, each part against the rest
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["scene", "number"], name="one_reference_per_number")]

    def __str__(self) -> str:
        return f"Reference {self.number}"


class Result(models.Model):
    """One video scored by one reference."""

    MEMBERSHIPS = "video__scene__team__memberships"

    video = models.ForeignKey(Video, models.CASCADE, related_name="results")
    reference = models.ForeignKey(Reference, models.CASCADE, related_name="results")
    partial = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["video", "reference"], name="one_result_per_reference")
        ]

    def __str__(self) -> str:
        return f"{self.video} by {self.reference}"

    @property
    def file(self) -> str:
        return f"{self.video.folder}/traces/{self.reference_id}.npz"

    def trace(self) -> Trace:
        with open_stored(self.file) as file:
            return Trace.read(file)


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
    if user is not None:
        Activity.objects.create(scene_id=scene_id, user=user, text=text)

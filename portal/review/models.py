from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

import msgspec
from django.db import models
from django.urls import reverse

from portal.clock.zones import written
from portal.scenes.models import Reference, Result, Scene, Video
from portal.scenes.pictures import loop_url, zoom_for
from portal.teams.models import User
from portal.text import NAME_LIMIT
from xvad_engine.durations import clock
from xvad_engine.explain import records
from xvad_engine.explain.figure import Figure
from xvad_engine.explain.rarity import reworded
from xvad_engine.explain.records import Explanation
from xvad_engine.features.settings import Box
from xvad_engine.objects.records import Detection, Objects
from xvad_engine.trail import Extent

ANCHOR_FIELDS = ("video_id", "start_frame", "end_frame", "left", "top", "right", "bottom", "trail")


class Decision(models.TextChoices):
    CONFIRMED = "confirmed"
    NORMAL = "normal"
    UNSURE = "unsure"


class Anchored(models.Model):
    """Tied to a video, a span of frames and a box (in fractions of the picture), not to any one scoring."""

    MEMBERSHIPS = "video__scene__team__memberships"

    start_frame = models.PositiveBigIntegerField()
    end_frame = models.PositiveBigIntegerField()
    left = models.FloatField()
    top = models.FloatField()
    right = models.FloatField()
    bottom = models.FloatField()
    trail = models.JSONField(default=list)  # the box as it moves; empty if it stays

    class Meta:
        abstract = True

    @property
    def anchor(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in ANCHOR_FIELDS}

    @property
    def box(self) -> Box:
        return self.left, self.top, self.right, self.bottom

    @cached_property
    def extent(self) -> Extent:
        trail = tuple(map(tuple, self.trail)) or ((self.start_frame, *self.box),)
        return Extent(self.start_frame, self.end_frame, trail)


def during(*anchored: Anchored) -> models.Q:
    """Matches whatever shares a frame with one of them. With several, it can match more."""
    return models.Q(
        video__in={each.anchor["video_id"] for each in anchored},
        start_frame__lte=max(each.end_frame for each in anchored),
        end_frame__gte=min(each.start_frame for each in anchored),
    )


class Alarm(Anchored):
    """One happening in one result. Alarms of earlier references are kept, so their links keep working."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="alarms")
    video = models.ForeignKey(Video, models.CASCADE, related_name="alarms")  # the result's, for quick lists
    reference = models.ForeignKey(
        Reference, models.CASCADE, related_name="alarms", db_index=False
    )  # likewise
    slot = models.PositiveSmallIntegerField(default=0)  # among the alarms that start at the same frame
    peak_frame = models.PositiveBigIntegerField()
    start_time = models.FloatField()
    peak_time = models.FloatField()
    duration = models.FloatField()
    score = models.FloatField()
    details = models.JSONField()  # the engine's Explanation
    # For lists
    cause = models.CharField(max_length=20, default="")
    rarity = models.FloatField(default=0)  # hours; the paper's method has none
    subject = models.CharField(max_length=200, default="")  # the label of its candidate object
    look = models.BinaryField(default=b"")
    group = models.BigIntegerField(default=0)  # the id of the first alarm that looked like it
    # Across files; `joins` keeps these, and a listed alarm has the highest score and rarity of its parts
    clock = models.FloatField(null=True)  # the instant at which it began, in seconds since 1970
    lead = models.JSONField(default=list)  # its trail in the footage before, by seconds
    before = models.FloatField(default=0)  # seconds for which it had gone on there
    after = models.FloatField(default=0)  # and for which it goes on after `end_time`
    continues = models.ForeignKey("self", models.SET_NULL, null=True, related_name="parts")
    withdrawn = models.BooleanField(default=False)  # a later search by its reference didn't raise it
    listed = models.BooleanField(default=True)  # neither a later part nor withdrawn
    # Where the team's work leaves it; `anchors.refresh` keeps these
    verdict = models.CharField(max_length=10, choices=Decision, blank=True)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    comment_count = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-score", "-duration", "pk"]
        indexes = [
            models.Index(fields=["reference", "-score", "-duration", "id"], name="alarms_by_rank"),
            models.Index(fields=["-rarity", "-score", "-duration", "id"], name="alarms_by_rarity"),
            # These hold all that filtering, counting and grouping read, as the rows themselves are wide.
            models.Index(
                fields=[
                    *("reference", "verdict", "video", "assignee", "cause", "subject", "listed"),
                    *("clock", "start_time", "duration"),
                ],
                name="alarms_by_standing",
            ),
            models.Index(
                fields=[
                    "verdict",
                    "-rarity",
                    "-score",
                    "-duration",
                    "id",
                    "reference",
                    "video",
                    "group",
                    "listed",
                ],
                name="alarms_by_verdict",
            ),
            models.Index(
                fields=["group", "-rarity", "-score", "-duration", "verdict", "reference", "video", "listed"],
                name="alarms_by_group",
            ),
            models.Index(fields=["clock"], condition=models.Q(clock__isnull=False), name="alarms_by_clock"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["result", "start_frame", "slot"], name="one_alarm_per_slot")
        ]

    def __str__(self) -> str:
        return self.details["sentence"]

    def get_absolute_url(self) -> str:
        return reverse("alarm", args=[self.pk])

    @property
    def title(self) -> str:
        return f"the alarm at {self.when} in {self.video}"

    @property
    def started_at(self) -> datetime | None:
        """By the camera's clock, as are the next two. They take in its parts in other files."""
        return self.video.local(self.start_time - self.before)

    @property
    def peaked_at(self) -> datetime | None:
        return self.video.local(self.peak_time)

    @property
    def ended_at(self) -> datetime | None:
        return self.video.local(self.end_time + self.after)

    @property
    def when(self) -> str:
        return written(self.started_at) if self.started_at else clock(self.start_time)

    @property
    def whole_duration(self) -> float:
        return self.before + self.duration + self.after

    @property
    def end_time(self) -> float:
        return round(self.start_time + self.duration, 9)

    @cached_property
    def explanation(self) -> Explanation:
        stored = msgspec.convert(self.details, Explanation)
        return replace(stored, rarity=reworded(stored.rarity)) if stored.rarity else stored

    @cached_property
    def found_objects(self) -> Objects | None:
        """In the peak frame. The alarm must have been fetched `with_objects`."""
        return msgspec.convert(self.objects_json, Objects | None)  # type: ignore[attr-defined]

    @property
    def candidate(self) -> Detection | None:
        return self.explanation.candidate(self.found_objects)

    @property
    def record(self) -> records.Alarm:
        """As the engine made it."""
        facts = (
            self.start_frame,
            self.end_frame,
            self.peak_frame,
            self.start_time,
            self.end_time,
            self.peak_time,
        )
        return records.Alarm(
            *facts, self.explanation.score, self.box, self.explanation, trail=self.extent.trail
        )

    @property
    def zoom(self) -> float:
        """The share of the picture's height in which to show it close up."""
        return zoom_for(self.explanation.subject_box, self.explanation.picture)

    @property
    def loop_url(self) -> str:
        return loop_url(self.video_id, self.peak_frame, self.explanation.subject_box, self.zoom)

    def figure(self, nearest_url: str | None = None, objects_note: str = "") -> Figure:
        url = reverse("still", args=[self.video_id, self.peak_frame])
        return Figure(self.explanation, url, nearest_url, self.found_objects, objects_note)

    def thumbnail(self) -> str:
        return Figure(self.explanation, reverse("still", args=[self.video_id, self.peak_frame])).thumbnail()


class FrameObjects(models.Model):
    """What a labeller found in one frame. It belongs to no result, so a refit reuses it."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="frame_objects")
    frame = models.PositiveBigIntegerField()
    key = models.CharField(max_length=16)  # the scene's `labeller_key` at the time
    found = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "frame"], name="one_labelling_per_frame")]

    def __str__(self) -> str:
        return f"Objects in frame {self.frame} of {self.video}"

    @property
    def record(self) -> Objects:
        return msgspec.convert(self.found, Objects)


class Work(Anchored):
    """Something that a person did about a happening. `anchors` says which alarms it shows on."""

    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_on = models.ForeignKey(Alarm, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["pk"]


class Verdict(Work):
    """Never edited: a change of mind is a later verdict, and a blank one takes the others back."""

    video = models.ForeignKey(Video, models.PROTECT, related_name="verdicts")
    decision = models.CharField(max_length=10, choices=Decision, blank=True)

    def __str__(self) -> str:
        return f"marked it {self.decision}" if self.decision else "took the verdict back"


class Assignment(Work):
    video = models.ForeignKey(Video, models.CASCADE, related_name="assignments")
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"assigned it to {self.assignee}" if self.assignee else "unassigned it"


class Deed(Work):
    """Anything else in an alarm's history. `text` follows the author's name."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="deeds")
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class Comment(Work):
    video = models.ForeignKey(Video, models.PROTECT, related_name="comments")
    parent = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="replies"
    )  # its thread's first
    text = models.TextField()  # empty once it is deleted
    pin_frame = models.PositiveBigIntegerField(null=True)
    pin_box = models.JSONField(null=True)
    edited_at = models.DateTimeField(null=True)
    resolved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return "replied" if self.parent_id else "commented"


class Annotation(Work):
    """Something that is there, whether or not it alarmed."""

    video = models.ForeignKey(Video, models.PROTECT, related_name="annotations")
    category = models.CharField(max_length=NAME_LIMIT)
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.category


class Notification(models.Model):
    MEMBERSHIPS = "scene__team__memberships"

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications")
    actor = models.ForeignKey(User, models.CASCADE, related_name="+")
    scene = models.ForeignKey(Scene, models.CASCADE, related_name="+")
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, related_name="notifications")
    text = models.TextField()  # follows the actor's name
    path = models.CharField(max_length=200)
    is_read = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    mail_at = models.DateTimeField(null=True, db_index=True)  # when to try next; null once there is no need
    mail_attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.actor} {self.text}"

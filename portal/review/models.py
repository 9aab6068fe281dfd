from functools import cached_property
from typing import Any

import msgspec
from django.db import models
from django.urls import reverse

from portal.scenes.models import Reference, Result, Video
from portal.teams.models import User
from xvad_engine.explain.figure import Figure
from xvad_engine.explain.records import Explanation
from xvad_engine.objects.records import Detection, Objects

ANCHOR_FIELDS = ("video_id", "start_frame", "end_frame", "left", "top", "right", "bottom")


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

    class Meta:
        abstract = True

    @property
    def anchor(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in ANCHOR_FIELDS}


def overlapping(anchor: dict[str, Any]) -> models.Q:
    """Matches whatever shares a frame and some area with the anchor, whose values may be `OuterRef`s."""
    return models.Q(
        video=anchor["video_id"],
        start_frame__lte=anchor["end_frame"],
        end_frame__gte=anchor["start_frame"],
        left__lt=anchor["right"],
        right__gt=anchor["left"],
        top__lt=anchor["bottom"],
        bottom__gt=anchor["top"],
    )


OVERLAPS_OUTER = overlapping({field: models.OuterRef(field) for field in ANCHOR_FIELDS})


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
    verdict = models.CharField(
        max_length=10, choices=Decision, blank=True
    )  # of the latest Verdict it overlaps

    class Meta:
        ordering = ["-score", "-duration", "pk"]
        indexes = [models.Index(fields=["reference", "-score", "-duration", "id"], name="alarms_by_rank")]
        constraints = [
            models.UniqueConstraint(fields=["result", "start_frame", "slot"], name="one_alarm_per_slot")
        ]

    def __str__(self) -> str:
        return self.details["sentence"]

    def get_absolute_url(self) -> str:
        return reverse("alarm", args=[self.pk])

    @property
    def end_time(self) -> float:
        return round(self.start_time + self.duration, 9)

    @cached_property
    def explanation(self) -> Explanation:
        return msgspec.convert(self.details, Explanation)

    @cached_property
    def found_objects(self) -> Objects | None:
        """In the peak frame. The alarm must have been fetched `with_objects`."""
        return msgspec.convert(self.objects_json, Objects | None)  # type: ignore[attr-defined]

    @property
    def candidate(self) -> Detection | None:
        return self.explanation.candidate(self.found_objects)

    def figure(self, nearest_url: str | None = None, objects_note: str = "") -> Figure:
        url = reverse("still", args=[self.video_id, self.peak_frame])
        return Figure(self.explanation, url, nearest_url, self.found_objects, objects_note)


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


class Verdict(Anchored):
    """Never edited: a change of mind is a later verdict."""

    video = models.ForeignKey(Video, models.PROTECT, related_name="verdicts")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    decision = models.CharField(max_length=10, choices=Decision)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.author}: {self.decision}"


class Comment(Anchored):
    video = models.ForeignKey(Video, models.PROTECT, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.author}: {self.text}"

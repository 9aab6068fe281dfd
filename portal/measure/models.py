import msgspec
import numpy as np
from django.db import models

from portal.scenes.models import Scene, Video
from xvad_engine.evaluation.truth import agreed
from xvad_engine.evaluation.uploads import PlainTruth


class Labels(models.Model):
    """A video's ground truth. Only measurements read it."""

    video = models.OneToOneField(Video, models.CASCADE, related_name="labels")
    truths_json = models.JSONField()  # what each file said
    created_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return ", ".join(truth.source for truth in self.truths)

    @property
    def truths(self) -> list[PlainTruth]:
        return msgspec.convert(self.truths_json, list[PlainTruth])

    def flags(self, count: int, black_lead: bool) -> np.ndarray:
        return agreed([plain.truth for plain in self.truths], self.video.name, count, black_lead)


class Study(models.Model):
    """One run of the paper's studies."""

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="studies")
    findings = models.JSONField()
    flow = models.CharField(max_length=20)
    videos = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Studies of {self.scene}"

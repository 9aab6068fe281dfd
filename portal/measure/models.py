import msgspec
import numpy as np
from django.db import models

from portal.scenes.models import Scene, Video
from portal.teams.models import User
from xvad_engine.evaluation.truth import Truth, agreed


class Labels(models.Model):
    """A video's ground truth. Only measurements read it."""

    video = models.OneToOneField(Video, models.CASCADE, related_name="labels")
    truths_json = models.JSONField()  # what each file said
    upload = models.PositiveBigIntegerField(default=0)  # the id of the draft that they came from, if known
    created_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return ", ".join(truth.source for truth in self.truths)

    @property
    def truths(self) -> list[Truth]:
        return msgspec.convert(self.truths_json, list[Truth])

    def flags(self, times: np.ndarray, black_lead: bool) -> np.ndarray:
        return agreed(self.truths, self.video.name, times, black_lead)


class LabelDraft(models.Model):
    """What was understood of someone's latest label files, until they use it or discard it."""

    MEMBERSHIPS = "scene__team__memberships"

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    truths_json = models.JSONField()  # by each video's id
    omitted = models.JSONField()  # the names of those that a table has no row for
    notes = models.JSONField()

    def __str__(self) -> str:
        return f"Labels for {self.scene}"


class Study(models.Model):
    """One run of the paper's studies."""

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="studies")
    findings = models.JSONField()
    flow = models.CharField(max_length=20)
    videos = models.PositiveIntegerField()
    basis = models.CharField(max_length=64, default="")  # see `portal.measure.studies.basis_of`
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Studies of {self.scene}"

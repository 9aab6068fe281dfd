import uuid
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from portal.scenes.adding import name_on_disk
from portal.scenes.models import Purpose, Scene
from portal.teams.models import Team, User

KEPT_FOR = timedelta(days=7)  # after its last byte


class Stage(models.TextChoices):
    RECEIVING = "receiving"
    NEEDS_RATE = "needs_rate"
    DONE = "done"
    REFUSED = "refused"


class Upload(models.Model):
    """A file on its way in. How much has arrived is the size of the file, which no crash can make untrue."""

    MEMBERSHIPS = "team__memberships"

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    scene = models.ForeignKey(Scene, models.CASCADE, null=True, related_name="+")  # none yet, for a scan
    name = models.CharField(max_length=255)
    purpose = models.CharField(max_length=5, choices=Purpose)
    fps = models.FloatField(null=True)
    length = models.PositiveBigIntegerField()
    metadata = models.TextField()  # as the client sent it
    fingerprint = models.CharField(
        max_length=500
    )  # by which a page knows the same file when it is added again
    token = models.UUIDField(default=uuid.uuid4)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.RECEIVING)
    detail = models.TextField(default="")
    videos = models.JSONField(default=list)  # the ids of those that it became
    touched_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return settings.UPLOADS / self.token.hex

    @property
    def path(self) -> Path:
        return self.folder / name_on_disk(self.name)

    @property
    def offset(self) -> int:
        if self.stage != Stage.RECEIVING:
            return self.length
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0

    @property
    def expires_at(self) -> datetime:
        return self.touched_at + KEPT_FOR

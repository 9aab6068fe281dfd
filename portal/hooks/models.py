import base64
import secrets
import uuid

from django.db import models
from django.utils import timezone

from portal.teams.models import Role, Team, User

URL_LIMIT = 2000


class Event(models.TextChoices):
    ALARM = "alarm.created", "New alarms"
    VERDICT = "verdict.given", "Verdicts"
    JOB = "job.finished", "Finished jobs"


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    """It is paused unless its keeper is an owner, or someone who had left could go on listening."""

    MEMBERSHIPS = "team__memberships"

    team = models.ForeignKey(Team, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=URL_LIMIT)
    keeper = models.ForeignKey(User, models.PROTECT, related_name="+")
    events = models.JSONField()
    secret = models.TextField()  # encrypted and not hashed, as signing needs it

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.url

    @classmethod
    def active(cls) -> models.QuerySet["Webhook"]:
        return cls.objects.filter(
            team__memberships__user=models.F("keeper"), team__memberships__role=Role.OWNER
        )

    @property
    def paused(self) -> bool:
        return not self.active().filter(pk=self.pk).exists()


class Delivery(models.Model):
    """Saved in the transaction of what it tells of, so that neither is ever without the other."""

    MEMBERSHIPS = "webhook__team__memberships"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    token = models.UUIDField(default=uuid.uuid4)  # by which a receiver knows a repeat
    event = models.CharField(max_length=20)
    body = models.TextField()
    attempts = models.PositiveSmallIntegerField(default=0)
    next_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)  # null once it is over
    delivered = models.BooleanField(default=False)
    answer = models.TextField(blank=True)  # to the last attempt
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.event} to {self.webhook}"

    @property
    def state(self) -> str:
        return "delivered" if self.delivered else "waiting" if self.next_at else "failed"

from django.db import models

from portal.teams.models import Membership


class Subscription(models.Model):
    """A member's wish to have the summary by email. It ends with the membership."""

    membership = models.OneToOneField(Membership, models.CASCADE, related_name="subscription")
    at = models.TimeField()
    time_zone = models.CharField(max_length=64)
    due_at = models.DateTimeField()  # the next one's time
    try_at = models.DateTimeField(db_index=True)  # the same, unless it has been tried
    attempts = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.at:%H:%M} {self.time_zone}"

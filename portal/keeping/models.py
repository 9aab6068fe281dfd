from django.db import models


class Stray(models.Model):
    """A stored file or folder that no row owns, or none yet."""

    name = models.CharField(max_length=200)
    due = models.DateTimeField(null=True)  # until which it can be claimed; null once it can't
    error = models.TextField(default="")  # why it could not be removed, in words that owners may read
    failed_at = models.DateTimeField(null=True)  # when that last happened

    def __str__(self) -> str:
        return self.name

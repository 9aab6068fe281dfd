from django.db import models


class Stray(models.Model):
    """A stored file or folder that no row owns, or none yet."""

    name = models.CharField(max_length=200)
    due = models.DateTimeField(null=True)  # until which it can be claimed; null once it can't

    def __str__(self) -> str:
        return self.name

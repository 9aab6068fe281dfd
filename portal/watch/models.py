from datetime import timedelta
from pathlib import Path

from django.db import models
from django.utils import timezone

from portal.scenes.models import Purpose, Scene, Video
from portal.scenes.originals import decode_path
from portal.teams.models import Role
from xvad_engine.errors import printable

UNSEEN_AFTER = timedelta(minutes=3)


class Folder(models.Model):
    """Only the command line makes these, as they reach into the server's own disks."""

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="folders")
    path = models.TextField()  # as `encode_path` gives it
    match = models.CharField(max_length=255, default="*")
    purpose = models.CharField(max_length=5, choices=Purpose)
    fps = models.FloatField(null=True)
    in_place = models.BooleanField()
    settle_seconds = models.FloatField()  # for which a file must stay as it is
    looked_at = models.DateTimeField(default=timezone.now)  # when a worker last read all of it, roughly
    error = models.TextField(default="")  # from the last that couldn't; any member may read it
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["scene", "path", "match"], name="one_watch_per_folder")
        ]

    def __str__(self) -> str:
        """This is its path on the server, so pages and the API must use `path_for`."""
        return printable(str(self.root if self.match == "*" else self.root / self.match))

    def path_for(self, role: Role) -> str | None:
        """Return its path on the server if somebody with this role may see it, as only owners may."""
        return str(self) if role.includes(Role.OWNER) else None

    @property
    def root(self) -> Path:
        return decode_path(self.path)

    @property
    def problem(self) -> str:
        """Not every worker need see it, so it is one only when none has for a while."""
        if timezone.now() - self.looked_at < UNSEEN_AFTER:
            return ""
        return (
            self.error
            or "No worker is looking at it. Check that one is running, and that the folder answers."
        )


class Stage(models.TextChoices):
    WAITING = "waiting"
    TAKEN = "taken"
    FAILED = "failed"


class Arrival(models.Model):
    """A file in a watched folder. It outlasts its folder and its video, so that no file is taken twice."""

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="arrivals")
    folder = models.ForeignKey(Folder, models.SET_NULL, null=True, related_name="arrivals")
    path = models.TextField()
    name = models.CharField(max_length=255)  # its path within the folder
    size = models.PositiveBigIntegerField()
    written_at = models.DateTimeField()
    starts_at = models.DateTimeField(null=True)  # as far as its name tells
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.WAITING)
    steady_since = models.DateTimeField()  # when it was first seen with this size and time
    due_at = models.DateTimeField(
        null=True
    )  # to take it, or to try again; a worker that is at it puts this off
    error = models.TextField(default="")
    attempts = models.PositiveSmallIntegerField(default=0)  # that failed through no fault of the file
    sha256 = models.CharField(max_length=64, default="")  # when it was last taken
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scene", "path"], name="one_arrival_per_file")]
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="arrivals_due"),
            models.Index(fields=["stage", "scene"], name="arrivals_by_stage"),
            models.Index(fields=["scene", "written_at"], name="arrivals_by_time"),
            models.Index(fields=["scene", "sha256"], name="arrivals_by_hash"),
        ]

    def __str__(self) -> str:
        return self.name

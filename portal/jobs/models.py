from datetime import timedelta

from django.db import models
from django.db.models.functions import Coalesce, Now

from portal.scenes.models import Purpose, Scene, Video
from portal.teams.models import User
from xvad_engine.weights import DETR, DINO, SEA_RAFT, YOLO_WORLD


class Kind(models.TextChoices):
    # Asked for by people
    FIT = "fit", "Fitting"
    SCORE = "score", "Scoring"
    TRIAL = "trial", "Trying a reference"
    STUDY = "study", "Running the paper's studies"
    DEMO = "demo", "Drawing the demo footage"
    # One for each video
    EXTRACT = "extract", "Measuring motion"
    SEARCH = "search", "Searching"
    COPY = "copy", "Making a copy for browsers"
    INDEX = "index", "Counting frames"
    LABEL = "label", "Labelling objects"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Fault(models.TextChoices):
    INPUT = "input"  # the footage is at fault; the same job would fail again
    CRASH = "crash"  # we are


class Lane(models.TextChoices):
    """A Celery queue with a process of its own, so that no lane waits behind another."""

    ANALYSIS = "analysis"
    COPIES = "copies"
    GPU = "gpu"  # neural models; a worker with no GPU runs them on its CPU


PACE_KNOWN_AFTER = timedelta(seconds=5)
ACTIVE = (State.QUEUED, State.RUNNING)
ASKED = (Kind.FIT, Kind.SCORE, Kind.TRIAL, Kind.STUDY, Kind.DEMO)


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=ACTIVE)

    def asked(self) -> "JobQuerySet":
        return self.filter(kind__in=ASKED)

    def timed(self) -> "JobQuerySet":
        """Adds `spent`, since each first started."""
        return self.annotate(spent=Now() - models.F("started_at"))

    def ready(self) -> "JobQuerySet":
        """Queued, with nothing left to wait for."""
        waiting = Job.needs.through.objects.filter(from_job=models.OuterRef("pk"), to_job__state__in=ACTIVE)
        return self.filter(~models.Exists(waiting), state=State.QUEUED)

    def in_turn(self) -> "JobQuerySet":
        """Footage to search that has a start, or is watched, goes after the rest, the newest first."""
        is_backlog = models.Q(kind__in=(Kind.SEARCH, Kind.EXTRACT), video__purpose=Purpose.TEST)
        start = models.Case(models.When(is_backlog, then=Coalesce("video__started_at", "video__written_at")))
        return self.order_by(start.desc(nulls_first=True), "nudged_at", "pk")


class Job(models.Model):
    """Only `portal.jobs.lifecycle` changes a job's state."""

    MEMBERSHIPS = "scene__team__memberships"

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="jobs")
    video = models.ForeignKey(Video, models.CASCADE, null=True, related_name="jobs")
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    lane = models.CharField(max_length=10, choices=Lane)
    model = models.CharField(max_length=80, blank=True)  # that its worker must have at hand
    params = models.JSONField(default=dict)
    key = models.CharField(max_length=64)  # of what was asked, so that asking twice gives one job
    needs = models.ManyToManyField("self", symmetrical=False, related_name="needed_by")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    share = models.FloatField(default=0)  # of the progress bar, that the jobs it now waits for will fill
    error = models.TextField(blank=True)
    fault = models.CharField(max_length=10, choices=Fault, blank=True)
    notes = models.JSONField(default=list)  # videos left out, and other things the user should know

    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_expires_at = models.DateTimeField(null=True)
    nudged_at = models.DateTimeField(db_default=Now())  # a job's times all come from the database's clock
    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["state", "lane"], name="jobs_by_state")]
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=models.Q(state__in=ACTIVE), name="one_active_job_per_key"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_scan(self) -> bool:
        return bool(self.params.get("scan"))

    @property
    def title(self) -> str:
        return "Scanning" if self.is_scan else self.get_kind_display()

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def shown_state(self) -> str:
        """A job that has handed its work to others is queued to us, but running to whoever asked."""
        return State.RUNNING if self.state == State.QUEUED and self.share else self.state

    @property
    def shown_progress(self) -> float:
        """Its own progress, and that of the jobs it waits for, weighted by the size of their videos."""
        if not (self.is_active and self.share):
            return self.progress
        return self.progress + self.share * _done(self._needed())

    @property
    def seconds_left(self) -> float | None:
        """At its pace so far. None while it has set none, as when it waits its turn or waits for a fit."""
        if not self.is_active:
            return None
        if self.share:  # it waits for others, whose pace counts
            working = self._needed()
            before, gained = self.progress, self.share * _done(working)
            if any(need.kind in ASKED for need in working):
                return None
        else:
            working, before, gained = list(Job.objects.timed().filter(pk=self.pk)), 0, self.progress
        spent = max((job.spent for job in working if job.spent), default=timedelta())  # type: ignore[attr-defined]
        if spent < PACE_KNOWN_AFTER or not gained or not any(job.state == State.RUNNING for job in working):
            return None
        return round(spent.total_seconds() * (1 - before - gained) / gained, 1)

    def _needed(self) -> list["Job"]:
        needs = Job.objects.timed().filter(needed_by=self).defer("params", "notes")
        return list(needs.annotate(weight=models.F("video__size")))


def _done(jobs: list[Job]) -> float:
    parts = [(job.weight or 1, job.shown_progress if job.is_active else 1) for job in jobs]  # type: ignore[attr-defined]
    return sum(weight * done for weight, done in parts) / sum(weight for weight, _ in parts) if parts else 1


class Tally(models.Model):
    kind = models.CharField(max_length=10, choices=Kind)
    outcome = models.CharField(max_length=20)
    bucket = models.PositiveSmallIntegerField()  # of their times
    count = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "outcome", "bucket"], name="one_tally")]

    def __str__(self) -> str:
        return f"{self.count} {self.kind} jobs {self.outcome}"


class Worker(models.Model):
    """One `xvad worker`, as it last reported."""

    id = models.UUIDField(primary_key=True)
    host = models.CharField(max_length=255)
    device = models.CharField(max_length=20)
    device_title = models.CharField(max_length=255)
    at_hand = models.JSONField()  # models, as `xvad_engine.inventory` names them
    seen_at = models.DateTimeField()

    class Meta:
        ordering = ["host", "device", "pk"]

    def __str__(self) -> str:
        return f"{self.host} ({self.device})"

    @property
    def has_gpu(self) -> bool:
        return self.device != "cpu"

    @property
    def inventory(self) -> list[tuple[str, str, bool]]:
        """Each model's title, name, and whether it is at hand."""
        names = {model.partition(":")[0] for model in self.at_hand}
        return [
            (model.title, model.model, model.model in names) for model in (DINO, SEA_RAFT, DETR, YOLO_WORLD)
        ]

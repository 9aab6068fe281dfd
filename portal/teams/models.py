import hashlib
import secrets

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from portal.text import NAME_LIMIT


class Role(models.TextChoices):
    """Each includes the ones before it."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    EDITOR = "editor"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)  # lower case
    name = models.CharField(max_length=NAME_LIMIT, blank=True)
    wants_email = models.BooleanField(default=True)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email


class Team(models.Model):
    MEMBERSHIPS = "memberships"  # on every team-owned model: the path that `portal.access` follows

    name = models.CharField(max_length=NAME_LIMIT)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="one_team_per_name")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    MEMBERSHIPS = "team__memberships"

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="one_role_per_team")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.team}"


class AuditKind(models.TextChoices):
    VIEW = "view", "Viewed"
    EXPORT = "export", "Exported"
    CHANGE = "change", "Changed a scene"
    ACCESS = "access", "Access"


class AuditEntry(models.Model):
    """Never changed or removed. `text` follows the user's name."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="audit")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # nobody: the server
    kind = models.CharField(max_length=10, choices=AuditKind)
    scene = models.CharField(max_length=NAME_LIMIT, blank=True)  # its name at the time
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.user or 'The server'} {self.text}"


class Secret(models.Model):
    """Shown once; only its hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

    def issue(self, prefix: str = "") -> str:
        secret = prefix + secrets.token_hex(24)
        self.digest = self.digest_of(secret)
        self.save()
        return secret


class Invitation(Secret):
    """A link that admits one person. Nobody invites the first account, which may also name its team."""

    MEMBERSHIPS = "team__memberships"

    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()
    used_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Invitation as {self.role}"


class Token(Secret):
    """Acts as its user, over the API."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=NAME_LIMIT)
    expires_at = models.DateTimeField(null=True)
    reset_at = models.DateTimeField(null=True)  # when a password reset ended it

    def __str__(self) -> str:
        return self.name

    @classmethod
    def live(cls) -> models.QuerySet["Token"]:
        return cls.objects.filter(reset_at=None).exclude(expires_at__lte=timezone.now())

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class EmailKind(models.TextChoices):
    RESET = "reset", "Your password reset link"
    NOTIFICATION = "notification", "A notification"
    SUMMARY = "summary", "Your morning summary"


class EmailProblem(models.Model):
    """Why the latest email of one kind to one user failed. The next that is sent removes it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="email_problems")
    kind = models.CharField(max_length=20, choices=EmailKind)
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="+")  # whose summary it was
    reason = models.TextField()  # follows the kind's label
    retry_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        subject = self.get_kind_display() + (f" of {self.team}" if self.team else "")
        will_retry = self.retry_at is not None and self.retry_at > timezone.now()
        advice = "It will be tried again" if will_retry else "If this goes on, tell the administrator"
        return f"{subject} {self.reason}. {advice}."

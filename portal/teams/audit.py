"""Writing a team's audit log."""

from typing import TYPE_CHECKING

from django.core.cache import cache

from portal.teams.models import AuditEntry, AuditKind, User
from portal.turns import writing

if TYPE_CHECKING:
    from portal.scenes.models import Scene, Video

VISIT_SECONDS = 900  # within which seeing the same thing again is no news


def note(team_id: int, user: User | None, kind: AuditKind, text: str, scene: str = "") -> None:
    with writing():
        AuditEntry.objects.create(team_id=team_id, user=user, kind=kind, text=text, scene=scene)


def access(team_id: int, user: User | None, text: str) -> None:
    note(team_id, user, AuditKind.ACCESS, text)


def account(user: User, text: str) -> None:
    """In each of the user's teams."""
    for team_id in user.memberships.values_list("team", flat=True):
        access(team_id, user, text)


def viewed(user: User, video: "Video", text: str, what: str) -> None:
    """`what` tells it from the video's other sights. One that can't be noted isn't shown."""
    if cache.add(key := f"viewed:{user.pk}:{video.folder}:{what}", True, VISIT_SECONDS):
        try:
            note(video.scene.team_id, user, AuditKind.VIEW, text, video.scene.name)
        except Exception:
            cache.delete(key)
            raise


def exported(user: User, scene: "Scene", what: str) -> None:
    note(scene.team_id, user, AuditKind.EXPORT, f"exported {what}", scene.name)

"""Links that admit one person, once."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from portal.teams import audit
from portal.teams.members import create_team, set_role
from portal.teams.models import Invitation, Role, Team, User

LIFETIME = timedelta(days=7)


def invite(team: Team | None, role: Role, invited_by: User | None) -> str:
    """The link's path."""
    invitation = Invitation(team=team, role=role, invited_by=invited_by, expires_at=timezone.now() + LIFETIME)
    if team and invited_by:
        audit.access(team.pk, invited_by, f"invited someone as {role}")
    return reverse("join", args=[invitation.issue()])


def unused() -> QuerySet[Invitation]:
    return Invitation.objects.filter(used_by=None)


def open_for(team: Team) -> QuerySet[Invitation]:
    live = unused().filter(team=team, expires_at__gt=timezone.now())
    return live.select_related("invited_by").order_by("pk")


def revoke(invitation: Invitation, by: User) -> None:
    assert invitation.team_id
    audit.access(invitation.team_id, by, f"revoked an invitation as {invitation.role}")
    invitation.delete()


@transaction.atomic
def invite_first_account() -> str | None:
    """While there are no accounts: a fresh link, which replaces any earlier one."""
    unused().filter(invited_by=None).delete()
    return None if User.objects.exists() else invite(Team.objects.first(), Role.OWNER, None)


def find(secret: str) -> Invitation | None:
    invitation = unused().filter(digest=Invitation.digest_of(secret), expires_at__gt=timezone.now()).first()
    if invitation and invitation.invited_by is None and User.objects.exists():
        return None
    return invitation


def was_used_by(secret: str, user: User) -> bool:
    return Invitation.objects.filter(digest=Invitation.digest_of(secret), used_by=user).exists()


def gives_nothing(invitation: Invitation, user: User) -> bool:
    """Return whether the user already has the invitation's role in its team, or a higher one."""
    current = user.memberships.filter(team=invitation.team_id).first()
    return current is not None and Role(current.role).includes(Role(invitation.role))


@transaction.atomic
def accept(invitation: Invitation, user: User, team_name: str = "") -> Team | None:
    """Admit a user, who is saved if new. Return the team, or None if the link has just ended."""
    if not unused().select_for_update().filter(pk=invitation.pk).first():
        return None
    if user.pk is None:
        user.save()
    if gives_nothing(invitation, user):
        return invitation.team
    invitation.used_by = user
    invitation.save(update_fields=["used_by"])
    if invitation.team is None:
        return create_team(team_name, user)
    set_role(invitation.team, user, Role(invitation.role), invitation.invited_by)
    return invitation.team

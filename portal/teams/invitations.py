"""Links that admit one person, once."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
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


def open_for(team: Team) -> QuerySet[Invitation]:
    return team.invitations.filter(expires_at__gt=timezone.now()).select_related("invited_by").order_by("pk")


def revoke(invitation: Invitation, by: User) -> None:
    assert invitation.team_id
    audit.access(invitation.team_id, by, f"revoked an invitation as {invitation.role}")
    invitation.delete()


@transaction.atomic
def invite_first_account() -> str | None:
    """While there are no accounts: a fresh link, which replaces any earlier one."""
    Invitation.objects.filter(invited_by=None).delete()
    return None if User.objects.exists() else invite(Team.objects.first(), Role.OWNER, None)


def find(secret: str) -> Invitation | None:
    invitation = Invitation.objects.filter(
        digest=Invitation.digest_of(secret), expires_at__gt=timezone.now()
    ).first()
    if invitation and invitation.invited_by is None and User.objects.exists():
        return None
    return invitation


@transaction.atomic
def accept(invitation: Invitation, user: User, team_name: str = "") -> Team:
    """Saves `user`, if new."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Http404  # someone else used it just now
    user.save()
    if invitation.team is None:
        return create_team(team_name, user)
    current = invitation.team.memberships.filter(user=user).first()
    if current is None or not Role(current.role).includes(Role(invitation.role)):
        set_role(invitation.team, user, Role(invitation.role), invitation.invited_by)
    return invitation.team

"""Who is in a team. A team always keeps an owner."""

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from portal.teams import audit
from portal.teams.models import Membership, Role, Team, User
from portal.text import clean_name
from xvad_engine.errors import InputError

JUDGING = Membership.objects.exclude(role=Role.VIEWER)

# Sent with `team` and `user`, in the transaction in which a user gains or loses the right to judge alarms.
judging_changed = Signal()


def judges(team_ids: set[int]) -> QuerySet[User]:
    """Return the people who can be assigned an alarm of these teams."""
    members = JUDGING.filter(team__in=team_ids).values("user")
    return User.objects.filter(pk__in=members).order_by("name", "email")


def name_team(team: Team, name: str) -> Team:
    team.name = clean_name("The team's name", name)
    try:
        with transaction.atomic():
            team.save()
    except IntegrityError:
        raise InputError(team.name, "there is already a team of that name", "Choose another") from None
    return team


@transaction.atomic
def rename_team(team: Team, name: str, by: User) -> None:
    audit.access(team.pk, by, f"renamed the team {name_team(team, name)}")


@transaction.atomic
def create_team(name: str, owner: User) -> Team:
    team = name_team(Team(), name)
    set_role(team, owner, Role.OWNER, owner)
    return team


def start_another_team(name: str, owner: User) -> Team:
    # A team of one's own would let any guest store footage and use the workers.
    if not owner.memberships.filter(role=Role.OWNER).exists():
        raise PermissionDenied("Only a team's owner can start another team.")
    return create_team(name, owner)


@transaction.atomic
def set_role(team: Team, user: User, role: Role | None, by: User | None) -> None:
    """None removes the member."""
    Team.objects.select_for_update(no_key=True).get(pk=team.pk)
    if role != Role.OWNER:
        owners = list(team.memberships.filter(role=Role.OWNER).values_list("user", flat=True))
        if owners == [user.pk]:
            raise InputError(user, f"this is the only owner of {team}", "Make someone else an owner first")
        # Or a departing owner could come back through a link of their own.
        team.invitations.filter(invited_by=user).delete()
    judging = JUDGING.filter(team=team, user=user)
    could_judge = judging.exists()
    if role is None:
        team.memberships.filter(user=user).delete()
    else:
        Membership.objects.update_or_create(team=team, user=user, defaults={"role": role})
    if judging.exists() != could_judge:
        judging_changed.send(Team, team=team, user=user)
    audit.access(team.pk, by, f"gave {user.email} the {role} role" if role else f"removed {user.email}")

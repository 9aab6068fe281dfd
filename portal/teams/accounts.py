"""Accounts made by an administrator, and API tokens."""

from datetime import timedelta

from allauth.mfa.models import Authenticator
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import EmailField
from django.template.defaultfilters import pluralize
from django.utils import timezone

from portal.teams import audit
from portal.teams.members import name_team, set_role
from portal.teams.models import Role, Team, Token, User
from portal.text import clean_name
from xvad_engine.errors import InputError


@transaction.atomic
def add_user(email: str, password: str, team_name: str, role: Role) -> tuple[User, bool]:
    """The account and whether it is new. An existing one takes this password, which is how one is reset."""
    try:
        email = EmailField(max_length=254).clean(email).lower()
    except ValidationError:
        raise InputError(email, "this is not an email address", "Give one such as name@example.org") from None
    try:
        validate_password(password)
    except ValidationError as error:
        raise InputError(email, " ".join(error.messages).rstrip("."), "Choose another password") from None

    user, created = User.objects.get_or_create(email=email)
    if created or not user.check_password(password):  # setting it again would end the user's sessions
        user.set_password(password)
        user.save()
        audit.account(user, "had their password set by an administrator")
        end_tokens(user)
    team_name = clean_name("The team's name", team_name)
    team = Team.objects.filter(name__iexact=team_name).first()
    if team is None:
        # `xvad serve --demo` makes a team before there is anyone to join it.
        unclaimed = Team.objects.first() if created and User.objects.count() == 1 else None
        team = name_team(unclaimed or Team(), team_name)
    set_role(team, user, role, None)
    return user, created


def end_two_factor(user: User) -> None:
    if Authenticator.objects.filter(user=user).delete()[0]:
        audit.account(user, "had two-factor sign-in turned off by an administrator")


@transaction.atomic
def issue_token(user: User, name: str, days: int | None = None) -> str:
    """Return a new token's secret. Without `days`, it never expires."""
    expires_at = timezone.now() + timedelta(days=days) if days else None
    token = Token(user=user, name=clean_name("The token's name", name), expires_at=expires_at)
    audit.account(user, f"created the API token “{token}”")
    return token.issue("xvad_")


@transaction.atomic
def revoke_token(token: Token) -> None:
    audit.account(token.user, f"revoked the API token “{token}”")
    token.delete()


@transaction.atomic
def end_tokens(user: User) -> int:
    """End a user's tokens after a password reset, and return how many. Their rows stay, to say why."""
    count = Token.live().filter(user=user).update(reset_at=timezone.now())
    if count:
        audit.account(user, f"had {count_tokens(count)} ended by a password reset")
    return count


def count_tokens(count: int) -> str:
    return f"{count} API token{pluralize(count)}"


def user_of_token(secret: str) -> User | None:
    tokens = Token.live().filter(digest=Token.digest_of(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    return token.user if token else None

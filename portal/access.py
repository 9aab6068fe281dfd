"""The one door to a team's objects. Pages, the API and media all come through it."""

from collections.abc import Collection
from typing import Any, TypeVar, cast

from django.core.exceptions import PermissionDenied
from django.db.models import F, Model, QuerySet
from django.http import Http404, HttpRequest
from django_htmx.middleware import HtmxDetails

from portal.teams.models import Role, User

BINNABLE = "video", "scene"

M = TypeVar("M", bound=Model)


class Request(HttpRequest):
    """A signed-in request, for type checking."""

    user: User
    htmx: HtmxDetails


def visible(user: User, objects: QuerySet[M]) -> QuerySet[M]:
    """Those of `objects` in the user's teams, each with the user's role as `my_role`."""
    path = objects.model.MEMBERSHIPS  # type: ignore[attr-defined]
    steps = path.split("__")
    kept = {"__".join([*steps[:n], "binned_at"]): None for n, step in enumerate(steps, 1) if step in BINNABLE}
    own = objects.filter(**{f"{path}__user": user}, **kept)
    return cast("QuerySet[M]", own.annotate(my_role=F(f"{path}__role")))


def fetch(user: User, objects: QuerySet[M], needed: Role = Role.VIEWER, **lookup: Any) -> M:
    """The object; 404 for a stranger, as if it didn't exist, and 403 for too low a role."""
    found = visible(user, objects).filter(**lookup).first()
    if found is None:
        raise Http404
    return _allowed(found, needed)


def fetch_all(user: User, objects: QuerySet[M], needed: Role, ids: Collection[int]) -> list[M]:
    """As `fetch`, and all or none."""
    found = [_allowed(each, needed) for each in visible(user, objects).filter(pk__in=ids)]
    if len(found) < len(set(ids)):
        raise Http404
    return found


def _allowed(found: M, needed: Role) -> M:
    if not role_on(found).includes(needed):
        raise PermissionDenied(f"This needs the {needed} role, and yours is {role_on(found)}.")
    return found


def role_on(fetched: Model) -> Role:
    return Role(fetched.my_role)  # type: ignore[attr-defined]

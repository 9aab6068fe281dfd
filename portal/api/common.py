"""What every part of the API shares: the token, paging and the shape of errors."""

from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination
from ninja.security import HttpBearer

from portal.api.schemas import Problem
from portal.teams.accounts import user_of_token
from portal.teams.models import User

PROBLEMS = {frozenset({400, 401, 403, 404, 422}): Problem}


class Call(HttpRequest):
    """An authenticated request, for type checking."""

    auth: User


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return user_of_token(token)


class Paging(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=10_000)
        offset: int = Field(0, ge=0, le=10**12)

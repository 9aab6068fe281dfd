"""What every part of the API shares: the token, paging and the shape of errors."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination
from ninja.security import HttpBearer

from portal.access import Request
from portal.api.schemas import Problem
from portal.teams.accounts import user_of_token
from portal.teams.models import User

PROBLEMS = {frozenset({400, 401, 403, 404, 422}): Problem}
BINARY = "application/octet-stream"


def gives_file(*types: str) -> dict[str, Any]:
    """Options for a call that answers with one of these."""
    content: dict[str, Any] = {kind: {} for kind in types}
    extra = {"responses": {200: {"description": "OK", "content": content}}}
    return {"response": {200: None, 409: Problem, **PROBLEMS}, "openapi_extra": extra}


class Call(Request):
    """An authenticated request, for type checking."""

    auth: User


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := user_of_token(token):
            request.user = user  # for the pages' views that calls share
        return user


class Paging(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=10_000)
        offset: int = Field(0, ge=0, le=10**12)

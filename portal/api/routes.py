"""The API as a whole, and its errors: always `{"detail": "one sentence or two"}`."""

from typing import Any

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, ValidationError

from portal.api import (
    alarms,
    clock,
    files,
    hooks,
    jobs,
    keeping,
    measuring,
    morning,
    notes,
    objects,
    scenes,
    teaching,
    teams,
    uploads,
)
from portal.api.common import TokenAuth
from xvad_engine.errors import InputError


class Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> Any:
        """With each tuple as an array of a fixed length, since many tools misread `prefixItems`."""
        _plain_arrays(schema := super().get_openapi_schema(**options))
        return schema


def _plain_arrays(part: object) -> None:
    if isinstance(part, dict) and "prefixItems" in part:
        kinds = list({repr(kind): kind for kind in part.pop("prefixItems")}.values())
        part["items"] = {"anyOf": kinds} if kinds[1:] else kinds[0]
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        _plain_arrays(inner)


api = Api(
    title="X-VAD",
    version="1",
    description="Make a token on your account page, or with `xvad adduser --token`, and press Authorize.",
    urls_namespace="api",
    auth=TokenAuth(),
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
for module in (
    scenes,
    uploads,
    clock,
    morning,
    jobs,
    alarms,
    notes,
    objects,
    teaching,
    measuring,
    files,
    keeping,
    teams,
    hooks,
):
    api.add_router("", module.router)


def _problem(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _problem(404, "There is no such thing, or it belongs to another team.")
    return page_not_found(request, exception)


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: Exception) -> HttpResponse:
    endings = "A token ends when it expires, when it is revoked, and when its user's password is reset."
    response = _problem(401, f"Send a valid token, as `Authorization: Bearer TOKEN`. {endings}")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return _problem(422, " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors))


api.exception_handler(Http404)(not_found)
api.exception_handler(PermissionDenied)(lambda request, error: _problem(403, str(error)))
api.exception_handler(InputError)(lambda request, error: _problem(400, str(error)))
api.exception_handler(BadRequest)(lambda request, error: _problem(400, f"{error}."))

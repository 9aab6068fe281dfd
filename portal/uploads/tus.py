"""The tus protocol with its creation, expiration and termination extensions, for pages and the API."""

import base64
from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.urls import reverse
from django.utils.http import http_date

from portal.access import fetch
from portal.feedback import cleaned, refusal
from portal.scenes.models import Purpose, Scene
from portal.teams.models import Role, Team, User
from portal.uploads import receiving
from portal.uploads.models import Stage, Upload
from xvad_engine.errors import InputError, printable
from xvad_engine.limits import FILE_SIZE

VERSION = "1.0.0"


class Metadata(forms.Form):
    filename = forms.CharField(max_length=255)
    purpose = forms.ChoiceField(choices=Purpose.choices)
    fps = forms.FloatField(required=False)
    fingerprint = forms.CharField(max_length=500, required=False)


class Rate(forms.Form):
    fps = forms.FloatField()


def create(request: HttpRequest, user: User, team: Team, scene: Scene | None, route: str) -> HttpResponse:
    """`route` names the address of an upload."""

    def post() -> HttpResponse:
        header = request.headers.get("Upload-Metadata", "")
        upload = Upload(user=user, team=team, scene=scene, metadata=header)
        receiving.sweep()
        begin(upload, _decoded(header), _number(request, "Upload-Length"))
        # A path alone is right behind any proxy.
        return HttpResponse(
            status=201, headers={"Location": reverse(route, args=[upload.pk]), **_standing(upload)}
        )

    return _answer(request, {"POST": post})


def begin(upload: Upload, metadata: dict[str, Any], length: int) -> None:
    """Fill in a new upload from what its client says of the file, and save it."""
    given = cleaned(Metadata(metadata))
    upload.name = printable(given["filename"])
    upload.purpose = given["purpose"]
    upload.fps = given["fps"]
    upload.fingerprint = given["fingerprint"]
    upload.length = length
    receiving.begin(upload)


def serve(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    """GET and POST are ours: what became of the upload, and the rate that it waits for."""
    upload = fetch(user, Upload.objects.filter(user=user), Role.EDITOR, pk=pk)

    def head() -> HttpResponse:
        receiving.finish(upload)
        about = {"Upload-Length": str(upload.length), "Upload-Metadata": upload.metadata}
        return HttpResponse(headers=_standing(upload) | about)

    def patch() -> HttpResponse:
        offset = _number(request, "Upload-Offset")
        if request.content_type != "application/offset+octet-stream":
            return _problem(415, "Send the bytes as application/offset+octet-stream.")
        try:
            receiving.append(upload, offset, _body(request, upload.length - offset))
        except receiving.TooLongError:
            return _problem(
                400, f"{upload.name}: this is more than the {upload.length} bytes that were announced."
            )
        except (receiving.OvertakenError, UnreadablePostError):
            return _problem(409, f"{upload.name}: ask how much has arrived, and go on from there.")
        receiving.finish(upload)
        if upload.stage in (Stage.REFUSED, Stage.NEEDS_RATE):
            return _problem(400, upload.detail)
        return HttpResponse(status=204, headers=_standing(upload))

    def delete() -> HttpResponse:
        receiving.discard(upload)
        return HttpResponse(status=204)

    def outcome(fps: float | None = None) -> HttpResponse:
        receiving.finish(upload, fps)
        return JsonResponse(describe(upload))

    ours = {"GET": outcome, "POST": lambda: outcome(cleaned(Rate(request.POST))["fps"])}
    return _answer(request, {"HEAD": head, "PATCH": patch, "DELETE": delete}, ours)


def describe(upload: Upload) -> dict[str, Any]:
    fields = "id", "name", "length", "offset", "stage", "detail", "videos"
    return {field: getattr(upload, field) for field in fields} | {"scene": upload.scene_id}


Handlers = dict[str, Callable[[], HttpResponse]]


def _answer(request: HttpRequest, handlers: Handlers, ours: Handlers | None = None) -> HttpResponse:
    method, ours = request.method or "", ours or {}
    if method == "POST":  # the only one that stands for another, as a safe one has had no check for forgery
        method = request.headers.get("X-HTTP-Method-Override", method).upper()
    try:
        if method == "OPTIONS":
            most, extensions = str(int(FILE_SIZE.most)), "creation,expiration,termination"
            response = HttpResponse(status=204, headers={"Tus-Max-Size": most, "Tus-Extension": extensions})
        elif method in ours:
            response = ours[method]()
        elif method not in handlers:
            response = HttpResponse(status=405, headers={"Allow": ", ".join([*handlers, *ours, "OPTIONS"])})
        elif request.headers.get("Tus-Resumable") != VERSION:
            response = _problem(412, f"Send `Tus-Resumable: {VERSION}`.")
        else:
            response = handlers[method]()
    except (InputError, OSError) as error:
        if (refused := refusal(error)) is None:
            raise
        response = refused
    for name, value in {
        "Tus-Resumable": VERSION,
        "Tus-Version": VERSION,
        "Cache-Control": "no-store",
    }.items():
        response[name] = value
    return response


def _body(request: HttpRequest, room: int) -> Callable[[int], bytes]:
    """Return the function that reads the request's body, unless its stated length is more than `room`."""
    if not request.headers.get("Content-Length"):
        # Django takes a chunked body for an empty one. The server's own stream ends where the body does.
        return request.META["wsgi.input"].read
    if _number(request, "Content-Length") > room:
        raise receiving.TooLongError
    return request.read


def _problem(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


def _standing(upload: Upload) -> dict[str, str]:
    return {"Upload-Offset": str(upload.offset), "Upload-Expires": http_date(upload.expires_at.timestamp())}


def _number(request: HttpRequest, header: str) -> int:
    text = request.headers.get(header, "")
    if not (text.isascii() and text.isdecimal() and len(text) < 19):
        raise InputError(header, "it is missing, or no whole number", "Give a number of bytes")
    return int(text)


def _decoded(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition(" ") for pair in header.split(","))
    try:
        return {key: base64.b64decode(value, validate=True).decode() for key, _, value in pairs}
    except ValueError:
        raise InputError(
            "Upload-Metadata", "it can't be read", "Give each value as UTF-8, in base64"
        ) from None

"""Telling the user why something wasn't done: on the next page, or to the script that asked."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import msgspec
from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from xvad_engine.errors import InputError
from xvad_engine.limits import TooLargeError


@contextmanager
def reporting(request: HttpRequest, success: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)  # an empty message is dropped


def for_scripts(view: Callable[..., dict[str, Any] | None]) -> Callable[..., HttpResponse]:
    """A POST that is answered in JSON, with `detail` and status 400 for bad input."""

    @require_POST
    @wraps(view)
    def answer(request: HttpRequest, **arguments: object) -> HttpResponse:
        try:
            return JsonResponse(view(request, **arguments) or {})
        except InputError as error:
            return JsonResponse({"detail": str(error)}, status=400)

    return answer


def refusal(error: Exception) -> HttpResponse | None:
    """For bad input, or a full disk."""
    if isinstance(error, InputError):
        return JsonResponse({"detail": str(error)}, status=413 if isinstance(error, TooLargeError) else 400)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        detail = "The server's disk is too full for this file. Make room there, and try again."
        return JsonResponse({"detail": detail}, status=507)
    return None


def cleaned(form: Form) -> dict[str, Any]:
    for name, errors in form.errors.items():
        raise InputError(form[name].label, str(errors[0]).rstrip("."), "Correct it, and try again")
    return form.cleaned_data


def parsed(label: str, text: str | bytes, kind: Any) -> Any:
    """JSON that a page's script sent."""
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError):
        raise InputError(label, "it was not understood", "Reload the page, and try again") from None

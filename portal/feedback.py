"""Telling the user, on the next page, why something wasn't done."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from xvad_engine.errors import InputError


@contextmanager
def reporting(request: HttpRequest, success: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)  # an empty message is dropped

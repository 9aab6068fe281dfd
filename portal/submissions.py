"""Forms as people really send them: twice, after signing out, or when their subject has gone."""

import hashlib
import threading
from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import urlsplit, urlunsplit
from weakref import WeakValueDictionary

from django.conf import settings
from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import is_valid_path
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

REPEAT_SECONDS = 10  # after an answer, within which the same form again is a second press
GONE = "That is no longer there, so nothing was changed. Somebody may have dealt with it already."


def is_form(request: HttpRequest) -> bool:
    """Return whether the browser itself sent this request from a form, and will show the answer as a page."""
    by_script = request.path.startswith("/api/") or {"Hx-Request", "X-Csrftoken"} & set(request.headers)
    return request.method == "POST" and not by_script and "csrfmiddlewaretoken" in request.POST


def page_of(request: HttpRequest, instead: str = "") -> str:
    """Return the path of the page that a form was on, or of `instead`. Another site's address gives "/"."""
    address = instead or request.headers.get("Referer", "")
    hosts = {request.get_host(), urlsplit(settings.PUBLIC_URL).netloc}
    if not url_has_allowed_host_and_scheme(address, hosts):
        return "/"
    parts = urlsplit(address)
    return urlunsplit(("", "", "/" + parts.path.lstrip("/\\"), parts.query, ""))


class RepeatedSubmissions:
    """Answers a second press of a form's button as the first was answered, and does its work only once.

    A browser drops the first answer when the button is pressed again, so the cookies are sent again too.
    Only a browser's latest form is remembered, and browsers are told apart by their CSRF cookies.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
        if not (browser and is_form(request)):
            return self.get_response(request)
        fingerprint = _fingerprint(request)
        with self._lock_for(fingerprint):
            latest, answer = cache.get(_cache_key(browser), (None, None))
            if latest == fingerprint:
                return answer
            cache.delete(_cache_key(browser))
            response = self.get_response(request)
            if isinstance(response, HttpResponseRedirect):
                _remember(browser, fingerprint, response)
            return response

    def _lock_for(self, fingerprint: str) -> threading.Lock:
        with self._guard:
            return self._locks.setdefault(fingerprint, threading.Lock())


def _fingerprint(request: HttpRequest) -> str:
    """The CSRF field differs each time that a page is served, so a reloaded form has another fingerprint."""
    files = [(name, [(file.name, file.size) for file in own]) for name, own in request.FILES.lists()]
    return _digest(repr((request.get_full_path(), list(request.POST.lists()), files)))


def _remember(browser: str, fingerprint: str, response: HttpResponseRedirect) -> None:
    """Signing in replaces the CSRF cookie, and the second press may bring the old one or the new."""
    replaced = response.cookies.get(settings.CSRF_COOKIE_NAME)
    for cookie in {browser, replaced.value if replaced else browser}:
        cache.set(_cache_key(cookie), (fingerprint, response), REPEAT_SECONDS)


def _cache_key(browser: str) -> str:
    return f"submitted:{_digest(browser)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class NoDeadEnds(MiddlewareMixin):
    """Leads back to a page from a form whose subject has gone, and from an address that only takes forms.

    A form whose own page goes with its subject names another page in a hidden field called `back`.
    """

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code == 404 and is_form(request):
            messages.warning(request, GONE)
            return redirect(page_of(request, request.POST.get("back", "")))
        wants_page = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
        if response.status_code == 405 and wants_page and not request.path.startswith("/api/"):
            parents = map(str, PurePosixPath(request.path).parents)
            return redirect(next(filter(is_valid_path, parents)))
        return response

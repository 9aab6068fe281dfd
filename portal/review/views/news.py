"""Notifications, and the pulse by which open pages learn that something has changed."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch, visible
from portal.feedback import cleaned, reporting
from portal.review.filters import id_field
from portal.review.notifications import addressed_to, unread
from portal.scenes.models import Scene


class Shown(forms.Form):
    latest = id_field()


@require_safe
@never_cache
def pulse(request: Request) -> HttpResponse:
    """`revision` is of the scene that is named, or of them all."""
    scenes, named = visible(request.user, Scene.objects.all()), request.GET.get("scene", "")
    if named.isdecimal() and len(named) < 16:
        scenes = scenes.filter(pk=int(named))
    return JsonResponse(
        {"unread": unread(request.user).count(), **scenes.aggregate(revision=Sum("revision", default=0))}
    )


@require_safe
def notifications(request: Request) -> HttpResponse:
    listed = addressed_to(request.user).select_related("actor", "comment", "scene")
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    return render(request, "review/notifications.html", {"page": page, "latest": listed.first()})


@require_safe
def open_notification(request: Request, pk: int) -> HttpResponse:
    note = fetch(request.user, request.user.notifications.all(), pk=pk)
    request.user.notifications.filter(pk=pk).update(is_read=True)
    return redirect(note.path + (f"#comment-{note.comment_id}" if note.comment_id else ""))


@require_POST
def read_all(request: Request) -> HttpResponse:
    """Mark as read all that the page could have shown, and none that has arrived since."""
    with reporting(request):
        latest = cleaned(Shown(request.POST))["latest"]
        request.user.notifications.filter(pk__lte=latest or 0).update(is_read=True)
    return redirect("notifications")

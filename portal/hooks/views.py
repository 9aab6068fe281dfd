from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from portal.access import Request, fetch
from portal.feedback import reporting
from portal.hooks import manage
from portal.hooks.models import Delivery, Event, Webhook
from portal.shown_once import redirect_with_secret, render_with_secret
from portal.teams.models import Role, Team


@require_safe
def webhooks(request: Request, pk: int) -> HttpResponse:
    return _page(request, fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk))


def _page(request: Request, team: Team) -> HttpResponse:
    """Render the list, and the form with whatever was just refused still in it."""
    context = {
        "team": team,
        "events": Event.choices,
        "typed": request.POST.get("url", ""),
        "ticked": request.POST.getlist("events") if request.method == "POST" else Event.values,
    }
    return render_with_secret(request, "hooks/webhooks.html", context)


@require_POST
def add(request: Request, pk: int) -> HttpResponse:
    team = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk)
    with reporting(request):
        _, secret = manage.add(
            team, request.user, request.POST.get("url", ""), request.POST.getlist("events")
        )
        return redirect_with_secret(request, reverse("webhooks", args=[pk]), secret)
    return _page(request, team)


@require_safe
def deliveries(request: Request, pk: int) -> HttpResponse:
    webhook = fetch(request.user, Webhook.objects.all(), Role.OWNER, pk=pk)
    page = Paginator(webhook.deliveries.all(), 50).get_page(request.GET.get("page"))
    team = fetch(request.user, Team.objects.all(), pk=webhook.team_id)
    return render(request, "hooks/deliveries.html", {"team": team, "webhook": webhook, "page": page})


@require_POST
def test(request: Request, pk: int) -> HttpResponse:
    manage.test(fetch(request.user, Webhook.objects.all(), Role.OWNER, pk=pk))
    return redirect("webhook", pk)


@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    manage.resume(webhook := fetch(request.user, Webhook.objects.all(), Role.OWNER, pk=pk), request.user)
    return redirect("webhooks", webhook.team_id)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    webhook = fetch(request.user, Webhook.objects.all(), Role.OWNER, pk=pk)
    with reporting(request, "The webhook is deleted."):
        manage.delete(webhook, request.user)
    return redirect("webhooks", webhook.team_id)


@require_POST
def resend(request: Request, pk: int) -> HttpResponse:
    delivery = fetch(request.user, Delivery.objects.all(), Role.OWNER, pk=pk)
    manage.resend(delivery)
    return redirect("webhook", delivery.webhook_id)

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from portal.access import Request
from portal.feedback import reporting
from portal.teams import accounts
from portal.teams.models import Role
from portal.text import clean_name


def account(request: Request) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    with reporting(request, "Saved."):
        request.user.name = clean_name("Your name", request.POST.get("name", ""))
        if settings.SENDS_EMAIL:
            request.user.wants_email = "wants_email" in request.POST
        request.user.save(update_fields=["name", "wants_email"])
    return redirect("account")


def _page(request: Request, secret: str = "") -> HttpResponse:
    memberships = list(request.user.memberships.select_related("team"))
    context = {
        "memberships": memberships,
        "owns_a_team": any(m.role == Role.OWNER for m in memberships),
        "tokens": request.user.tokens.order_by("-pk"),
        "secret": secret,
        "two_factor": is_mfa_enabled(request.user),
        "sends_email": settings.SENDS_EMAIL,
    }
    return render(request, "teams/account.html", context)


@require_POST
@never_cache
def create_token(request: Request) -> HttpResponse:
    with reporting(request):
        return _page(request, accounts.issue_token(request.user, request.POST.get("name", "")))
    return redirect("account")


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    with reporting(request, "The token no longer works."):
        accounts.revoke_token(get_object_or_404(request.user.tokens, pk=pk))
    return redirect("account")

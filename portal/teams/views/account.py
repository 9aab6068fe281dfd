from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from portal.access import Request
from portal.feedback import cleaned, reporting
from portal.shown_once import redirect_with_secret, render_with_secret
from portal.teams import accounts, emails
from portal.teams.forms import TokenForm
from portal.teams.models import EmailKind, Role
from portal.text import clean_name


def account(request: Request) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    with reporting(request, "Saved."):
        request.user.name = clean_name("Your name", request.POST.get("name", ""))
        if settings.SENDS_EMAIL:
            request.user.wants_email = "wants_email" in request.POST
        request.user.save(update_fields=["name", "wants_email"])
        if not request.user.wants_email:
            request.user.email_problems.filter(kind=EmailKind.NOTIFICATION).delete()
    return redirect("account")


def _page(request: Request) -> HttpResponse:
    memberships = list(request.user.memberships.select_related("team"))
    context = {
        "memberships": memberships,
        "owns_a_team": any(m.role == Role.OWNER for m in memberships),
        "tokens": request.user.tokens.order_by("-pk"),
        "email_problems": emails.problems_of(request.user),
        "two_factor": is_mfa_enabled(request.user),
        "sends_email": settings.SENDS_EMAIL,
    }
    return render_with_secret(request, "teams/account.html", context)


@require_POST
def create_token(request: Request) -> HttpResponse:
    with reporting(request):
        days = cleaned(TokenForm(request.POST))["days"]
        secret = accounts.issue_token(request.user, request.POST.get("name", ""), days)
        return redirect_with_secret(request, reverse("account"), secret)
    return redirect("account")


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    with reporting(request, "The token no longer works."):
        accounts.revoke_token(get_object_or_404(request.user.tokens, pk=pk))
    return redirect("account")

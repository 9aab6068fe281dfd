from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from portal.access import Request, fetch
from portal.media import download
from portal.review.exports import as_csv
from portal.review.filters import id_field
from portal.teams import audit
from portal.teams.models import AuditEntry, AuditKind, Role, Team

PER_PAGE = 100
COLUMNS = "time", "user", "kind", "scene", "text"


class Search(forms.Form):
    kind = forms.ChoiceField(required=False, choices=AuditKind.choices)
    words = forms.CharField(required=False)
    before = id_field()


def entries(
    team: Team, kind: str | None = None, words: str = "", before: int | None = None
) -> QuerySet[AuditEntry]:
    found = team.audit.select_related("user").filter(
        Q(kind=kind) if kind else Q(), Q(pk__lt=before) if before else Q()
    )
    places = ("text", "scene", "user__email", "user__name")
    return (
        found.filter(Q(*((f"{place}__icontains", words) for place in places), _connector=Q.OR))
        if words
        else found
    )


def _asked(request: Request, pk: int) -> tuple[Team, QuerySet[AuditEntry]]:
    team, search = fetch(request.user, Team.objects.all(), Role.OWNER, pk=pk), Search(request.GET)
    return team, entries(team, **search.cleaned_data) if search.is_valid() else team.audit.none()


@require_safe
def log(request: Request, pk: int) -> HttpResponse:
    team, found = _asked(request, pk)
    shown = list(found[: PER_PAGE + 1])
    context = {"entries": shown[:PER_PAGE], "last": shown[PER_PAGE:] and shown[PER_PAGE - 1].pk}
    return render(request, "teams/audit.html", context | {"team": team, "kinds": AuditKind.choices})


@require_safe
def export(request: Request, pk: int) -> HttpResponseBase:
    team, found = _asked(request, pk)
    audit.note(team.pk, request.user, AuditKind.EXPORT, "exported the audit log")
    rows = (
        (e.created_at.isoformat(), e.user and e.user.email, e.kind, e.scene, e.text)
        for e in found.iterator(500)
    )
    return download(as_csv(COLUMNS, (dict(zip(COLUMNS, row, strict=True)) for row in rows)), "audit.csv")

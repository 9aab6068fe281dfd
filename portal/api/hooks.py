from datetime import datetime
from typing import Literal

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from portal.access import fetch
from portal.api.common import PROBLEMS, Call, Paging
from portal.hooks import manage
from portal.hooks.models import Delivery, Event, Webhook
from portal.teams.models import Role, Team

router = Router(tags=["Webhooks"])


class WebhookIn(Schema):
    url: str
    events: list[Event] = list(Event)


class WebhookOut(WebhookIn):
    id: int
    paused: bool = Field(description="Whoever added it is no longer an owner")


class NewWebhook(WebhookOut):
    secret: str = Field(description="It signs each message, and is not shown again")


class DeliveryOut(Schema):
    id: int
    event: str
    body: str
    state: Literal["waiting", "delivered", "failed"]
    attempts: int
    answer: str = Field(description="To the last attempt")
    next_at: datetime | None
    created_at: datetime


def _webhook(request: Call, id: int) -> Webhook:
    return fetch(request.auth, Webhook.objects.all(), Role.OWNER, pk=id)


@router.get("/teams/{int:id}/webhooks", response={200: list[WebhookOut], **PROBLEMS})
@paginate(Paging)
def list_webhooks(request: Call, id: int) -> QuerySet[Webhook]:
    return fetch(request.auth, Team.objects.all(), Role.OWNER, pk=id).webhooks.all()


@router.post("/teams/{int:id}/webhooks", response={201: NewWebhook, **PROBLEMS})
def add_webhook(request: Call, id: int, body: WebhookIn) -> Status[dict[str, object]]:
    team = fetch(request.auth, Team.objects.all(), Role.OWNER, pk=id)
    webhook, secret = manage.add(team, request.auth, body.url, body.events)
    return Status(201, WebhookOut.from_orm(webhook).model_dump() | {"secret": secret})


@router.delete("/webhooks/{int:id}", response={204: None, **PROBLEMS})
def delete_webhook(request: Call, id: int) -> Status[None]:
    manage.delete(_webhook(request, id), request.auth)
    return Status(204, None)


@router.post("/webhooks/{int:id}/resume", response={200: WebhookOut, **PROBLEMS})
def resume_webhook(request: Call, id: int) -> Webhook:
    manage.resume(webhook := _webhook(request, id), request.auth)
    return webhook


@router.post("/webhooks/{int:id}/test", response={202: DeliveryOut, **PROBLEMS})
def test_webhook(request: Call, id: int) -> Status[Delivery]:
    return Status(202, manage.test(_webhook(request, id)))


@router.get("/webhooks/{int:id}/deliveries", response={200: list[DeliveryOut], **PROBLEMS})
@paginate(Paging)
def list_deliveries(request: Call, id: int) -> QuerySet[Delivery]:
    """Newest first."""
    return _webhook(request, id).deliveries.all()


@router.post("/deliveries/{int:id}/resend", response={202: DeliveryOut, **PROBLEMS})
def resend(request: Call, id: int) -> Status[Delivery]:
    manage.resend(delivery := fetch(request.auth, Delivery.objects.all(), Role.OWNER, pk=id))
    return Status(202, delivery)

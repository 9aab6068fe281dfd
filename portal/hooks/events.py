"""What webhooks are told."""

import json
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.utils import timezone

from portal.clock.zones import iso
from portal.hooks.models import Delivery, Event, Webhook
from portal.jobs.models import Job
from portal.review import joins
from portal.review.anchors import same_as
from portal.review.models import Alarm
from portal.teams.models import User

Data = dict[str, Any]


def alarms_created(scene_id: int, alarms: Iterable[Alarm]) -> None:
    """Less a draft's, and those of happenings already raised by another search, or in another file."""

    def is_news(alarm: Alarm) -> bool:
        others = Alarm.objects.filter(reference__number__isnull=False).exclude(
            result=alarm.result_id, withdrawn=False
        )
        return not same_as(alarm, others) and joins.is_news(alarm)

    _announce(
        scene_id, Event.ALARM, (_alarm(each) for each in alarms if each.reference.number and is_news(each))
    )


def verdict_given(alarm: Alarm, user: User, decision: str) -> None:
    verdict = {"verdict": decision or None, "by": user.email}
    _announce(alarm.video.scene_id, Event.VERDICT, (_alarm(each) | verdict for each in [alarm]))


def job_finished(job: Job) -> None:
    facts = {"id": job.pk, "scene": job.scene_id, "kind": job.kind, "state": job.state, "notes": job.notes}
    _announce(job.scene_id, Event.JOB, [facts | {"error": job.error or None, "fault": job.fault or None}])


def queue(webhooks: Iterable[Webhook], event: str, data: Data) -> list[Delivery]:
    body = json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data})
    return Delivery.objects.bulk_create(Delivery(webhook=each, event=event, body=body) for each in webhooks)


def _announce(scene_id: int, event: Event, facts: Iterable[Data]) -> None:
    if listening := [each for each in Webhook.active().filter(team__scenes=scene_id) if event in each.events]:
        for data in facts:
            queue(listening, event, data)


def _alarm(alarm: Alarm) -> Data:
    own = (
        "id",
        "start_frame",
        "end_frame",
        "peak_frame",
        "start_time",
        "end_time",
        "peak_time",
        "score",
        "cause",
    )
    return {name: getattr(alarm, name) for name in own} | {
        **{name: iso(getattr(alarm, name)) for name in ("started_at", "peaked_at", "ended_at")},
        "sentence": str(alarm),
        "scene": alarm.video.scene_id,
        "scene_name": alarm.video.scene.name,
        "video": alarm.video_id,
        "video_name": alarm.video.name,
        "url": settings.PUBLIC_URL + alarm.get_absolute_url(),
    }

"""Putting a reference's alarms that look alike in one group."""

from collections import defaultdict

from django.db.models import F, QuerySet

from portal.review.models import Alarm
from xvad_engine.explain.records import alike


def group(alarms: QuerySet[Alarm]) -> None:
    """Of one reference. Each joins the group whose first alarm is most like it, or starts its own."""
    if not (new := list(alarms.filter(group=0).only("reference", "cause", "look"))):
        return
    ids, looks = (
        defaultdict[tuple[str, int], list[int]](list),
        defaultdict[tuple[str, int], list[bytes]](list),
    )
    firsts = Alarm.objects.filter(reference=new[0].reference_id, group=F("pk")).order_by("pk")
    for pk, cause, look in firsts.values_list("pk", "cause", "look"):
        ids[cause, len(look)].append(pk)
        looks[cause, len(look)].append(bytes(look))
    for alarm in new:
        kind, look = (alarm.cause, len(alarm.look)), bytes(alarm.look)
        if (nearest := alike(look, looks[kind])) is None:
            ids[kind].append(alarm.pk)
            looks[kind].append(look)
        alarm.group = ids[kind][-1 if nearest is None else nearest]
    Alarm.objects.bulk_update(new, ["group"], batch_size=200)

"""The parts that one happening has in several files. The first stands for the whole of it.

What stays odd all day has a part in each of a thousand short files, so nothing here asks for them one by one.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from django.db.models import F, Max, QuerySet
from django.db.models.expressions import RawSQL

from portal.review import anchors
from portal.review.models import Alarm, Assignment, Verdict

LINKED = """
WITH RECURSIVE
    earlier(id, continues_id) AS (
        SELECT id, continues_id FROM review_alarm WHERE id = %s
        UNION SELECT a.id, a.continues_id FROM review_alarm a JOIN earlier ON a.id = earlier.continues_id
    ),
    later(id) AS (
        SELECT id FROM earlier WHERE continues_id IS NULL
        UNION SELECT a.id FROM review_alarm a JOIN later ON a.continues_id = later.id
    )
SELECT id FROM later
"""
END = F("clock") + F("before") + F("duration")
AROUND = 2  # parts to either side of its own, that an alarm's page links to


def parts_of(alarm: Alarm) -> QuerySet[Alarm]:
    """All of its happening, with itself, in order."""
    return Alarm.objects.filter(pk__in=RawSQL(LINKED, [alarm.pk])).order_by("video__started_at", "video")


def outline(alarm: Alarm) -> tuple[int, list[Any]]:
    """How many there are; and those worth a link, with the number left out in place of any others."""
    rows: Any = parts_of(alarm).values_list("pk", "video__name", "score", "comment_count", named=True)
    parts = list(rows)
    own = [part.pk for part in parts].index(alarm.pk)
    highest = max(parts[1:], key=lambda part: part.score, default=parts[0])
    wanted = {parts[0], parts[-1], highest, *parts[max(own - AROUND, 0) : own + AROUND + 1]}
    shown: list[Any] = []
    for is_wanted, run in groupby(parts, lambda part: part in wanted or part.comment_count > 0):
        found = list(run)
        shown += found if is_wanted or len(found) == 1 else [len(found)]
    return len(parts), shown


def put_on(parts: QuerySet[Alarm], model: type[anchors.W], **said: Any) -> list[anchors.W]:
    """The same work on each."""
    works = [model(made_on=part, **said, **part.anchor) for part in parts.defer("details", "look", "lead")]
    anchors.refresh_around(*model._default_manager.bulk_create(works))
    return works


def repeat_on(parts: QuerySet[Alarm], work: Verdict | Assignment) -> None:
    """Put a copy of the work on each part, with the author and the time of the original."""
    model: Any = type(work)
    what = "decision" if isinstance(work, Verdict) else "assignee_id"
    copies = put_on(parts, model, author_id=work.author_id, **{what: getattr(work, what)})
    model.objects.filter(pk__in=[each.pk for each in copies]).update(created_at=work.created_at)


def settle(alarms: Iterable[Alarm]) -> None:
    """They have gained or lost a link."""
    firsts = {alarm: parts_of(alarm).get(continues=None) for alarm in alarms}
    for alarm in {*firsts, *firsts.values()}:
        why = alarm.explanation
        own = {"score": why.score, "rarity": why.rarity.hours if why.rarity else 0, "after": 0}
        Alarm.objects.filter(pk=alarm.pk).update(**own)
    for first in set(firsts.values()):
        parts = parts_of(first)
        if first.clock is not None and first.parts.exists():
            whole = parts.aggregate(Max("score"), Max("rarity"), end=Max(END))
            after = round(whole["end"] - first.clock - first.before - first.duration, 3)
            Alarm.objects.filter(pk=first.pk).update(
                score=whole["score__max"], rarity=whole["rarity__max"], after=after
            )
            _share_work(parts)


def _share_work(parts: QuerySet[Alarm]) -> None:
    """What was decided of the first part to have anything holds for those that have nothing."""
    unjudged = list(parts.filter(verdict="").values_list("pk", flat=True))
    if unjudged and (judged := parts.exclude(verdict="").first()):
        for verdict in anchors.held(anchors.verdicts_on(judged)):
            repeat_on(parts.filter(pk__in=unjudged), verdict)
    unassigned = parts.filter(assignee=None)
    if (assigned := parts.exclude(assignee=None).first()) and unassigned.exists():
        assignments = anchors.counted(anchors.shown_on(assigned, Assignment.objects.all()), assigned)
        repeat_on(unassigned, assignments[-1])

"""Verdicts and comments, and which alarms they show on."""

from django.db.models import Exists, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from portal.review.models import OVERLAPS_OUTER, Alarm, Comment, Decision, Verdict, overlapping
from portal.scenes.models import Video, changing, record
from portal.teams.models import User
from portal.text import clean_text
from xvad_engine.explain.figure import clock

COMMENT_LIMIT = 10_000


def judge(alarm: Alarm, user: User, decision: Decision) -> None:
    with changing(alarm.video.scene_id):
        Verdict.objects.create(author=user, decision=decision, **alarm.anchor)
        refresh_verdicts(Alarm.objects.filter(overlapping(alarm.anchor)))
        record(alarm.video.scene_id, user, f"marked {_describe(alarm)} as {decision}")
    alarm.verdict = decision


def refresh_verdicts(alarms: QuerySet[Alarm]) -> None:
    latest = Verdict.objects.filter(OVERLAPS_OUTER).order_by("-pk").values("decision")[:1]
    alarms.update(verdict=Coalesce(Subquery(latest), Value("")))


def add_comment(alarm: Alarm, user: User, text: str) -> Comment:
    text = clean_text("The comment", text, COMMENT_LIMIT)
    with changing(alarm.video.scene_id):
        record(alarm.video.scene_id, user, f"commented on {_describe(alarm)}")
        return Comment.objects.create(author=user, text=text, **alarm.anchor)


def comments_on(alarm: Alarm) -> QuerySet[Comment]:
    return Comment.objects.filter(overlapping(alarm.anchor)).select_related("author")


def thread(alarm: Alarm) -> list[Comment | Verdict]:
    return _in_order(comments_on(alarm), Verdict.objects.filter(overlapping(alarm.anchor)))


def unattached(video: Video, alarms: QuerySet[Alarm]) -> list[Comment | Verdict]:
    """What was said about this video at a time and place where none of these alarms is."""
    alone = ~Exists(alarms.filter(OVERLAPS_OUTER))
    return _in_order(video.comments.filter(alone), video.verdicts.filter(alone))


def _in_order(comments: QuerySet[Comment], verdicts: QuerySet[Verdict]) -> list[Comment | Verdict]:
    entries: list[Comment | Verdict] = [
        *comments.select_related("author"),
        *verdicts.select_related("author"),
    ]
    return sorted(entries, key=lambda entry: entry.created_at)


def _describe(alarm: Alarm) -> str:
    return f"the alarm at {clock(alarm.start_time)} in {alarm.video}"

"""Ranked lists of alarms."""

from dataclasses import dataclass

from django.db.models import Count, Exists, F, OrderBy, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from portal.review.models import Alarm, Decision
from portal.scenes.models import UNSEARCHED, Video

UNJUDGED = "none"
VERDICT_FILTERS = {UNJUDGED: "To review", **dict(Decision.choices)}
PUBLISHED = Alarm.objects.filter(reference__number__isnull=False)  # a draft's are seen only in its preview
BY_SCORE = "score", "duration"
BY_RARITY = "rarity", *BY_SCORE  # scores can't be compared between scenes


def raised_by(*references: int | None) -> QuerySet[Alarm]:
    return searched(Alarm.objects.filter(reference__in=references))


def searched(alarms: QuerySet[Alarm]) -> QuerySet[Alarm]:
    """Less later parts, and footage since moved or binned. A join would keep the database off its indexes."""
    moved = Video.everything.filter(UNSEARCHED)
    return alarms.filter(listed=True).exclude(video__in=moved.values("pk"))


def with_verdict(alarms: QuerySet[Alarm], verdict: str | None) -> QuerySet[Alarm]:
    return alarms.filter(verdict="" if verdict == UNJUDGED else verdict) if verdict else alarms


def verdict_counts(alarms: QuerySet[Alarm]) -> dict[str, int]:
    # Counting ids instead would read each wide row, and not only the index.
    counts = alarms.order_by().values_list("verdict").annotate(count=Count("*"))
    return {verdict or UNJUDGED: count for verdict, count in counts}


@dataclass(frozen=True)
class Ranking:
    """Places are found by rank, not by counting, so judging alarms out of a list skips none of the rest."""

    alarms: QuerySet[Alarm]
    keys: tuple[str, ...] = BY_SCORE
    few: bool = False  # the database would search the whole of its ranked index for them

    @property
    def order(self) -> list[OrderBy]:
        return [*((F(key) + 0 if self.few else F(key)).desc() for key in self.keys), F("pk").asc()]

    def all(self) -> QuerySet[Alarm]:
        return self.alarms.order_by(*self.order)

    def after(self, alarm: Alarm | None) -> QuerySet[Alarm]:
        return self.all().filter(self._beyond(alarm, "lt", "gt")) if alarm else self.all()

    def neighbours(self, alarm: Alarm) -> tuple[Alarm | None, Alarm | None]:
        return self.all().filter(self._beyond(alarm, "gt", "lt")).last(), self.after(alarm).first()

    def leading(self, alarms: QuerySet[Alarm]) -> QuerySet[Alarm]:
        """Those that rank highest in their groups."""
        return alarms.filter(
            ~Exists(self.alarms.filter(self._beyond(None, "gt", "lt"), group=OuterRef("group")))
        )

    def group_sizes(self, leaders: list[Alarm]) -> dict[int, int]:
        return dict(self._members(leaders).order_by().values_list("group").annotate(count=Count("*")))

    def followers(self, leaders: list[Alarm], most: int) -> QuerySet[Alarm]:
        """The next few of each one's group."""
        placed = self._members(leaders).annotate(
            place=Window(RowNumber(), partition_by=F("group"), order_by=self.order)
        )
        chosen = placed.filter(place__gt=1, place__lte=most + 1).order_by().values("pk")
        return Alarm.objects.filter(pk__in=chosen).order_by(*self.order)

    def _members(self, leaders: list[Alarm]) -> QuerySet[Alarm]:
        return self.alarms.filter(group__in=[leader.group for leader in leaders])

    def _beyond(self, alarm: Alarm | None, key_is: str, id_is: str) -> Q:
        """With no alarm, that of the outer query."""
        value = {key: getattr(alarm, key) if alarm else OuterRef(key) for key in (*self.keys, "pk")}
        beyond = Q(**{f"pk__{id_is}": value["pk"]})
        for key in reversed(self.keys):
            beyond = Q(**{f"{key}__{key_is}": value[key]}) | Q(beyond, **{key: value[key]})
        # This bound says nothing new, but lets the index start at the alarm.
        return beyond & Q(**{f"{self.keys[0]}__{key_is}e": value[self.keys[0]]})

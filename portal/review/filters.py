"""The inbox's filters, which its links carry to an alarm's page and to exports."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django import forms
from django.db.models import F, Q, QuerySet
from django.http import QueryDict

from portal.access import visible
from portal.clock import zones
from portal.review import ranking
from portal.review.models import Alarm
from portal.scenes.models import Scene, Video
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.explain.records import CAUSES
from xvad_engine.limits import CLOCK_YEARS

TROUBLE = "camera"
CAUSE_FILTERS = {name: meaning for name, (_, meaning, _) in CAUSES.items()} | {TROUBLE: "Camera or light"}
LARGEST_ID = 2**62
FIRST_DAY, LAST_DAY = date(CLOCK_YEARS.start - 1, 1, 1), date(CLOCK_YEARS.stop, 1, 1)


def id_field() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)


class WallField(forms.CharField):
    """Django's own would take a time with no offset for UTC, and not for each camera's."""

    def clean(self, value: str | None) -> datetime | None:
        try:
            return zones.parse("", text) if (text := super().clean(value)) else None
        except InputError as error:
            raise forms.ValidationError(f"{error.args[2]}.") from None


class Filters(forms.Form):
    team, scene, video, group, after = id_field(), id_field(), id_field(), id_field(), id_field()
    verdict = forms.ChoiceField(required=False, choices=ranking.VERDICT_FILTERS)
    assignee = forms.RegexField(r"^(me|none|[0-9]{1,15})$", required=False)
    cause = forms.ChoiceField(required=False, choices=CAUSE_FILTERS)
    object = forms.CharField(required=False)
    since = forms.DateField(required=False, label="From day")
    until = forms.DateField(required=False, label="To day")
    earliest = WallField(required=False, label="From clock time")
    latest = WallField(required=False, label="Before clock time")
    start = forms.DurationField(required=False, label="From time in the video")
    end = forms.DurationField(required=False, label="To time in the video")
    flat = forms.BooleanField(required=False)

    def __init__(self, user: User, query: QueryDict, scene: Scene | None = None) -> None:
        """A `scene` is that of the page, and can't be changed."""
        super().__init__(query)
        self._user, self._scene = user, scene
        self.is_valid()
        self.given = {
            name: value for name, value in self.cleaned_data.items() if value or value == timedelta(0)
        }

    @cached_property
    def scenes(self) -> list[Scene]:
        return (
            [self._scene] if self._scene else list(visible(self._user, Scene.objects.select_related("team")))
        )

    @cached_property
    def chosen_scenes(self) -> list[Scene]:
        team, chosen = self.given.get("team"), self.given.get("scene")
        return [
            s for s in self.scenes if self._scene or (chosen in (None, s.pk) and team in (None, s.team_id))
        ]

    @property
    def narrowed(self) -> bool:
        return bool(self.given.keys() - {"verdict", "flat", "after"})

    def query(self, **changes: str | int | None) -> str:
        """The filters as typed, without the place in the list."""
        typed = {name: self.data[name] for name in self.given if name != "after"} | changes
        return urlencode({name: value for name, value in typed.items() if value is not None})

    def of_any_verdict(self) -> QuerySet[Alarm]:
        given, alarms = self.given, ranking.raised_by(*(scene.current_id for scene in self.chosen_scenes))
        if self.errors:
            return alarms.none()
        plain = {"video": "video", "group": "group", "object": "subject"}
        alarms = alarms.filter(**{lookup: given[name] for name, lookup in plain.items() if name in given})
        if given.keys() & {"since", "until", "earliest", "latest"}:
            alarms = alarms.filter(self._by_the_clock())
        if who := given.get("assignee"):
            alarms = alarms.filter(assignee={"me": self._user.pk, "none": None}.get(who, who))
        if cause := given.get("cause"):
            alarms = (
                alarms.exclude(cause__in=["", *CAUSES]) if cause == TROUBLE else alarms.filter(cause=cause)
            )
        if "start" in given:
            alarms = alarms.filter(start_time__gte=given["start"].total_seconds() - F("duration"))
        if "end" in given:
            alarms = alarms.filter(start_time__lte=given["end"].total_seconds())
        return alarms

    def _by_the_clock(self) -> Q:
        """Each camera's. Footage with no start goes by the day of its upload, and has no time of day."""
        given, by_zone, found = self.given, defaultdict[ZoneInfo, list[int | None]](list), Q(pk__in=[])
        for scene in self.chosen_scenes:
            by_zone[scene.zone].append(scene.current_id)
        edges = [
            (lookup, given[name]) for name, lookup in (("earliest", "gte"), ("latest", "lt")) if name in given
        ]
        days = [
            (lookup, datetime.combine(min(max(given[name], FIRST_DAY), LAST_DAY), time()) + timedelta(after))
            for name, lookup, after in (("since", "gte", 0), ("until", "lt", 1))
            if name in given
        ]
        if not edges:
            uploaded = {f"created_at__{lookup}": midnight.replace(tzinfo=UTC) for lookup, midnight in days}
            found = Q(video__in=Video.objects.filter(started_at=None, **uploaded))
        edges += days
        for zone, references in by_zone.items():
            within = (
                Q(**{f"clock__{lookup}": zones.instant(wall, zone).timestamp()}) for lookup, wall in edges
            )
            found |= Q(*within, reference__in=references)
        return found

    def ranked(self) -> ranking.Ranking:
        alarms = ranking.with_verdict(self.of_any_verdict(), self.given.get("verdict"))
        return ranking.Ranking(alarms, ranking.BY_RARITY if self.chosen_scenes[1:] else ranking.BY_SCORE)

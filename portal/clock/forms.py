"""The Clock tab's form, whose values are all text, as `portal.edits` compares them."""

import calendar
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from portal.feedback import cleaned
from portal.scenes.models import Scene
from xvad_engine.errors import InputError
from xvad_engine.schedule import Hours

Row = dict[str, Any]

READING = "time_zone", "name_pattern", "name_zone", "metadata_clock"
LABELS = {
    "time_zone": "The camera's time zone",
    "name_pattern": "The time in a file's name",
    "name_zone": "The time zone of the names",
    "metadata_clock": "The time in its metadata",
    "periods": "Periods of the week",
}
DAYS = [(str(number), name) for number, name in enumerate(calendar.day_abbr)]
BLANK_ROWS: list[Row] = [{}, {}]


class HoursForm(forms.Form):
    name = forms.CharField(label="A period's name")
    days = forms.TypedMultipleChoiceField(label="A period's days", choices=DAYS, coerce=int, required=False)
    start = forms.TimeField(label="A period's start")
    end = forms.TimeField(label="A period's end")


def saved_values(scene: Scene) -> dict[str, Any]:
    rows = [
        row | {"days": [*map(str, row["days"])], "start": row["start"][:5], "end": row["end"][:5]}
        for row in scene.periods
    ]
    return {name: getattr(scene, name) for name in READING} | {"periods": rows}


def typed_values(posted: QueryDict) -> dict[str, Any]:
    """Return the values that were sent, without the rows that are wholly empty or ticked for removal."""
    values = reading_in(posted)
    if numbers := [key.removeprefix("name-") for key in posted if key.startswith("name-")]:
        rows = [_typed_row(posted, number) for number in numbers if f"remove-{number}" not in posted]
        values["periods"] = [row for row in rows if any(row.values())]
    return values


def _typed_row(posted: QueryDict, number: str) -> Row:
    texts = {name: posted.get(f"{name}-{number}", "").strip() for name in ("name", "start", "end")}
    return {**texts, "days": posted.getlist(f"days-{number}")}


def reading_in(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the values that say how starts are read."""
    return {name: values[name] for name in READING if name in values}


def as_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values as `change_clock` takes them."""
    settings = reading_in(values)
    if "periods" in values:
        settings["periods"] = [_hours(number, row) for number, row in enumerate(values["periods"], 1)]
    return settings


def _hours(number: int, row: Row) -> Hours:
    if not row["name"]:
        raise InputError(
            f"Period {number}", "it has no name, so nothing was saved", "Name it, or tick Remove"
        )
    return Hours(**cleaned(HoursForm(row)))

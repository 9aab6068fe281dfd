"""The Clock tab's form, as people fill it in."""

from html.parser import HTMLParser

import pytest

from portal.clock.manage import change_clock
from tests.support.recorder import PATTERN, ZONE

NIGHT = {"name-0": "Night", "days-0": ["0", "1"], "start-0": "22:00", "end-0": "06:00"}


class Inputs(HTMLParser):
    """Collects what a browser would send for a page's `input` elements."""

    def __init__(self, page):
        super().__init__()
        self.values = {}
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag != "input" or attributes["name"] == "csrfmiddlewaretoken":
            return
        if attributes.get("type") != "checkbox":
            self.values[attributes["name"]] = attributes.get("value", "")
        elif "checked" in attributes:
            self.values.setdefault(attributes["name"], []).append(attributes["value"])


@pytest.fixture
def url(scene):
    change_clock(scene, None, time_zone=ZONE)
    return f"/scenes/{scene.pk}/clock"


def save(person, url, page, **typed):
    """Fill in the form of a page that was opened earlier, and return the page that it leads to."""
    return person.submit(f"{url}/save", **Inputs(page).values | typed)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"name-0": ""}, "Period 1: it has no name"),
        ({"end-0": ""}, "end: This field is required"),
        ({"time_zone": "Berlim"}, "“Berlim” is none"),
    ],
)
def test_a_refusal_saves_nothing_and_keeps_all_that_was_typed(url, people, mistake, cause):
    before = people.editor.get(url).json()
    typed = NIGHT | {"name_pattern": PATTERN} | mistake

    refused = save(people.editor, url, people.editor.page(url), **typed)

    assert cause in refused
    assert "Saved" not in refused
    assert typed.items() <= Inputs(refused).values.items()
    assert people.editor.get(url).json() == before


def test_a_period_is_added_and_removed_and_empty_rows_are_ignored(url, people):
    saved = save(people.editor, url, people.editor.page(url), **NIGHT)
    assert [row["name"] for row in people.editor.get(url).json()["periods"]] == ["Night"]

    save(people.editor, url, saved, **{"remove-0": "on"})
    assert people.editor.get(url).json()["periods"] == []


def test_an_older_form_keeps_a_colleagues_change(url, people):
    older = people.editor.page(url)
    save(people.owner, url, people.owner.page(url), time_zone="Asia/Tokyo", **NIGHT)

    save(people.editor, url, older, name_pattern=PATTERN)

    clock = people.editor.get(url).json()
    assert (clock["time_zone"], clock["name_pattern"], len(clock["periods"])) == ("Asia/Tokyo", PATTERN, 1)


def test_periods_that_two_people_changed_are_replaced_only_by_a_second_save(url, people):
    older = people.editor.page(url)
    save(people.owner, url, people.owner.page(url), **NIGHT)

    refused = save(people.editor, url, older, **NIGHT | {"name-0": "Late"})
    assert "somebody changed this" in refused
    assert people.editor.get(url).json()["periods"][0]["name"] == "Night"

    save(people.editor, url, refused)
    assert people.editor.get(url).json()["periods"][0]["name"] == "Late"

"""A reviewer who is quicker than the server, or who leaves too early, loses nothing and hits nothing else."""

import re
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from portal.review.views.inbox import PER_PAGE
from tests.support.browser import check_page, press
from tests.support.server import PASSWORD, wait_until

ANN, BO = "ann@example.org", "bo@example.org"
VERDICTS = "**/alarms/verdicts"


@pytest.fixture(scope="module")
def _scored(portal, street, tmp_path_factory):
    """A scene with more alarms than one page lists."""
    ann = portal.add_user(ANN)
    bo = portal.add_user(BO, role="reviewer")
    scene = ann.scene_with(street.train, [street.test])
    ann.finish(ann.post(f"/scenes/{scene}/score"))
    for number in range(PER_PAGE // ann.get("/alarms")["count"]):
        copy = tmp_path_factory.mktemp("copy") / f"day-{number}.mp4"
        ann.upload(scene, shutil.copy(street.test, copy), "test")
    assert ann.finish(ann.post(f"/scenes/{scene}/score"))["state"] == "succeeded"
    return SimpleNamespace(ann=ann, bo=bo, alarms=ann.get("/alarms")["items"])


@pytest.fixture
def site(_scored, portal, new_page):
    """That scene with no verdicts, and Ann's browser."""
    for alarm in _scored.ann.get("/alarms")["items"]:
        if alarm["verdict"]:
            _scored.ann.post(f"/alarms/{alarm['id']}/verdict", verdict=None)
    page = new_page(portal, ANN, viewport={"width": 1280, "height": 900})
    return SimpleNamespace(**vars(_scored), page=page, inbox=f"{portal.url}/inbox?verdict=none&flat=1")


class Held:
    """Keeps a page's requests from the server until they are released."""

    def __init__(self, page, pattern):
        self.page = page
        self.routes = []
        self.is_holding = True
        page.route(pattern, self._hold)

    def _hold(self, route):
        if self.is_holding:
            self.routes.append(route)
        else:
            route.continue_()

    def first(self):
        wait_until(lambda: self.page.wait_for_timeout(10) or self.routes, 30)
        return self.routes[0]

    def release(self):
        self.first()
        self.is_holding = False
        for route in self.routes:
            route.continue_()


def expect_verdicts(site, *expected):
    """Of the first alarms, as the server has them. The rest have none."""
    wanted = [*expected, *[None] * (len(site.alarms) - len(expected))]

    def are_saved():
        site.page.wait_for_timeout(100)  # lets routed requests through
        return [alarm["verdict"] for alarm in site.ann.get("/alarms")["items"]] == wanted

    wait_until(are_saved, 30)


def expect_cursor(page, alarm):
    expect(page.locator(".alarm[aria-current]")).to_have_attribute("data-id", str(alarm["id"]))


def test_quick_keys_in_a_list_each_judge_the_next_alarm(site):
    page, alarms = site.page, site.alarms
    page.goto(site.inbox)
    slow = Held(page, VERDICTS)
    press(page, "j", *"ccccc", "n", "k", "u", "c", "z", "z", "z", "u")
    expect_cursor(page, alarms[6])
    expect(page.locator(".alarm .badge")).to_have_text([*["Confirmed"] * 5, "Unsure"])
    press(page, "Enter")  # the link waits for the verdicts
    slow.release()
    expect(page).to_have_url(re.compile(rf"/alarms/{alarms[6]['id']}\?"))
    expect_verdicts(site, *["confirmed"] * 5, "unsure")
    page.go_back()
    expect_cursor(page, alarms[6])


def test_the_key_after_a_pages_last_row_does_not_hit_that_row(site):
    page, alarms = site.page, site.alarms
    page.goto(site.inbox)
    slow = Held(page, VERDICTS)
    press(page, *"j" * PER_PAGE, "c", "n")
    slow.release()
    expect_cursor(page, alarms[PER_PAGE])
    expect(page.locator("#toast")).to_contain_text("judged nothing")
    expect_verdicts(site, *[None] * (PER_PAGE - 1), "confirmed")
    press(page, "z")
    expect_cursor(page, alarms[PER_PAGE - 1])

    page.goto(f"{site.inbox}&after={alarms[-2]['id']}")
    press(page, "j", "u", "n")
    expect(page.locator("#trouble")).to_contain_text("No alarm is under the cursor")
    expect_verdicts(site, *[None] * (len(alarms) - 1), "unsure")


def test_verdicts_outlast_a_failure_and_a_hasty_exit(site, portal):
    page = site.page
    page.goto(site.inbox)
    page.route(VERDICTS, lambda route: route.abort())
    press(page, "j", "c", "n")
    expect(page.locator("#unsaved")).to_contain_text("2 verdicts were not saved")
    expect(page.locator(".alarm .badge")).to_have_count(0)
    check_page(page)
    page.unroute(VERDICTS)
    page.get_by_role("button", name="Try again").click()
    expect_verdicts(site, "confirmed", "normal")

    page.route(VERDICTS, lambda route: None, times=1)  # it is never answered
    with page.expect_request(VERDICTS):
        press(page, "u", "u", "c")
    with page.expect_event("dialog"):
        page.goto(f"{portal.url}/account")
    expect_verdicts(site, "confirmed", "normal", "unsure", "unsure", "confirmed")


def test_presses_on_an_alarms_page_change_only_your_own_verdict_on_that_alarm(site):
    page, (first, second, *_) = site.page, site.alarms
    site.bo.post(f"/alarms/{first['id']}/verdict", verdict="confirmed")
    page.goto(first["url"])
    page.get_by_role("button", name="Confirmed").dblclick()
    expect(page.locator("#history")).to_contain_text(f"{ANN} marked it confirmed")
    expect(page.locator("#supporters")).to_contain_text(f"Marked confirmed by {BO} and you.")
    press(page, "z")
    expect(page.locator("#supporters")).to_contain_text(f"Marked confirmed by {BO}.")

    slow = Held(page, VERDICTS)
    press(page, "n", "u", "z", "u", "c")
    slow.release()
    expect(page).to_have_url(second["url"])
    expect(page.locator("#toast")).to_contain_text("Marked unsure. A key was pressed before")
    page.get_by_role("button", name="Normal", exact=True).click()
    expect_verdicts(site, "unsure", "normal")
    page.reload()
    page.get_by_role("button", name="Normal", exact=True).click()
    expect_verdicts(site, "unsure")


def test_nothing_that_is_typed_is_lost(site):
    page, (first, second, *_) = site.page, site.alarms
    box = page.get_by_label("Comment", exact=True)
    page.goto(first["url"])
    box.press_sequentially("Ask @zed")
    expect(page.get_by_text("Nobody in the team is called @zed")).to_be_visible()
    box.press_sequentially(" or @")
    check_page(page)
    press(page, "ArrowDown", "Enter", "Escape", "j")
    expect(page).to_have_url(second["url"])
    expect(box).to_be_empty()
    page.get_by_role("link", name="the page before").click()
    expect(box).to_have_value(f"Ask @zed or @{BO} ")

    slow = Held(page, "**/comments")
    box.press("Control+End")
    press(page, "Control+Enter")
    page.keyboard.type("And")
    press(page, "Control+Enter")
    page.keyboard.type(" then")
    slow.release()
    expect(page.locator(".said")).to_have_text(f"Ask @zed or @{BO}")
    expect(page.locator("#thread")).to_contain_text("Nobody was told by @zed.")
    expect(box).to_have_value("And then")

    # The server gets this one, but the page is left before the answer comes.
    slow.is_holding = True
    slow.routes.clear()
    press(page, "Control+Enter")
    slow.first().fetch()
    page.reload()
    expect(page.locator(".said")).to_have_count(2)
    expect(box).to_be_empty()


def test_a_mention_in_a_resolved_thread_is_unread_until_it_is_shown(site):
    page, alarm = site.page, site.alarms[2]
    thread = site.bo.post(f"/alarms/{alarm['id']}/comments", text="A shadow")
    site.bo.send("PATCH", f"/comments/{thread['id']}", json={"resolved": True}).raise_for_status()
    page.goto(alarm["url"])
    site.bo.post(f"/alarms/{alarm['id']}/comments", text="Is it, @ann?", parent=thread["id"])
    expect(page.locator(".said")).to_have_count(2)
    assert not site.ann.get("/notifications")["items"][0]["is_read"]
    page.get_by_role("link", name="Notifications").click()
    page.get_by_role("link", name="mentioned you").click()
    expect(page.get_by_text("Is it, @ann?")).to_be_in_viewport()


def test_the_next_person_in_the_browser_gets_no_undo_and_no_draft(site):
    page, alarm = site.page, site.alarms[0]
    page.goto(alarm["url"])
    page.get_by_role("button", name="Confirmed").click()
    page.get_by_label("Comment", exact=True).fill("Between us")
    other_tab = page.context.new_page()
    other_tab.goto(alarm["url"])
    page.get_by_role("button", name="Sign out").click()
    expect(other_tab.get_by_role("button", name="Sign in")).to_be_visible()
    assert "Between us" not in str(page.context.storage_state())
    page.go_back()
    page.get_by_label("Email").fill(BO)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    page.goto(alarm["url"])
    press(page, "z")
    expect(page.locator("#trouble")).to_have_text("There is no verdict to undo.")
    expect(page.get_by_label("Comment", exact=True)).to_be_empty()
    expect_verdicts(site, "confirmed")

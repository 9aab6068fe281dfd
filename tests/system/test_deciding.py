"""Two people give verdicts and discuss alarms, in real browsers."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import check_page, drag, press
from tests.support.server import wait_until


def test_deciding_together(team, street, portal):
    ann, bo, (_, (first, second, third, *_)) = team.ann, team.bo, team.scored(street.train, [street.test])

    def standing(page, alarm):
        return page.locator(f"#standing-{alarm['id']}")

    ann.emulate_media(reduced_motion="no-preference")
    for page in (ann, bo):
        page.goto(f"{portal.url}/inbox?verdict=none&flat=1")
    press(ann, "?")
    expect(ann.get_by_role("dialog")).to_contain_text("Undo the last verdict")
    check_page(ann)
    press(ann, "Escape", "j")
    expect(ann.locator(".alarm[aria-current] canvas")).to_be_visible()  # its thumbnail plays
    ann.emulate_media(reduced_motion="reduce")
    press(bo, "j", "j", "x", "j", "x")
    press(ann, "c")
    expect(standing(bo, first)).to_have_text("Confirmed")  # with no reload, and in its place
    press(bo, "u")
    for alarm in (second, third):
        expect(standing(ann, alarm)).to_have_text("Unsure")
    expect(ann.locator("#chips")).to_contain_text("Unsure 2")
    press(bo, "z")
    expect(standing(ann, third)).to_be_empty()
    ann.get_by_role("checkbox").nth(2).check()
    ann.get_by_label("Assign to").select_option(index=2)
    expect(bo.locator("#unread")).to_have_text("1")

    # Both judge the second, and Bo's page has not heard of Ann's verdict.
    bo.get_by_role("link", name="Notifications").click()
    bo.route("**/pulse*", lambda route: route.fulfill(body="null"))
    bo.get_by_role("link", name="assigned you").click()
    ann.goto(second["url"])
    press(ann, "n")
    expect(ann).to_have_url(third["url"])
    press(bo, "c")
    expect(bo.get_by_role("dialog")).to_contain_text("marked it normal while you were looking")
    bo.get_by_role("button", name="Keep theirs").click()
    expect(bo.get_by_role("button", name="Normal")).to_have_attribute("aria-pressed", "true")
    bo.unroute("**/pulse*")
    press(ann, "z")
    expect(ann).to_have_url(re.compile(second["url"]))
    expect(bo.locator("#history")).to_contain_text("took the verdict back")

    expect(bo.locator("#readout")).to_contain_text("Frame")
    bo.get_by_label("Frame", exact=True).fill(str(second["peak_frame"]))
    bo.get_by_role("button", name="Draw a region").click()
    drag(bo, bo.locator(".drawing"), (0.2, 0.3), (0.6, 0.7))
    bo.keyboard.type("See @an")
    press(bo, "Tab")
    bo.keyboard.type("<i>there</i>")
    ann.get_by_label("Comment", exact=True).fill("x" * 10_001)
    press(bo, "Control+Enter")
    expect(ann.locator(".said")).to_have_text(re.compile(r"See @ann\S+ <i>there</i>"))
    (comment,) = team.api.get(f"/alarms/{second['id']}/comments")["items"]
    assert (comment["frame"], comment["box"]) == (
        second["peak_frame"],
        pytest.approx([0.2, 0.3, 0.6, 0.7], abs=0.01),
    )
    ann.get_by_role("button", name=f"a region in frame {second['peak_frame']}").click()
    expect(ann.locator("#readout")).to_have_attribute("data-frame", str(second["peak_frame"]))

    ann.locator("#thread").get_by_role("button", name="Reply").click()
    press(ann, "Control+Enter")
    expect(ann.locator("#trouble")).to_contain_text("Keep it to 10,000")
    expect(ann.get_by_label("Comment", exact=True)).to_have_value("x" * 10_001)
    ann.get_by_label("Comment", exact=True).fill("A shadow")
    press(ann, "Control+Enter")
    ann.get_by_role("button", name="Edit").click()
    ann.get_by_label("Comment", exact=True).fill("A runner")
    press(ann, "Control+Enter")
    expect(bo.locator(".reply .said")).to_have_text("A runner")
    check_page(bo)
    bo.get_by_role("button", name="Resolve").click()
    ann.get_by_text("Resolved by").click()
    ann.locator(".reply").get_by_role("button", name="Delete").click()
    expect(bo.locator("#history")).to_contain_text("deleted their comment")

    # Bo marks something that was missed, by keyboard alone, and Ann sees it.
    for page in (ann, bo):
        page.goto(f"{portal.url}/videos/{first['video']}?frame=10")
        expect(page.locator("#readout")).to_have_attribute("data-frame", "10")
    press(bo, "[", "Shift+ArrowRight", "]", "b", "ArrowLeft", "Shift+ArrowDown", "Enter")
    bo.get_by_label("Category").fill("Litter")
    press(bo, "Enter")
    expect(ann.locator("#annotations")).to_contain_text("Litter frames 10–22")
    assert team.api.get(f"/videos/{first['video']}/annotations")["items"][0]["box"] == [0.38, 0.4, 0.58, 0.62]
    check_page(bo)
    press(bo, "Escape", "m")
    bo.keyboard.type("By the bin, @an")
    press(bo, "Enter", "Control+Enter")
    (mail,) = wait_until(lambda: [mail for mail in portal.mail if "By the bin" in mail.get_content()], 30)
    assert (
        mail["To"].startswith("ann.")
        and f"{portal.url}/videos/{first['video']}?frame=22" in mail.get_content()
    )

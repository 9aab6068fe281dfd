"""Annotating a video, and asking about its picture on a phone."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.browser import check_page, press
from tests.support.server import wait_until

EMAIL = "hal@example.org"


@pytest.fixture(scope="module")
def scored(portal, street):
    api = portal.add_user(EMAIL, "Video page")
    scene = api.scene_with(street.train[:2], [street.test])
    assert api.finish(api.post(f"/scenes/{scene}/score"))["state"] == "succeeded"
    alarm = api.get(f"/scenes/{scene}/alarms")["items"][0]
    return SimpleNamespace(api=api, alarm=alarm, video=f"/videos/{alarm['video']}")


def test_no_annotation_is_lost_to_another(portal, new_page, scored):
    api = scored.api
    bag = api.post(f"{scored.video}/annotations", start_frame=1, end_frame=2, category="Bag")
    api.post(f"{scored.video}/annotations", start_frame=3, end_frame=4, category="Dog")
    page = new_page(portal, EMAIL)
    page.goto(f"{portal.url}{scored.video}?frame=10")
    expect(page.locator("#readout")).to_have_attribute("data-frame", "10")
    listed = page.locator("#annotations li")
    new = page.locator("#annotate")

    # A span that is marked after pressing Edit is a new annotation, and pressing Edit again leaves it alone.
    listed.first.get_by_role("button", name="Edit").click()
    press(page, "Escape", "[", ".", "]")
    new.get_by_label("Category").fill("Litter")
    listed.last.get_by_role("button", name="Edit").click()
    expect(new.get_by_label("Category")).to_have_value("Litter")
    check_page(page)

    held = []
    page.route("**/annotations", lambda route: held.append(route), times=1)
    new.get_by_role("button", name="Save annotation").click()
    wait_until(lambda: page.wait_for_timeout(50) or held, 30)
    new.get_by_label("Note").fill("Typed meanwhile")
    held[0].continue_()
    expect(listed).to_contain_text(["Bag frames 1–2", "Dog frames 3–4", "Litter frames 10–11"])
    expect(new.get_by_label("Category")).to_have_value("")
    expect(new.get_by_label("Note")).to_have_value("Typed meanwhile")

    dog = page.get_by_role("form", name="Editing “Dog”")
    dog.get_by_role("button", name="End here").click()
    dog.get_by_role("button", name="Save changes").click()
    expect(listed.nth(1)).to_contain_text("Dog frames 3–11")
    expect(dog).to_have_count(0)

    # A colleague's newer change is replaced only by a second press, after it has been named.
    litter = api.get(f"{scored.video}/annotations")["items"][-1]
    listed.last.get_by_role("button", name="Edit").click()
    stale = page.get_by_role("form", name="Editing “Litter”")
    stale.get_by_label("Note").fill("Mine")
    theirs = {"start_frame": 10, "end_frame": 15, "category": "Litter", "note": "Theirs"}
    api.send("PUT", f"/annotations/{litter['id']}", json=theirs).raise_for_status()
    stale.get_by_role("button", name="Save changes").click()
    expect(page.locator("#trouble")).to_contain_text("The note (now “Theirs”)")
    stale.get_by_role("button", name="Save changes").click()
    expect(listed.last).to_contain_text("Litter frames 10–15 Mine")

    # What was typed for an annotation that somebody removes can still be saved.
    removed = page.get_by_role("form", name="Editing “Bag”")
    removed.get_by_label("Category").fill("Case")
    api.send("DELETE", f"/annotations/{bag['id']}").raise_for_status()
    removed.get_by_role("button", name="Save as new").click()
    expect(listed).to_contain_text(["Case frames 1–2", "Dog", "Litter"])


def test_on_a_phone_a_tap_shows_its_answer_with_the_picture(portal, new_page, scored):
    page = new_page(portal, EMAIL, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    picture = page.locator("#picture")
    for url in (scored.alarm["url"], portal.url + scored.video):
        page.goto(url)
        expect(page.locator("#readout")).to_contain_text("Frame")
        picture.tap()
        expect(page.locator("#answer")).to_be_in_viewport(ratio=1)
        expect(picture).to_be_in_viewport(ratio=0.99)
        box = picture.bounding_box()
        assert box["y"] + box["height"] <= page.locator("#inspector").bounding_box()["y"] + 1
        check_page(page)
        page.get_by_role("button", name="Close").tap()
        expect(page.locator("#inspector")).to_be_hidden()

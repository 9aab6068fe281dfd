"""A real browser, against a real server and worker."""

import base64
import re

from playwright.sync_api import expect

from tests.support.browser import check_page
from tests.support.server import PASSWORD

DROP = """async (zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, data] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
    }
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
# They are found afresh each time, as the page replaces its panels when the objects' labels arrive.
PICTURES_LOADED = """() => {
    const waiting = [...document.querySelectorAll(".panel img")].find((image) => !image.naturalWidth);
    waiting?.scrollIntoView();
    return !waiting;
}"""


def create_account(page, name, email):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def create_scene(page, method):
    page.get_by_label("Create your first scene").fill("Street")
    page.get_by_role("button", name="Create scene").click()
    page.wait_for_url("**/footage")
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Method").select_option(method)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Footage").click()
    return int(page.url.split("/")[-2])


def fit_and_score(page, videos):
    expect(page.locator("#train-videos li, #test-videos li")).to_have_count(videos)
    page.get_by_role("button", name="Fit", exact=True).click()
    expect(page.get_by_role("progressbar", name="Fitting")).to_be_visible()
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_role("progressbar", name="Scoring")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0, timeout=240_000)
    page.get_by_role("link", name="Alarms").click()


def expect_four_panels(page, bars="Median speed"):
    expect(page.locator("[data-panel]")).to_have_count(4)
    expect(page.locator("[data-panel=bars]")).to_contain_text(bars)
    if bars == "Median speed":
        expect(page.locator("[data-panel=bars] tr")).to_have_count(13)
    expect(page.locator("#trace .js-line").last).to_be_attached()
    expect(page.locator(".panel img")).to_have_count(2)
    page.wait_for_function(PICTURES_LOADED)


def comment_and_judge(page, text):
    page.get_by_label("Comment", exact=True).fill(text)
    page.get_by_role("button", name="Confirmed").click()  # must not lose the draft
    expect(page.get_by_role("button", name="Confirmed")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Add comment").click()
    expect(page.locator("#thread .said")).to_have_text(text)


def test_from_sign_in_to_a_comment_that_a_second_user_reads(server, new_page, street, result):
    api = server.add_user("owner@example.org")
    page = new_page(server, "owner@example.org")
    scene = create_scene(page, "paper")
    page.get_by_label("Upload normal footage").set_input_files(street.train)
    dropped = [("letter.mp4", b"Dear all"), (street.test.name, street.test.read_bytes())]
    page.locator(".dropzone").last.evaluate(
        DROP, [(name, base64.b64encode(data).decode()) for name, data in dropped]
    )
    expect(page.locator(".uploads .error")).to_contain_text("letter.mp4: this is not a video")
    fit_and_score(page, 4)

    expect(page.locator(".alarm")).to_have_count(len(result.events))
    assert api.scores(scene) == {"saturday": "".join(result.trace.csv())}
    page.locator(".alarms a").first.click()
    expect_four_panels(page)
    comment_and_judge(page, "<b>Running</b> & fast")
    alarm_url = page.url

    page.goto(server.url)
    page.get_by_role("link", name="Members and invitations").click()
    page.get_by_role("button", name="Create invitation link").click()
    second = new_page(viewport={"width": 360, "height": 740}, color_scheme="dark")
    second.goto(page.locator("#secret").input_value())
    create_account(second, "Second user", "second@example.org")
    second.get_by_role("link", name=re.compile("Street")).click()
    second.locator(".alarm > a", has_text="Confirmed").click()
    expect(second).to_have_url(alarm_url)
    expect(second.locator("#thread .said")).to_have_text("<b>Running</b> & fast")

    page.goto(f"{server.url}/api/v1/docs")
    expect(page.get_by_text("/api/v1/scenes/{id}/alarms")).to_be_visible()


def test_a_newcomer_goes_from_the_printed_link_to_a_demo_alarm(server, new_page):
    page = new_page(reduced_motion="no-preference")
    page.goto(server.first_link())
    check_page(page)
    create_account(page, "First user", "first@example.org")
    page.locator(".alarms a").first.click(timeout=120_000)
    expect(page.locator("h1")).to_contain_text("faster than usual")
    expect_four_panels(page, "which add up")
    expect(page.locator("video")).to_have_js_property("paused", False)


def test_one_clip_dropped_on_the_first_page_gives_its_oddest_moment(server, new_page, lone_clip):
    server.add_user("owner@example.org")
    page = new_page(server, "owner@example.org")
    page.get_by_label("Scan one video", exact=True).set_input_files(lone_clip)
    page.locator(".alarms a").first.click(timeout=120_000)
    expect(page.locator("h1")).to_contain_text("faster than usual")
    expect_four_panels(page, "which add up")


def test_ped2_by_browser_and_api_gives_the_command_lines_scores(ped2, shared, server, new_page):
    train, test = (
        sorted((shared / "footage" / "ped2" / part).iterdir(), reverse=True) for part in ("train", "test")
    )
    api = server.add_user("owner@example.org")
    page = new_page(server, "owner@example.org")
    scene = create_scene(page, "paper")
    for purpose, label, paths in ("train", "normal footage", train), ("test", "footage to search", test):
        page.get_by_label(f"Upload {label}").set_input_files(paths[::2])
        for path in paths[1::2]:
            api.upload(scene, path, purpose)
    fit_and_score(page, 28)
    assert api.scores(scene) == {path.stem: path.read_text() for path in ped2.glob("*.csv")}

    top = api.get(f"/scenes/{scene}/alarms")["items"][0]
    page.goto(top["url"])
    expect_four_panels(page)
    comment_and_judge(page, "A cart")
    assert api.get(f"/alarms/{top['id']}")["verdict"] == "confirmed"
    assert api.get(f"/alarms/{top['id']}/comments")["items"][0]["text"] == "A cart"

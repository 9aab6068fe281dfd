"""Two people at the workbench, in real browsers: looking, deciding, teaching and measuring."""

import base64
import csv
import io
import re
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import check_page, press
from tests.support.footage import encode, numbered
from tests.support.server import wait_until
from tests.support.variants import save

# Reads two numbers off the canvas: the stripes of the video, and those of the heat-map's bottom rows.
READ_PICTURE = """() => {
    const canvas = document.getElementById("picture");
    const small = new OffscreenCanvas(160, 80).getContext("2d");
    small.drawImage(canvas, 0, 0, 160, 80);
    const pixel = (x, y) => small.getImageData(x, y, 1, 1).data;
    const number = (isSet) => [...Array(16).keys()].reduce((sum, bit) => sum + (isSet(bit) << bit), 0);
    const heated = ([red, , blue]) => red - blue > 30;
    return {
        video: number((bit) => pixel(10 * bit + 5, 5)[0] > 128),
        overlay: number((bit) => heated(pixel(20 * (bit % 8) + 5, 65 + 10 * (bit >> 3)))),
        readout: +document.getElementById("readout").dataset.frame,
    };
}"""
WATCH_PICTURE = f"""async (count) => {{
    const seen = [];
    while (new Set(seen.map(({{ video }}) => video)).size < count) {{
        await new Promise(requestAnimationFrame);
        seen.push(({READ_PICTURE})());
    }}
    return seen;
}}"""


@pytest.fixture
def team(portal, new_page, request):
    name = re.sub(r"\W", "", request.node.name)[-20:].lower()
    api = portal.add_user(f"ann.{name}@example.org", name)
    portal.add_user(f"bo.{name}@example.org", name, "reviewer")

    def scored(train, test, **settings):
        scene = api.scene_with(train, test, **settings)
        assert api.finish(api.post(f"/scenes/{scene}/score"))["state"] == "succeeded"
        return f"{portal.url}/scenes/{scene}", api.get(f"/scenes/{scene}/alarms")["items"]

    ann, bo = (
        new_page(portal, f"{who}.{name}@example.org", viewport={"width": 1280, "height": 900})
        for who in ("ann", "bo")
    )
    return SimpleNamespace(api=api, scored=scored, ann=ann, bo=bo)


def drag(page, locator, start, end):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    for (x, y), action in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        action()


def numbered_overlay(route):
    """The server's own rows, each heated to spell the frame that the server says it is of."""
    data = route.fetch().json()
    levels = np.zeros((len(data["frames"]), 64), np.uint8)
    levels[:, 48:] = 31 * (np.array(data["frames"])[:, None] >> np.arange(16) & 1)
    route.fulfill(json=data | {"levels": base64.b64encode(levels.tobytes()).decode()})


def test_the_overlay_is_on_the_right_frame(team, street, tmp_path):
    images, uneven = numbered(400, 256, 144), [n + n // 7 + 8 * (n > 100) for n in range(400)]
    sideways, steady = [np.rot90(image, -1) for image in images], np.arange(400) / 30
    files = [
        encode(tmp_path / "uneven.mp4", images, rate=30, stamps=uneven),
        encode(tmp_path / "late.mp4", images, rate=30, stamps=[*range(90, 490)]),
        encode(tmp_path / "late and uneven.mkv", images, rate=30, stamps=[30 + n for n in uneven]),
        save(
            tmp_path / "turned.mp4", sideways, rate=30, after=lambda stream: stream.set_display_rotation(90)
        ),
        save(tmp_path / "hevc.mp4", images, rate=30, codec="libx265"),
        save(tmp_path / "edited.mp4", images[:9] + images, [*steady[:9] - 0.3, *steady], rate=30),
    ]
    scene, _ = team.scored(street.train[:2], files)
    videos = team.api.get(f"/scenes/{scene.rpartition('/')[2]}/videos", purpose="test")["items"]
    page, readout = team.ann, team.ann.locator("#readout")
    page.route("**/overlays/*", numbered_overlay)

    def shows(frame):
        expect(readout).to_have_attribute("data-frame", str(frame))
        page.wait_for_function(f"() => ({READ_PICTURE})().overlay")  # its chunk has come
        assert page.evaluate(READ_PICTURE) == dict.fromkeys(("video", "overlay", "readout"), frame)

    assert len(videos) == len(files)
    for video in videos:  # the last is the uneven one, which the browser plays as it is
        page.goto(video["url"] + "?frame=254")
        page.get_by_label("Top cells").uncheck()
        page.locator("#picture").focus()
        shows(254)
        for key, frame in zip((".", "ArrowRight", ","), (255, 256, 255), strict=True):
            press(page, key)
            shows(frame)
        if video is not videos[-1]:
            page.get_by_role("button", name="Play").click()
            seen = page.evaluate(WATCH_PICTURE, 8)
            assert all(each["video"] == each["overlay"] == each["readout"] for each in seen), (video, seen)
    press(page, *"," * 30)  # quicker than it can seek
    shows(225)

    for speed in ("1", "4"):  # the first goes from one chunk into the next
        page.get_by_label("Speed").select_option(speed)
        page.get_by_role("button", name="Play").click()
        seen = page.evaluate(WATCH_PICTURE, 35 if speed == "1" else 5)
        page.get_by_label("Frame", exact=True).fill("240")
        shows(240)
        assert all(each["video"] == each["overlay"] == each["readout"] for each in seen), seen

    for share in (0.1, 0.9):
        before = readout.get_attribute("data-frame")
        page.wait_for_timeout(400)  # or Plotly takes two clicks for a double click
        drag(page, page.locator("#trace"), (share, 0.5), (share, 0.5))
        expect(readout).not_to_have_attribute("data-frame", before)
        shows(frame := int(readout.get_attribute("data-frame")))
        assert frame == pytest.approx(400 * share, abs=30)

    page.get_by_role("button", name="Zoom in").click()
    page.get_by_label("Frame", exact=True).fill("20")
    shows(20)
    start, end = page.locator("#trace .plot").evaluate("(plot) => plot.layout.xaxis.range")
    assert start < 20 / 30 < end < 6
    expect(page.locator(".playhead")).to_be_visible()


def test_looking_at_a_cell_and_sharing_the_link(team, street):
    ann, bo, (_, (alarm, *_)) = team.ann, team.bo, team.scored(street.train, [street.test])
    ann.emulate_media(reduced_motion="no-preference")
    ann.goto(alarm["url"])
    loops = ann.locator(".explains x-loop[data-time]")
    expect(loops).to_have_count(2)
    ann.get_by_label("Hold still").check()
    ann.wait_for_function(
        "() => [...document.querySelectorAll('x-loop')].every((loop) => loop.dataset.time === '0')"
    )
    plain = loops.first.screenshot()
    press(ann, "a")
    expect(ann.get_by_label("Flow arrows")).to_be_checked()
    assert loops.first.screenshot() != plain

    ann.get_by_label("Frame", exact=True).fill(str(alarm["peak_frame"]))
    press(ann, "i")
    expect(ann.locator("#answer")).to_contain_text("It alarms")
    expect(ann.locator("#inspector tbody tr")).to_have_count(13)
    check_page(ann)
    ann.locator("#picture").click(position={"x": 5, "y": 5})
    press(ann, "ArrowRight")
    expect(ann.locator("#inspector h2")).to_have_text(f"Frame {alarm['peak_frame']}, row 1, column 2")
    expect(ann.locator("#answer")).to_contain_text("No alarm")

    bo.goto(ann.url)
    expect(bo.locator("#inspector h2")).to_have_text(ann.locator("#inspector h2").inner_text())
    expect(bo.locator("#readout")).to_have_attribute("data-frame", str(alarm["peak_frame"]))
    press(bo, "Escape")
    expect(bo.locator("#inspector")).to_be_hidden()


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
    press(bo, "Tab", "Enter")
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
    press(bo, "Tab", "Enter", "Control+Enter")
    (mail,) = wait_until(lambda: [mail for mail in portal.mail if "By the bin" in mail.get_content()], 30)
    assert (
        mail["To"].startswith("ann.")
        and f"{portal.url}/videos/{first['video']}?frame=22" in mail.get_content()
    )


def test_teaching(team, joggers, portal):
    ann, bo, (scene, alarms) = team.ann, team.bo, team.scored([joggers.train], joggers.test, method="full")
    jogger, other, *_ = (alarm for alarm in alarms if alarm["cause"] == "speed")
    bo.goto(other["url"])
    expect(bo.get_by_role("button", name="This is normal")).to_have_count(0)
    bo.get_by_role("button", name="Confirmed").click()
    expect(bo.locator("#history")).to_contain_text("marked it confirmed")
    bo.goto(scene)
    expect(bo.locator(".alike").first).to_be_visible()

    ann.goto(jogger["url"])
    press(ann, "t")
    expect(ann.locator("#effect")).to_have_text("6 of 7 alarms would go")
    expect(ann.get_by_role("alert").first).to_contain_text("1 confirmed alarm would go")
    check_page(ann)
    ann.get_by_label("Go ahead all the same").check()
    ann.get_by_role("button", name="Apply").click()
    expect(bo.locator(".alarm")).to_have_count(1)
    expect(bo.locator(".alarm")).to_contain_text("stayed still")

    ann.get_by_role("link", name="History").click()
    ann.get_by_role("button", name="Make current").click()
    expect(bo.locator(".alarm")).to_have_count(7)
    press(bo, "j")
    bo.get_by_role("button", name="Select these").first.click()
    chosen = bo.locator(".alarm > input:checked").count()
    press(bo, "u")
    expect(bo.locator(".alarm .badge.unsure")).to_have_count(chosen)

    ann.get_by_role("link", name="Teach", exact=True).click()
    expect(ann.locator("#rate-alarms")).to_have_text("7 alarms now")
    ann.get_by_role("slider", name="Sensitivity").press("Home")
    expect(ann.locator("#rate-alarms")).to_have_text(re.compile("About [0-6] alarms?, where there are 7 now"))
    ann.get_by_role("button", name="Exclude").first.click()
    expect(ann.locator("#oddest")).to_contain_text("Put back")
    assert set(portal.with_torch()) == set(portal.descendants("portal.jobs.child analysis"))
    check_page(ann)

    ann.get_by_role("button", name="Draw a shape").click()
    press(ann, " ", *["ArrowUp"] * 3, " ", *["ArrowLeft"] * 3, " ", "Enter")
    ann.get_by_role("button", name="Draw a box").click()
    drag(ann, ann.locator(".drawing"), (0.001, 0.65), (0.999, 0.999))
    expect(ann.locator("#zone-shapes polygon")).to_have_count(2)
    ann.get_by_role("button", name="Remove zone 1").click()
    ann.get_by_role("button", name="Preview zones").click()
    expect(ann.locator("#effect")).to_contain_text(
        "4 of 7 alarms would go"
    )  # the near lane's joggers, and the bag


def test_measuring_and_sharing(team, street, portal, tmp_path):
    ann, bo, (scene, (alarm, *_)) = team.ann, team.bo, team.scored(street.train[:2], [street.test])
    ann.goto(f"{scene}/measure")
    bo.goto(alarm["url"])
    bo.get_by_role("button", name="Confirmed").click()
    expect(ann.locator("#caveat")).to_contain_text("only what was reviewed")

    (tmp_path / "labels.csv").write_text("video,start_frame,end_frame\nsaturday,62,95\n")
    ann.get_by_label("Label files").set_input_files(tmp_path / "labels.csv")
    ann.get_by_role("button", name="Upload labels").click()
    expect(ann.locator("#understood")).to_contain_text("0:05.2–0:07.9 (frames 62–95)")
    check_page(ann)
    ann.get_by_role("button", name="Use the labels of 1 video").click()
    expect(ann.locator("#overall")).to_contain_text("Happenings caught1 of 1")
    ann.get_by_role("button", name="Run the studies").click()
    expect(ann.locator("#studies")).to_contain_text("Raw distances")

    def download(page, link):
        with page.expect_download() as started:
            page.get_by_role("link", name=link).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    rows = list(csv.DictReader(io.StringIO(download(ann, "Alarms as CSV").read_text("utf-8-sig"))))
    assert (rows[0]["verdict"], rows[0]["url"]) == ("confirmed", alarm["url"])
    ann.get_by_role("link", name="History").first.click()
    ann.get_by_label("Import a reference").set_input_files(download(ann, "Download reference 1"))
    ann.get_by_role("button", name="Import", exact=True).click()
    expect(ann.locator("#effect")).to_have_text(f"0 of {len(rows)} alarms would go")
    ann.get_by_role("button", name="Apply").click()
    ann.get_by_role("link", name="Measure").click()
    ann.get_by_label("Beside").select_option("1")
    ann.get_by_role("button", name="Show").click()
    expect(ann.locator(".roc polyline")).to_have_count(2)
    check_page(ann)

    ann.set_viewport_size({"width": 360, "height": 740})
    tabs = [
        scene.removeprefix(portal.url) + tab
        for tab in ("", "/footage", "/teach", "/measure", "/history", "/settings")
    ]
    others = (
        "/account",
        "/workers",
        "/inbox",
        "/notifications",
        f"/teams/{team.api.get('/teams')['items'][0]['id']}",
    )
    for path in ("/", *tabs, *others, f"/videos/{alarm['video']}", f"/alarms/{alarm['id']}"):
        assert ann.goto(portal.url + path).ok
        check_page(ann)
    ann.goto(f"{portal.url}/videos/{alarm['video'] - 1}")  # normal footage, which has no scores to draw
    expect(ann.locator("#readout")).to_have_attribute("data-frame", "0")
    press(ann, "i", "h", "+", ".")
    ann.wait_for_url("**?frame=1")
    check_page(ann)

    bo.get_by_role("link", name="See the current alarm here").click()
    expect(bo.get_by_role("button", name="Confirmed")).to_have_attribute("aria-pressed", "true")
    bo.get_by_text("Export", exact=True).click()
    page = download(bo, "Page to print")
    bo.context.set_offline(True)
    bo.goto(page.as_uri())
    assert (
        bo.locator("img").evaluate_all(
            "(all) => Promise.all(all.map(async (i) => (await i.decode(), i.naturalWidth)))"
        )
        == [256] * 2
    )
    assert len(re.findall(rb"/Type /Page\b", bo.pdf(format="A4"))) == 1

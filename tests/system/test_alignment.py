"""In Chromium, Firefox and WebKit, each frame is shown with its own overlay, and verdicts are kept."""

import base64
import json
from types import SimpleNamespace

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from tests.support.footage import encode, numbered
from tests.support.proxy import rewriting_proxy
from tests.support.variants import save
from tests.support.webdriver import BROWSERS, open_browser

EMAIL = "eve@example.org"
# Reads two numbers off the canvas: the stripes of the video, and those of the heat-map's bottom rows.
READ_PICTURE = """() => {
    const canvas = document.getElementById("picture");
    const small = new OffscreenCanvas(160, 80).getContext("2d");
    small.drawImage(canvas, 0, 0, 160, 80);
    const { data } = small.getImageData(0, 0, 160, 80);
    const pixel = (x, y) => data.subarray(4 * (160 * y + x));
    const number = (isSet) => [...Array(16).keys()].reduce((sum, bit) => sum + (isSet(bit) << bit), 0);
    const heated = ([red, , blue]) => red - blue > 30;
    return {
        video: number((bit) => pixel(10 * bit + 5, 5)[0] > 128),
        overlay: number((bit) => heated(pixel(20 * (bit % 8) + 5, 65 + 10 * (bit >> 3)))),
        readout: +document.getElementById("readout").dataset.frame,
    };
}"""
# Plays until it has seen so many frames, or the video ends, and pauses. It gives all that it saw.
WATCH_PICTURE = f"""const [count, done] = arguments;
    const button = document.getElementById("play");
    const video = document.querySelector(".screen video");
    const seen = [];
    function look() {{
        seen.push(({READ_PICTURE})());
        if (new Set(seen.map((each) => each.video)).size < count && !video.ended) {{
            return requestAnimationFrame(look);
        }}
        if (!video.ended) button.click();
        done(seen);
    }}
    button.click();
    look();
"""
DRAG_SLIDER = """const slider = document.getElementById("seek");
    slider.value = arguments[0];
    slider.dispatchEvent(new Event("input"));
"""


def numbered_overlay(response):
    """Heat each of the server's own rows to spell the frame that the server says it is of."""
    if "/overlays/" not in response.url.path or response.status_code != 200:
        return response.content
    data = response.json()
    levels = np.zeros((len(data["frames"]), 64), np.uint8)
    levels[:, 48:] = 31 * (np.array(data["frames"])[:, None] >> np.arange(16) & 1)
    return json.dumps(data | {"levels": base64.b64encode(levels.tobytes()).decode()}).encode()


def numbered_videos(folder):
    images = numbered(400, 256, 144)
    sideways = [np.rot90(image, -1) for image in images]
    uneven = [n + n // 7 + 8 * (n > 100) for n in range(400)]
    steady = np.arange(400) / 30
    return [
        encode(folder / "uneven.mp4", images, rate=30, stamps=uneven),
        encode(folder / "late.mp4", images, rate=30, stamps=[*range(90, 490)]),
        encode(folder / "late and uneven.mkv", images, rate=30, stamps=[30 + n for n in uneven]),
        save(folder / "turned.mp4", sideways, rate=30, after=lambda stream: stream.set_display_rotation(90)),
        save(folder / "hevc.mp4", images, rate=30, codec="libx265"),
        save(folder / "edited.mp4", images[:9] + images, [*steady[:9] - 0.3, *steady], rate=30),
    ]


@pytest.fixture(scope="module")
def site(portal, street, tmp_path_factory):
    """One scored scene for all the browsers, behind a proxy that numbers its heat-maps."""
    api = portal.add_user(EMAIL, "Browsers")
    files = numbered_videos(tmp_path_factory.mktemp("numbered"))
    scene = api.scene_with(street.train[:2], [*files, street.test])
    assert api.finish(api.post(f"/scenes/{scene}/score"))["state"] == "succeeded"
    videos = {video["name"]: video["id"] for video in api.get(f"/scenes/{scene}/videos")["items"]}
    with rewriting_proxy(portal.url, numbered_overlay) as url:
        pages = {file.name: f"{url}/videos/{videos[file.name]}" for file in files}
        yield SimpleNamespace(api=api, url=url, scene=scene, pages=pages)


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, site):
    with open_browser(request.param) as browser:
        browser.sign_in(site.url, EMAIL)
        yield browser


def read_picture(browser):
    return browser.run(f"return ({READ_PICTURE})()")


def expect_frame(browser, frame):
    browser.find("#readout", f"Frame {frame} ")
    browser.wait_for(lambda: read_picture(browser)["overlay"], "the heat-map has not come")
    browser.wait_for(lambda: not browser.run("return document.querySelector('.screen video').seeking"))
    assert read_picture(browser) == dict.fromkeys(("video", "overlay", "readout"), frame)


def open_video(browser, page, frame):
    browser.goto(f"{page}?frame={frame}")
    browser.find("label", "Top cells").click()
    browser.run("document.getElementById('picture').focus()")
    expect_frame(browser, frame)


def play_and_pause(browser, count, speed=1):
    """Check every picture that is shown meanwhile, and return the frame that was on screen at the pause.

    Firefox puts no usable stamp on a picture, so one that is copied late can be of a later frame. It is
    allowed the frames that play in a thirtieth of a second. The other browsers must be exact.
    """
    frames_out = speed if browser.driver.name == "firefox" else 0
    seen = browser.driver.execute_async_script(WATCH_PICTURE, count)
    for each in seen:
        assert each["overlay"] == each["readout"] == pytest.approx(each["video"], abs=frames_out), seen
    assert seen[-1]["readout"] > seen[0]["readout"]
    return seen[-1]["readout"]


def test_the_overlay_is_on_the_right_frame(browser, site):
    for page in site.pages.values():
        open_video(browser, page, 254)
        for key, frame in ((".", 255), (Keys.ARROW_RIGHT, 256), (",", 255)):
            browser.press(key)
            expect_frame(browser, frame)
        play_and_pause(browser, 8)

    open_video(browser, site.pages["uneven.mp4"], 270)  # browsers are given this one as it is
    browser.press("," * 30)  # quicker than it can seek
    expect_frame(browser, 240)
    play_and_pause(browser, 35)  # from one chunk of the heat-map into the next

    browser.run(DRAG_SLIDER, 10)
    expect_frame(browser, 10)
    browser.press("<<")  # so slowly that it can't reach the end, however busy the machine is
    expect_frame(browser, play_and_pause(browser, 3, speed=0.25))

    browser.run(DRAG_SLIDER, 10)
    expect_frame(browser, 10)
    browser.press(">>>>")
    play_and_pause(browser, 5, speed=4)

    trace = browser.find("#trace")
    for share in (0.9, 0.5):
        offset = round((share - 0.5) * trace.size["width"])
        # Without the pause, Plotly takes two clicks for a double click.
        ActionChains(browser.driver).pause(0.4).move_to_element_with_offset(
            trace, offset, 0
        ).click().perform()
        browser.wait_for(lambda share=share: abs(read_picture(browser)["readout"] - 400 * share) < 30)
        expect_frame(browser, read_picture(browser)["readout"])

    browser.find("button", "Zoom in").click()
    browser.run(DRAG_SLIDER, 20)
    expect_frame(browser, 20)
    start, end = browser.run("return document.querySelector('#trace .plot').layout.xaxis.range")
    assert start < 20 / 30 < end < 6
    browser.find(".playhead")


def test_verdicts_by_key_and_by_button(browser, site):
    def judged():
        alarms = site.api.get(f"/scenes/{site.scene}/alarms")["items"]
        return {alarm["id"]: alarm["verdict"] for alarm in alarms if alarm["verdict"]}

    def expect_verdicts(*verdicts):
        browser.wait_for(lambda: [*judged().values()] == [*verdicts], f"the verdicts are not {verdicts}")

    browser.goto(f"{site.url}/inbox?flat=1")
    browser.press("j", "c")
    browser.find(".alarm", "Confirmed")
    expect_verdicts("confirmed")
    (alarm,) = judged()
    browser.press("z")
    expect_verdicts()

    browser.goto(f"{site.url}/alarms/{alarm}")
    browser.find("#readout", "Frame")
    browser.find("button", "Unsure").click()
    expect_verdicts("unsure")
    browser.find("button[aria-pressed=true]", "Unsure")
    browser.press("z")
    expect_verdicts()

"""The player shows each frame with its own overlay and number."""

import base64

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import drag, press
from tests.support.footage import encode, numbered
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

"""Uploads from a real browser, over a connection that fails."""

import base64
import hashlib
import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import check_page
from tests.support.footage import lossless, numbered
from tests.support.server import wait_until


def drop(page, zone, *paths):
    """As from a file manager, which alone can drop a folder."""
    box, session = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send(
            "Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        )


def test_a_file_outlasts_a_proxys_limit_a_dropped_connection_and_a_reload(portal, new_page, tmp_path):
    api = portal.add_user("cy@example.org", "Resuming")
    scene, page = api.scene_with([], []), new_page(portal, "cy@example.org")
    path = lossless(
        tmp_path / "noise é.mkv", list(np.random.default_rng(0).integers(0, 256, (30, 200, 200, 3), np.uint8))
    )
    offsets = []

    def proxy(route):
        request = route.request
        if request.method != "PATCH":
            return route.continue_()
        offsets.append(int(request.headers["upload-offset"]))
        if len(offsets) == 1:
            return route.fulfill(status=413, body="<h1>Too large</h1>")
        return (
            route.abort() if len(offsets) == 3 or (offsets[-1] == 2e6 and not reloaded) else route.continue_()
        )

    reloaded = False
    page.route("**/uploads/*", proxy)
    page.goto(f"{portal.url}/scenes/{scene}/footage")
    page.get_by_label("Upload footage to search").set_input_files(path)
    wait_until(lambda: page.wait_for_timeout(50) or 2e6 in offsets, 30)
    assert offsets[:5] == [0, 0, 1e6, 1e6, 2e6]
    expect(page.locator(".uploads li")).to_contain_text("the connection dropped")

    page.reload()
    expect(page.locator(".uploads li")).to_contain_text(
        f"noise é.mkv: {200_000_000 // path.stat().st_size}% has arrived"
    )
    reloaded, before = True, len(offsets)
    page.get_by_label("Upload footage to search").set_input_files(path)
    expect(page.locator("#test-videos li")).to_contain_text("noise é.mkv")
    expect(page.locator(".uploads li")).to_have_count(0)
    assert min(offsets[before:]) == 2e6
    (video,) = api.get(f"/scenes/{scene}/videos")["items"]
    assert video["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_reload_lists_the_files_that_were_waiting_and_those_that_were_refused(portal, new_page, tmp_path):
    api = portal.add_user("flo@example.org", "Waiting")
    scene = api.scene_with([], [])
    page = new_page(portal, "flo@example.org")
    paths = [lossless(tmp_path / f"{count}.mkv", numbered(count)) for count in (3, 4, 5, 6)]
    paths[-1].write_bytes(b"Dear all")
    rows = page.locator(".uploads li")
    stalled = []

    def slow_link(route):
        if route.request.method == "PATCH":
            stalled.append(route)
        else:
            route.continue_()

    page.route("**/uploads/*", slow_link)
    page.goto(f"{portal.url}/scenes/{scene}/footage")
    page.get_by_label("Upload footage to search").set_input_files(paths)
    wait_until(lambda: page.wait_for_timeout(50) or len(stalled) == 2, 30)
    page.reload()
    expect(rows).to_contain_text([f"{path.name}: none of it has arrived" for path in paths])

    page.unroute("**/uploads/*")
    rows.first.get_by_role("button", name="Discard").click()
    page.get_by_label("Upload footage to search").set_input_files(paths[1:])
    expect(page.locator("#test-videos li")).to_have_count(2)
    expect(rows).to_have_text([re.compile("6.mkv: this is not a video")])
    page.reload()
    expect(rows).to_have_text([re.compile("6.mkv: this is not a video")])
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Dismiss").click()
    page.reload()
    expect(rows).to_have_count(0)


def test_a_file_that_is_chosen_before_the_script_has_loaded_is_uploaded(portal, new_page, tmp_path):
    api = portal.add_user("hasty@example.org", "Hasty")
    scene = api.scene_with([], [])
    page = new_page(portal, "hasty@example.org")
    stalled = []
    page.route("**/js/upload*.js", lambda route: stalled.append(route))
    page.goto(f"{portal.url}/scenes/{scene}/footage", wait_until="commit")
    page.get_by_label("Upload footage to search").set_input_files(lossless(tmp_path / "a.mkv", numbered(3)))
    wait_until(lambda: page.wait_for_timeout(50) or stalled, 30)
    stalled[0].continue_()
    expect(page.locator("#test-videos li")).to_contain_text("a.mkv")


def test_a_tus_client_can_send_chunked_bodies_but_no_more_than_it_announced(portal, street):
    """The official Java client sends them as POST, which it overrides, and with no Content-Length."""
    api = portal.add_user("gus@example.org", "Chunks")
    scene = api.scene_with([], [])
    content = street.test.read_bytes()
    metadata = f"filename {base64.b64encode(b'a.mp4').decode()},purpose {base64.b64encode(b'test').decode()}"
    tus = {"Tus-Resumable": "1.0.0"}
    announcing = tus | {"Upload-Length": str(len(content)), "Upload-Metadata": metadata}
    url = portal.url + api.send("POST", f"/scenes/{scene}/uploads", headers=announcing).headers["Location"]

    def send(method, offset, *chunks):
        headers = {
            "Upload-Offset": str(offset),
            "Content-Type": "application/offset+octet-stream",
            "X-HTTP-Method-Override": "PATCH",
        }
        response = api.send(method, url, headers=tus | headers, content=iter(chunks))
        assert "Content-Length" not in response.request.headers
        return response.status_code, api.get(url)["offset"]

    assert send("PATCH", 0, content[:700], content[700:1000]) == (204, 1000)
    assert send("POST", 1000, content[1000:-10]) == (204, len(content) - 10)
    assert send("POST", len(content) - 10, content[-10:], b"!") == (400, len(content) - 10)
    assert send("POST", len(content) - 10, content[-10:]) == (204, len(content))
    assert send("POST", len(content)) == (204, len(content))  # Java's last request can be empty
    (video,) = api.get(f"/scenes/{scene}/videos")["items"]
    assert video["sha256"] == hashlib.sha256(content).hexdigest()


def test_a_chunked_call_is_read_and_a_chunked_form_is_told_why_not(portal):
    api = portal.add_user("calls@example.org", "Calls")

    def send(path, content_type, *chunks):
        return api.send("POST", path, headers={"Content-Type": content_type}, content=iter(chunks))

    made = send("/scenes", "application/json", b'{"name":', b" " * 200_000, b'"Gate"}')
    assert (made.status_code, made.json()["name"]) == (201, "Gate")
    form = send(f"/scenes/{made.json()['id']}/videos", "multipart/form-data; boundary=a", b"--a--")
    assert (form.status_code, "Content-Length" in form.json()["detail"]) == (411, True)


def test_a_dropped_data_set_asks_once_for_its_rate_and_gives_its_masks_as_labels(
    portal, new_page, street, tmp_path
):
    api = portal.add_user("di@example.org", "Folders")
    scene, page = api.scene_with([], []), new_page(portal, "di@example.org")
    for name in ("Test001", "Test002", "Test003", "Test001_gt"):
        (folder := tmp_path / "Test" / name).mkdir(parents=True)
        (folder / "Thumbs.db").write_bytes(b"\0")
        for number, image in enumerate(numbered(120)):  # more than a browser lists at once
            level = 1 + int(name[6]) if name[7:] == "" else 255 * (20 <= number < 50)
            cv2.imwrite(str(folder / f"{number}.png"), np.clip(image // 30 * level, 0, 255).astype(np.uint8))
    page.goto(f"{portal.url}/scenes/{scene}/footage")
    drop(page, page.locator(".dropzone").last, tmp_path / "Test")
    expect(page.locator(".uploads .warning")).to_have_count(3)
    check_page(page)
    page.get_by_label("Frames a second").first.fill("10")
    page.get_by_role("button", name="Use this rate").first.click()
    expect(page.locator("#test-videos .grow a")).to_have_text(["Test001.zip", "Test002.zip", "Test003.zip"])
    assert {(v["fps"], v["duration"]) for v in api.get(f"/scenes/{scene}/videos")["items"]} == {(10, 12)}

    page.get_by_role("link", name="Measure").click()
    page.get_by_label("Or choose a folder of labels").set_input_files(tmp_path / "Test")
    expect(page.locator("#understood li")).to_contain_text("0:02.0–0:04.9 (frames 20–49)")
    mark, whole = (page.locator(f".timeline {part}").bounding_box() for part in ("rect", "svg"))
    assert (mark["x"] - whole["x"]) / whole["width"] == pytest.approx(20 / 119, abs=0.01)
    assert whole["x"] + whole["width"] < page.viewport_size["width"]
    expect(page.locator("#understood .warning")).to_contain_text("no labels for Test002.zip, Test003.zip")

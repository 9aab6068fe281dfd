"""What a reviewer waits for in Chromium, and then every list among many alarms, on Postgres."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import Row, seconds, signed_in
from benchmarks.recordings import BUSY, Recorder
from benchmarks.speed import jobs, populate
from tests.support.server import Api, installation

FILTERS = (
    *("verdict=none", "verdict=", "verdict=unsure", "verdict=none&flat=1", "assignee=me", "assignee=none"),
    *("cause=stay", "cause=camera", "object=bicycle", "since=2020-01-01", "until=2020-01-01", "start=30"),
    *("scene=50", "video=5000", "verdict=none&after=70000"),
)
PAGES = (
    *(f"/inbox?{query}" for query in FILTERS),
    *(
        f"/scenes/50{tab}"
        for tab in ("", "/footage", "/history", "/settings", "/teach", "/measure", "/status")
    ),
    *("/", "/videos/5000", "/alarms/70000", "/alarms/70000?inbox=1&verdict=none"),
    *("/pulse", "/notifications", "/workers", "/account", "/teams/1"),
)
LISTS = (
    *("/teams", "/scenes", "/workers", "/alarms/70000/comments", "/videos/5000/annotations"),
    *(f"/scenes/50/{what}" for what in ("videos", "jobs", "alarms", "alarms?verdict=none&offset=400")),
)
REPEATS = 20
USABLE = "() => document.getElementById('readout').dataset.frame && document.querySelector('#trace svg')"
PAINTED_AT = """() =>
    performance.timeOrigin + performance.getEntriesByName('first-contentful-paint')[0]?.startTime"""


def p95(times: list[float]) -> float:
    return 1000 * float(np.quantile(times, 0.95))


def each_list(page: Page, url: str, api: Api) -> Row:
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    with httpx.Client(base_url=url, cookies=cookies, trust_env=False) as browser:
        asks = [(path, browser.request) for path in PAGES] + [(path, api.send) for path in LISTS]
        times = {
            path: p95([send("GET", path).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)])
            for path, send in asks
        }
    print({path: round(taken) for path, taken in times.items()}, file=sys.stderr)
    worst = max(times, key=lambda path: times[path])
    under = f"{sum(taken < 150 for taken in times.values())} of {len(times)}"
    return (
        "Pages and API lists, among 200,000 alarms",
        "150 ms",
        under,
        f"`{worst}` takes {times[worst]:.0f} ms",
    )


def reviewing(page: Page, alarms: list[dict]) -> Iterator[Row]:
    cells = [f"/results/1/frames/{frame}/cells/270" for frame in range(100, 7400, 199)]
    taken = p95([seconds(page.request.get, path, fail_on_status_code=True) for path in cells])
    yield "Inspecting a cell of a new frame", "200 ms", f"{taken:.0f} ms", ""
    page.goto(f"{alarms[0]['url']}?inbox=1&verdict=none&video={alarms[0]['video']}")
    shown, playing = [], []
    for alarm in alarms[1:]:
        time.sleep(5)  # to judge this one
        began = time.time()
        page.keyboard.press("u")
        page.wait_for_url(f"{alarm['url']}?*", wait_until="commit")
        page.wait_for_function("() => document.querySelectorAll('x-loop[data-time]').length === 2")
        playing.append(time.time() - began)
        shown.append(page.wait_for_function(PAINTED_AT).json_value() / 1000 - began)
    loops = f"its loops play after {1000 * np.median(playing):.0f} ms"
    yield "From a verdict's key to the next alarm", "200 ms", f"{1000 * np.median(shown):.0f} ms", loops


def long_video(page: Page, video: int) -> Row:
    taken = seconds(
        lambda: (page.goto(f"/videos/{video}", wait_until="commit"), page.wait_for_function(USABLE))
    )
    loaded = page.evaluate("performance.getEntriesByType('resource').map((e) => [e.name, e.transferSize])")
    size = sum(size for name, size in loaded if ".json" in name) / 1e6
    return "The page of an eight-hour video", "1 s and 1 MB", f"{taken:.2f} s and {size:.2f} MB", ""


def measure(folder: Path, recorder: Recorder) -> Iterator[Row]:
    with installation(folder) as server, sync_playwright() as playwright:
        api = server.start().add_user("owner@example.org")
        scene = api.scene_with(recorder.training(), [recorder.record("busy", BUSY * 5)], method="full")
        jobs.run(api, scene, "score")
        alarms = api.get(f"/scenes/{scene}/alarms")["items"]
        long = api.upload(scene, recorder.small().record("day", BUSY * 480), "test")
        subprocess.run([sys.executable, "-m", populate.__name__], env=server.env, check=True)
        page = signed_in(playwright, server.url)
        yield from reviewing(page, alarms)
        yield long_video(page, long["id"])
        page.goto("about:blank")
        yield each_list(page, server.url, api)

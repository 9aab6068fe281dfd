"""Fifty reviewers at once for five minutes, while the worker fits and scores without a pause.

.venv/bin/python -m benchmarks.load [--seconds N]                  # the embedded set-up
.ci/services .venv/bin/python -m benchmarks.load [--seconds N]     # Postgres and Redis
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np

from benchmarks.common import machine
from benchmarks.speed.jobs import run
from tests.support.server import PASSWORD, Api, installation, sign_in
from xvad_engine.demo.clips import TEST, TRAINING

REVIEWERS, VIDEOS = 50, 6
THINKING = 5  # seconds for each alarm, on average
ADD_REVIEWERS = f"""
from portal.boot import start_django
start_django()
from portal.teams.accounts import add_user
for number in range({REVIEWERS}):
    add_user(f"reviewer{{number}}@example.org", {PASSWORD!r}, "Site", "reviewer")
"""


def review(browser: httpx.Client, number: int, alarms: list[dict], until: float) -> tuple[list, list[str]]:
    """Each answer's status and time, and the comments that were accepted."""
    chance, answers, said = random.Random(number), [], []

    def ask(method: str, path: str, **options: object) -> int:
        began = time.perf_counter()
        try:
            status = browser.request(method, path, **options).status_code
        except httpx.TransportError:
            status = 599
        answers.append((status, time.perf_counter() - began))
        return status

    for turn in count():
        time.sleep(chance.uniform(0, 2 * THINKING))
        if time.monotonic() > until:
            break
        alarm, text = chance.choice(alarms), f"@owner, note {turn} of reviewer {number}"
        video, frame = alarm["video"], alarm["peak_frame"]
        for path in (
            f"/alarms/{alarm['id']}",
            f"/videos/{video}/timeline.json",
            f"/videos/{video}/frames/{frame}.jpg",
            "/pulse",
        ):
            ask("GET", path)
        ask("GET", f"/videos/{video}/play", headers={"Range": "bytes=0-"})
        if turn % 5 == 0:
            ask("GET", "/inbox?verdict=")
        if ask("POST", f"/alarms/{alarm['id']}/comments", data={"text": text}) == 200:
            said.append(text)
        verdict = {"id": alarm["id"], "verdict": chance.choice(["normal", "confirmed"]), "was": ""}
        ask("POST", "/alarms/verdicts", data={"verdicts": json.dumps([verdict])})
    return answers, said


def add_night(api: Api, scene: int, test: Path, number: int) -> None:
    (night := test.with_stem(f"night-{number}")).hardlink_to(test)
    api.upload(scene, night, "test")


def main(folder: Path, seconds: float) -> int:
    variables = {name: os.environ.get(f"XVAD_TEST_{name}", "") for name in ("DATABASE_URL", "REDIS_URL")}
    train, test = [clip.write(folder) for clip in TRAINING[:2]], TEST.write(folder)
    with installation(folder, XVAD_PROXIES="1", **variables) as server, ThreadPoolExecutor(REVIEWERS) as pool:
        api = server.start().add_user("owner@example.org")
        subprocess.run([sys.executable, "-c", ADD_REVIEWERS], env=server.env, check=True)
        scene = api.scene_with(train, [], method="full")
        for number in range(VIDEOS):
            add_night(api, scene, test, number)
        run(api, scene, "score")
        # Each signs in from an address of their own, or the limit on sign-ins would stop them.
        browsers = [
            httpx.Client(
                base_url=server.url, headers={"X-Forwarded-For": f"192.0.2.{n}"}, timeout=60, trust_env=False
            )
            for n in range(REVIEWERS)
        ]
        list(pool.map(sign_in, browsers, (f"reviewer{n}@example.org" for n in count())))
        alarms, until, rounds = api.get("/alarms")["items"], time.monotonic() + seconds, 0
        reviewing = [pool.submit(review, browser, n, alarms, until) for n, browser in enumerate(browsers)]
        while time.monotonic() < until:
            add_night(api, scene, test, VIDEOS + rounds)
            run(api, scene, "fit")
            run(api, scene, "score")
            rounds += 1
        answers, said = ([each for done in reviewing for each in done.result()[part]] for part in (0, 1))
        videos = {alarm["video"] for alarm in alarms}
        stored = [
            c["text"] for video in videos for c in api.get(f"/videos/{video}/comments", limit=10_000)["items"]
        ]
    statuses, times = (
        Counter(status for status, _ in answers),
        np.quantile([t for _, t in answers], (0.5, 0.95, 1)),
    )
    print(f"{machine()}, {'Postgres and Redis' if variables['DATABASE_URL'] else 'embedded'}, {seconds:g} s")
    print(f"Answers: {dict(statuses)}; median, 95%, most: {(1000 * times).round()} ms")
    print(f"{len(said):,} comments accepted and {len(stored):,} stored")
    print(f"{rounds} rounds of upload, fit and score")
    return int(max(statuses) >= 400 or sorted(said) != sorted(stored))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, default=300)
    with TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), parser.parse_args().seconds))

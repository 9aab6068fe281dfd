"""What a release stored opens today, and a backup carries it to another installation."""

import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.released import RELEASES, contents, cut_to
from tests.support.server import Api, installation, sign_in
from xvad_engine import Reference
from xvad_engine.demo.clips import RUNNER

EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": ""}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


def test_a_released_reference_finds_the_demos_runner(release, street):
    first = max(
        Reference.load(release / "demo.xvad").score(street.test).events, key=lambda event: event.score
    )
    assert RUNNER.enters < first.peak_time < RUNNER.enters + 4


def test_a_released_folder_opens_whole_and_a_live_backup_carries_it(release, tmp_path):
    token, expected = json.loads((release / "contents.json").read_text()).values()
    shutil.copytree(release / "data", tmp_path / "old" / "data")
    backup = tmp_path / "backup.zip"
    with installation(tmp_path / "old", **EMBEDDED) as old, ThreadPoolExecutor() as pool:
        api = Api(old.start("--no-worker").url, token)
        assert cut_to(contents(api), expected) == expected
        saving, written = pool.submit(old.run, "backup", backup, check=True), []
        while not saving.done():
            written.append(api.post("/videos/1/comments", text="Meanwhile", frame=0)["id"])
        assert "2 accounts, 1 scene, 3 videos" in saving.result().stdout
        assert "already there" in old.run("backup", backup).stderr
        assert "already has accounts" in old.run("restore", backup).stderr
    assert backup.stat().st_mode & 0o077 == 0

    with installation(tmp_path / "new") as new:
        with zipfile.ZipFile(backup) as whole, zipfile.ZipFile(damaged := tmp_path / "bad.zip", "w") as part:
            for name in set(whole.namelist()) - {"rows/teams.token.jsonl"}:
                part.writestr(name, whole.read(name))
        assert "it is damaged" in new.run("restore", damaged).stderr
        new.run("restore", backup, check=True)
        api = Api(new.start().url, token)
        found, activity = contents(api), "/scenes/1/activity"
        kept = [comment["id"] for comment in api.get("/videos/1/comments", limit=10_000)["items"]]
        assert kept == written[: len(kept)] != []
        assert api.get(activity)["count"] == len(expected.pop(activity)) + len(kept)  # of one moment
        assert cut_to(found, expected) == expected

        alarm = found["/alarms"][0]
        with httpx.Client(base_url=new.url, trust_env=False) as browser:
            sign_in(browser, "reviewer@example.org")
            assert "Qui court là" in browser.get(f"/alarms/{alarm['id']}").text
        assert api.get(f"/videos/{alarm['video']}/frames/{alarm['peak_frame']}/cells/100")["answer"]
        assert api.finish(api.post("/scenes/1/fit"))["state"] == "succeeded"
        assert api.finish(api.post("/scenes/1/score"))["state"] == "succeeded"
        again = api.get("/alarms")["items"][0]
        assert (again["id"] != alarm["id"], again["verdict"]) == (True, "confirmed")

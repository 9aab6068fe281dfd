"""Several real workers that watch one folder, on Postgres."""

import os
import subprocess
from collections import Counter
from contextlib import ExitStack

import pytest

from tests.support.footage import encode, numbered
from tests.support.metrics import read_metrics
from tests.support.recorder import PATTERN, ZONE, name_at
from tests.support.server import ASKING, installation, wait_until

WORKERS = 3
FILES = 12
SEARCHES = "xvad_jobs_total", "search", "succeeded"

pytestmark = pytest.mark.skipif(not os.environ["DATABASE_URL"], reason="it is a test of Postgres's locking")


def test_each_file_is_taken_and_scored_once(street, tmp_path):
    made = tmp_path / "made"
    exports = tmp_path / "exports"
    log = tmp_path / "workers.log"
    names = [name_at("2026-10-20 01:00", 3600 * hour) for hour in range(FILES)]
    made.mkdir()
    exports.mkdir()
    for number, name in enumerate(names):
        encode(made / name, numbered(number + 24, 256, 144)[number:])

    with ExitStack() as stack:
        server = stack.enter_context(installation(tmp_path / "server", XVAD_METRICS_TOKEN="counts")).hurry()
        api = server.add_user("ada@example.org")
        server.start("--no-worker")
        output = stack.enter_context(log.open("a"))
        for _ in range(WORKERS):
            worker = subprocess.Popen([*server.command, "worker"], env=server.env, stderr=output)
            stack.enter_context(worker)
            stack.callback(worker.terminate)
        scene = api.scene_with(street.train[:2], [])
        fit = api.post(f"/scenes/{scene}/fit")
        clock = "--time-zone", ZONE, "--name-pattern", PATTERN
        server.run("import", "--watch", exports, "--scene", "Street", "--settle", "0", *clock, check=True)
        assert api.finish(fit)["state"] == "succeeded"
        wait_until(lambda: read_metrics(server)["xvad_workers",] == WORKERS, every=ASKING)

        made.rename(exports / "night")  # so that every worker finds all the files at once

        def is_done():
            figures = read_metrics(server)
            is_busy = figures["xvad_queue_depth", "analysis"] or figures["xvad_jobs_running", "analysis"]
            return figures[SEARCHES] >= FILES and not is_busy

        wait_until(is_done, every=ASKING)

        files = api.get(f"/scenes/{scene}/files")["items"]
        taken = api.get("/teams/1/audit", words="took")["items"]
        videos = api.get(f"/scenes/{scene}/videos", purpose="test")["items"]
        assert Counter(file["stage"] for file in files) == {"taken": FILES}
        assert sorted(entry["text"].split()[1] for entry in taken) == [f"night/{name}" for name in names]
        assert read_metrics(server)[SEARCHES] == FILES
        assert [api.send("GET", f"/videos/{v['id']}/scores.csv").status_code for v in videos] == [200] * FILES
        assert len([*server.data.glob("media/**/original.mp4")]) == FILES + 2
        assert "portal.watch" not in log.read_text()

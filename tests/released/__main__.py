import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.released import contents
from tests.support.footage import SMALL
from tests.support.server import installation
from xvad_engine.demo.clips import TEST, TRAINING

(target := Path(__file__).parent / version("xvad")).mkdir()
with (
    TemporaryDirectory() as name,
    installation(folder := Path(name), DATABASE_URL="", REDIS_URL="") as server,
):
    owner, reviewer = (server.add_user(f"{role}@example.org", role=role) for role in ("owner", "reviewer"))
    clips = TRAINING[0], replace(TEST, seconds=20), replace(TEST, name="binned.mp4", seconds=1)
    train, test, binned = (clip.write(folder, SMALL) for clip in clips)
    server.start()
    owner.finish(owner.post(f"/scenes/{owner.scene_with([train], [test], method='full')}/score"))
    owner.send("DELETE", f"/videos/{owner.upload(1, binned, 'test')['id']}").raise_for_status()
    alarm = owner.get("/alarms")["items"][0]
    reviewer.post(f"/alarms/{alarm['id']}/verdict", verdict="confirmed")
    first = reviewer.post(
        f"/alarms/{alarm['id']}/comments", text="Qui court là, @owner?", frame=alarm["peak_frame"]
    )
    owner.post(f"/alarms/{alarm['id']}/comments", text="I'll ask.", parent=first["id"])
    owner.post(f"/alarms/{alarm['id']}/assignee", assignee="reviewer@example.org")
    reviewer.post(f"/videos/{alarm['video']}/annotations", start_frame=3, end_frame=9, category="Walker")
    (target / "contents.json").write_text(
        json.dumps({"token": owner.token, "contents": contents(owner)}, indent=1)
    )
    (target / "demo.xvad").write_bytes(owner.send("GET", "/references/1/scene.xvad").content)
    server.stop()
    shutil.copytree(server.data / "media" / "teams", target / "data" / "media" / "teams")
    (target / "data" / "db").mkdir()
    with closing(sqlite3.connect(server.data / "db" / "xvad.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(target / "data" / "db" / "xvad.sqlite3")])

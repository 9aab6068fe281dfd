"""Two cameras' exports, from watched folders to the morning page, with a server that is killed midway."""

import re
import threading
from collections import Counter
from datetime import datetime
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import check_page
from tests.support.planted import Gravel, Street
from tests.support.recorder import PATTERN, ZONE, export, local, name_at, put
from tests.support.server import ASKING, installation, is_alive, wait_until

WORK = {"name": "Working hours", "days": [0, 1, 2, 3, 4], "start": "08:00", "end": "18:00"}
NOON, NIGHT, BAG = "2026-10-19 12:00", "2026-10-20 03:00", "2026-10-20 00:59:50"


def write_slowly(path, content, go_on):
    """It can't finish until `go_on` is set."""
    with path.open("wb", buffering=0) as file:
        while not go_on.wait(0.1):
            file.write(content[file.tell() :][:10])
        file.write(content[file.tell() :])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each camera is fitted. The gate has walkers in working hours, and nobody at other times."""
    folder, street, gravel = tmp_path_factory.mktemp("site"), Street(), Gravel()
    normal = {
        "Gate": [
            street.film(folder / name_at("2026-10-12 10:00"), 1, 32, spacing=7),
            street.film(folder / name_at("2026-10-12 23:00"), 2, 10, spacing=0),
        ],
        "Yard": [gravel.film(folder / name_at("2026-10-12 10:00", camera="ch2"), 1, 25, spacing=6)],
    }
    with installation(folder / "server", XVAD_LEASE_SECONDS="4", XVAD_METRICS_TOKEN="counts") as server:
        api, scenes, fits = server.add_user("ada@example.org"), {}, []
        server.start()
        for name, videos in normal.items():
            scenes[name] = scene = api.scene_with(videos, [], name=name, method="full")
            clock = {"time_zone": ZONE, "name_pattern": PATTERN, "periods": [WORK] * (name == "Gate")}
            api.send("PATCH", f"/scenes/{scene}/clock", json=clock).raise_for_status()
            fits.append(api.post(f"/scenes/{scene}/fit"))
        (gate := folder / "gate").mkdir()
        (yard := folder / "yard").mkdir()
        server.run("import", "--watch", gate, "--scene", "Gate", "--settle", "3", check=True)
        server.run("import", "--watch", yard, "--scene", "Yard", "--settle", "3", "--in-place", check=True)

        made, walk = folder / "made", list(street.frames(3, 7, street.plant("walk", 1, enters=0), spacing=0))
        slow, after = export(
            made,
            list(street.frames(5, 20, street.plant("stay", 1, enters=2), spacing=0)),
            BAG,
            [(0, 10), (10, 20)],
        )
        walks = [export(made, walk, start, [(0, 7)])[0] for start in (NOON, NIGHT)]
        runs = export(
            made,
            list(gravel.frames(7, 14, gravel.plant("speed", 1, enters=8), spacing=0)),
            "2026-10-19 21:59:53",
            [(0, 7), (7, 14)],
            camera="ch2",
        )
        assert [api.finish(fit)["state"] for fit in fits] == ["succeeded"] * 2

        def stages():
            return Counter(
                file["stage"] for pk in scenes.values() for file in api.get(f"/scenes/{pk}/files")["items"]
            )

        writer = threading.Thread(
            target=write_slowly, args=(gate / slow.name, slow.read_bytes(), go_on := threading.Event())
        )
        writer.start()
        try:
            for path in (after, *walks):
                put(gate / path.name, path.read_bytes())
            put(yard / runs[0].name, runs[0].read_bytes())
            wait_until(lambda: stages()["taken"] == 4 and api.get("/alarms")["count"], every=ASKING)
            children = server.descendants()
            server.process.kill()
            server.process.wait()
            put(yard / runs[1].name, runs[1].read_bytes())
            put(yard / name_at("2026-10-19 23:00", camera="ch2"), runs[1].read_bytes()[:5000])
            wait_until(lambda: not any(map(is_alive, children)))
            server.start()
            wait_until(lambda: stages() == {"taken": 5, "failed": 1, "waiting": 1}, every=ASKING)
        finally:
            go_on.set()
            writer.join()

        def all_scored():
            videos = [
                v for pk in scenes.values() for v in api.get(f"/scenes/{pk}/videos", purpose="test")["items"]
            ]
            return len(videos) == 6 and all(
                api.send("GET", f"/videos/{v['id']}/scores.csv").is_success for v in videos
            )

        wait_until(all_scored, every=ASKING)
        yield SimpleNamespace(server=server, api=api, scenes=scenes)


def alarms_of(site, camera):
    found = site.api.get(f"/scenes/{site.scenes[camera]}/alarms")["items"]
    return sorted((datetime.fromisoformat(each["started_at"]), each["cause"], each) for each in found)


def test_each_file_is_scored_once_and_each_happening_is_one_alarm_at_its_time(site):
    done = httpx.get(
        f"{site.server.url}/metrics", headers={"Authorization": "Bearer counts"}, trust_env=False
    ).text
    assert 'xvad_jobs_total{kind="search",outcome="succeeded"} 6.0' in done
    (left, cause, bag), _ = alarms_of(site, "Gate")
    assert (cause, bag["started_at"][-6:]) == ("stay", "+02:00")
    assert (
        local("2026-10-20 00:59:52")
        < left
        < local("2026-10-20 01:00")
        < local("2026-10-20 01:00:09")
        < datetime.fromisoformat(bag["ended_at"])
    )
    ((ran, cause, _),) = alarms_of(site, "Yard")
    assert (cause, local("2026-10-19 22:00:01") <= ran < local("2026-10-19 22:00:03")) == ("speed", True)


def test_the_same_walk_alarms_at_night_and_not_in_working_hours(site):
    walked, _, walk = alarms_of(site, "Gate")[-1]
    assert 0 < (walked - local(NIGHT)).total_seconds() < 2
    assert site.api.get(f"/alarms/{walk['id']}")["explanation"]["period"] == "Other times"
    assert site.api.get("/alarms", latest="2026-10-19T18:00")["count"] == 0


def test_from_a_missing_hour_and_a_failed_file_to_an_alarm(site, new_page):
    page = new_page(site.server, "ada@example.org", timezone_id="America/Chicago")
    page.get_by_role("link", name="Morning").click()
    expect(page.get_by_text("Gate has gone silent")).to_be_visible()
    page.get_by_label("Date").fill("2026-10-20")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_label("Gate at 02:00: Missing")).to_be_visible()
    page.get_by_label("Yard at 23:00: Failed").click()
    expect(page.get_by_text("ch2_20261019_230000.mp4: this MP4 has no index")).to_be_in_viewport()
    expect(page.locator("#top .alarm")).to_have_count(3)
    check_page(page)
    page.set_viewport_size({"width": 360, "height": 740})
    check_page(page)

    page.get_by_label(re.compile("Gate at 00:00: Scored.* 1 alarm")).click()
    page.locator(".alarm > a").click()
    expect(page.get_by_text("One happening, in 2 files")).to_be_visible()
    expect(page.locator("#readout")).to_contain_text("00:59:5")
    page.locator("#verdict-confirmed").click()
    wait_until(lambda: site.api.get("/alarms", verdict="confirmed")["count"])

    page.goto(f"{site.server.url}/scenes/{site.scenes['Gate']}/clock")
    page.get_by_label("The time in a file's name").fill("%d.%m.%Y %H")
    expect(page.locator("#preview")).to_contain_text("0 of 6")
    page.get_by_role("button", name=PATTERN).click()
    expect(page.locator("#preview")).to_contain_text("Tue 20 Oct 2026, 03:00:00 CEST")
    page.get_by_role("group", name="Period 2").get_by_label("Sun").check()
    page.get_by_role("button", name="Save periods").click()
    expect(page.get_by_text("Period 2: it has no name")).to_be_visible()
    expect(page).to_have_url(re.compile("/clock$"))
    check_page(page)

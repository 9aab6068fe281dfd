"""Real models, through a real worker."""

from playwright.sync_api import expect

from tests.support.server import wait_until


def test_sea_raft_through_celery_gives_the_command_lines_scores(on_sea_raft, checkpoint, stopped, street):
    stopped.env["XVAD_SEA_RAFT_WEIGHTS"] = str(checkpoint)
    server = stopped.start("--device", "cpu")
    api = server.add_user("owner@example.org")
    (worker,) = api.get("/workers")["items"]
    assert (worker["device"], sum(model.startswith("sea-raft:") for model in worker["models"])) == ("cpu", 1)
    scene = api.scene_with(on_sea_raft.train, [on_sea_raft.test], flow="sea-raft")
    job = api.post(f"/scenes/{scene}/score")

    # With the gpu queue's process frozen in the middle of that, other work still goes through.
    (child,) = wait_until(lambda: server.descendants("portal.jobs.child gpu"))
    child.suspend()
    other = api.scene_with(street.train[:2], [])
    assert api.finish(api.post(f"/scenes/{other}/fit"))["state"] == "succeeded"
    child.resume()

    assert api.finish(job)["state"] == "succeeded"
    assert [api.get(f"/scenes/{pk}")["reference_flow"] for pk in (scene, other)] == ["sea-raft", "dis"]
    assert api.scores(scene) == {on_sea_raft.test.stem: on_sea_raft.scores}

    assert server.with_torch() == [child]


def test_labels_arrive_on_the_alarm_page_and_for_any_frame_on_request(shared, stopped, new_page):
    ped2, server = shared / "footage" / "ped2", stopped.start()
    api = server.add_user("owner@example.org")
    scene = api.scene_with(
        sorted((ped2 / "train").iterdir())[:3], [ped2 / "test" / "Test004.mp4"], labeller="detr"
    )
    page = new_page(server, "owner@example.org")
    api.finish(api.post(f"/scenes/{scene}/score"))
    alarm = api.get(f"/scenes/{scene}/alarms")["items"][0]
    page.goto(alarm["url"])
    expect(page.locator("[data-objects]")).to_contain_text("Model-labelled by DETR", timeout=180_000)

    page.goto(f"{server.url}/videos/{alarm['video']}?frame=120")
    expect(page.locator("#readout")).to_have_attribute("data-frame", "120")
    page.get_by_role("button", name="Label this frame").click()
    expect(page.locator("#objects")).to_contain_text("truck")
    expect(page.locator("#objects h2")).to_have_text("Objects in frame 120")

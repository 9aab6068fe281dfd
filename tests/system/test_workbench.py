"""Teaching and measuring, in real browsers."""

import csv
import io
import re

from playwright.sync_api import expect

from tests.support.browser import check_page, drag, press


def test_teaching(team, joggers, portal):
    ann, bo, (scene, alarms) = team.ann, team.bo, team.scored([joggers.train], joggers.test, method="full")
    jogger, other, *_ = (alarm for alarm in alarms if alarm["cause"] == "speed")
    bo.goto(other["url"])
    expect(bo.get_by_role("button", name="This is normal")).to_have_count(0)
    bo.get_by_role("button", name="Confirmed").click()
    expect(bo.locator("#history")).to_contain_text("marked it confirmed")
    bo.goto(scene)
    expect(bo.locator(".alike").first).to_be_visible()

    ann.goto(jogger["url"])
    press(ann, "t")
    expect(ann.locator("#effect")).to_have_text("6 of 7 alarms would go")
    expect(ann.get_by_role("alert").first).to_contain_text("1 confirmed alarm would go")
    check_page(ann)
    ann.get_by_label("Go ahead all the same").check()
    ann.get_by_role("button", name="Apply").click()
    expect(bo.locator(".alarm")).to_have_count(1)
    expect(bo.locator(".alarm")).to_contain_text("stayed still")

    ann.get_by_role("link", name="History").click()
    ann.get_by_role("button", name="Make current").click()
    expect(bo.locator(".alarm")).to_have_count(7)
    press(bo, "j")
    bo.get_by_role("button", name="Select these").first.click()
    chosen = bo.locator(".alarm > input:checked").count()
    press(bo, "u")
    expect(bo.locator(".alarm .badge.unsure")).to_have_count(chosen)

    ann.get_by_role("link", name="Teach", exact=True).click()
    expect(ann.locator("#rate-alarms")).to_have_text("7 alarms now")
    ann.get_by_role("slider", name="Sensitivity").press("Home")
    expect(ann.locator("#rate-alarms")).to_have_text(re.compile("About [0-6] alarms?, where there are 7 now"))
    ann.get_by_role("button", name="Exclude").first.click()
    expect(ann.locator("#oddest")).to_contain_text("Put back")
    assert set(portal.with_torch()) == set(portal.descendants("portal.jobs.child analysis"))
    check_page(ann)

    ann.get_by_role("button", name="Draw a shape").click()
    press(ann, " ", *["ArrowUp"] * 3, " ", *["ArrowLeft"] * 3, " ", "Enter")
    ann.get_by_role("button", name="Draw a box").click()
    drag(ann, ann.locator(".drawing"), (0.001, 0.65), (0.999, 0.999))
    expect(ann.locator("#zone-shapes polygon")).to_have_count(2)
    ann.get_by_role("button", name="Remove zone 1").click()
    ann.get_by_role("button", name="Preview zones").click()
    expect(ann.locator("#effect")).to_contain_text(
        "4 of 7 alarms would go"
    )  # the near lane's joggers, and the bag

    ann.go_back()
    expect(ann.locator("#zone-shapes polygon")).to_have_count(1)
    ann.reload()
    expect(ann.locator("#zone-shapes polygon")).to_have_count(1)
    expect(ann.get_by_role("button", name="Preview zones")).to_be_enabled()


def test_measuring_and_sharing(team, street, portal, tmp_path):
    ann, bo, (scene, (alarm, *_)) = team.ann, team.bo, team.scored(street.train[:2], [street.test])
    ann.goto(f"{scene}/measure")
    bo.goto(alarm["url"])
    bo.get_by_role("button", name="Confirmed").click()
    expect(ann.locator("#caveat")).to_contain_text("only what was reviewed")

    (tmp_path / "labels.csv").write_text("video,start_frame,end_frame\nsaturday,62,95\n")
    ann.get_by_label("Label files").set_input_files(tmp_path / "labels.csv")
    ann.get_by_role("button", name="Upload labels").click()
    expect(ann.locator("#understood")).to_contain_text("0:05.2–0:07.9 (frames 62–95)")
    check_page(ann)
    ann.get_by_role("button", name="Use the labels of 1 video").dblclick(delay=40)
    expect(ann.locator("#overall")).to_contain_text("Happenings caught1 of 1")
    ann.get_by_role("button", name="Run the studies").click()
    expect(ann.locator("#studies")).to_contain_text("Raw distances")

    def download(page, link):
        with page.expect_download() as started:
            page.get_by_role("link", name=link).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    rows = list(csv.DictReader(io.StringIO(download(ann, "Alarms as CSV").read_text("utf-8-sig"))))
    assert (rows[0]["verdict"], rows[0]["url"]) == ("confirmed", alarm["url"])
    ann.get_by_role("link", name="History").first.click()
    ann.get_by_label("Import a reference").set_input_files(download(ann, "Download reference 1"))
    ann.get_by_role("button", name="Import", exact=True).click()
    expect(ann.locator("#effect")).to_have_text(f"0 of {len(rows)} alarms would go")
    ann.get_by_role("button", name="Apply").click()
    ann.get_by_role("link", name="Measure").click()
    ann.get_by_label("Beside").select_option("1")
    ann.get_by_role("button", name="Show").click()
    expect(ann.locator(".roc polyline")).to_have_count(2)
    check_page(ann)

    ann.set_viewport_size({"width": 360, "height": 740})
    tabs = [
        scene.removeprefix(portal.url) + tab
        for tab in ("", "/footage", "/teach", "/measure", "/history", "/settings")
    ]
    others = (
        "/account",
        "/workers",
        "/inbox",
        "/notifications",
        f"/teams/{team.api.get('/teams')['items'][0]['id']}",
    )
    for path in ("/", *tabs, *others, f"/videos/{alarm['video']}", f"/alarms/{alarm['id']}"):
        assert ann.goto(portal.url + path).ok
        check_page(ann)
    ann.goto(f"{portal.url}/videos/{alarm['video'] - 1}")  # normal footage, which has no scores to draw
    expect(ann.locator("#readout")).to_have_attribute("data-frame", "0")
    press(ann, "i", "h", "+", ".")
    ann.wait_for_url("**?frame=1")
    check_page(ann)

    bo.get_by_role("link", name="See the current alarm here").click()
    expect(bo.get_by_role("button", name="Confirmed")).to_have_attribute("aria-pressed", "true")
    bo.get_by_text("Export", exact=True).click()
    page = download(bo, "Page to print")
    bo.context.set_offline(True)
    bo.goto(page.as_uri())
    assert (
        bo.locator("img").evaluate_all(
            "(all) => Promise.all(all.map(async (i) => (await i.decode(), i.naturalWidth)))"
        )
        == [256] * 2
    )
    assert len(re.findall(rb"/Type /Page\b", bo.pdf(format="A4"))) == 1

"""Looking at an alarm and its cells, in real browsers."""

from playwright.sync_api import expect

from tests.support.browser import check_page, press
from tests.support.planted import Street

# The middle of the top cell's red outline in fractions of the picture, and the light in its top left corner.
READ_PICTURE = """() => {
    const canvas = document.getElementById("picture");
    const { data, width, height } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const red = [];
    for (let n = 0; n < width * height; n++) {
        if (data[4 * n] > 245 && data[4 * n + 1] < 55 && data[4 * n + 2] < 40) red.push(n);
    }
    const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
    const light = data[4 * (20 * width + 20) + 1];
    return red.length && { x: mean(red.map((n) => n % width)) / width, y: mean(red) / width / height, light };
}"""


def test_looking_at_a_cell_and_sharing_the_link(team, street):
    ann, bo, (_, (alarm, *_)) = team.ann, team.bo, team.scored(street.train, [street.test])
    ann.emulate_media(reduced_motion="no-preference")
    ann.goto(alarm["url"])
    loops = ann.locator(".explains x-loop[data-time]")
    expect(loops).to_have_count(2)
    ann.get_by_label("Hold still").check()
    ann.wait_for_function(
        "() => [...document.querySelectorAll('x-loop')].every((loop) => loop.dataset.time === '0')"
    )
    plain = loops.first.screenshot()
    press(ann, "a")
    expect(ann.get_by_label("Flow arrows")).to_be_checked()
    assert loops.first.screenshot() != plain

    ann.get_by_label("Frame", exact=True).fill(str(alarm["peak_frame"]))
    press(ann, "i")
    expect(ann.locator("#answer")).to_contain_text("It alarms")
    expect(ann.locator("#inspector tbody tr")).to_have_count(13)
    check_page(ann)
    ann.locator("#picture").click(position={"x": 5, "y": 5})
    press(ann, "ArrowRight")
    expect(ann.locator("#inspector h2")).to_have_text(f"Frame {alarm['peak_frame']}, row 1, column 2")
    expect(ann.locator("#answer")).to_contain_text("No alarm")

    bo.goto(ann.url)
    expect(bo.locator("#inspector h2")).to_have_text(ann.locator("#inspector h2").inner_text())
    expect(bo.locator("#readout")).to_have_attribute("data-frame", str(alarm["peak_frame"]))
    press(bo, "Escape")
    expect(bo.locator("#inspector")).to_be_hidden()


def test_the_weaker_of_two_alarms_at_once_has_its_own_cell_and_trace(team, tmp_path):
    world = Street()
    both = world.plant("speed", 1, enters=-1), world.plant("speed", 0, enters=-1)
    train = world.film(tmp_path / "ordinary.mp4", 1, 20)
    clip = world.film(tmp_path / "two.mp4", 0, 1.5, *both, spacing=0)
    _, (stronger, weaker) = team.scored([train], [clip], method="full")
    assert stronger["start_frame"] < weaker["peak_frame"] <= stronger["end_frame"]
    why = team.api.get(f"/alarms/{weaker['id']}")["explanation"]
    columns, rows = why["shape"]
    row, column = divmod(why["top_cells"][0], columns)

    page = team.ann
    page.goto(weaker["url"])
    seen = page.wait_for_function(READ_PICTURE).json_value()
    assert int(seen["x"] / why["grid"][2] * columns) == column
    assert int(seen["y"] / why["grid"][3] * rows) == row
    own = page.wait_for_function(
        "() => document.querySelector('#trace .plot').data?.find((line) => line.name === 'own')?.y"
    ).json_value()
    assert max(filter(None, own)) == weaker["score"]
    check_page(page)
    press(page, "i")
    expect(page.locator("#answer")).to_contain_text(f"it scores {weaker['score']:.1f} ")
    expect(page.locator("#answer")).to_contain_text(weaker["sentence"])

    page.get_by_role("navigation", name="Breadcrumb").get_by_role("link", name="two.mp4").click()
    page.wait_for_url("**/videos/**")
    on_video = page.wait_for_function(READ_PICTURE).json_value()
    assert on_video["y"] != seen["y"]
    assert seen["light"] < 0.7 * on_video["light"]

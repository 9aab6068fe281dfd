"""Looking at an alarm and its cells, in real browsers."""

from playwright.sync_api import expect

from tests.support.browser import check_page, press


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

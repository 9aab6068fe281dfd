import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import xvad_engine
from portal.jobs.requests import request_fit
from portal.review.anchors import same_as
from portal.review.models import Alarm
from portal.scenes.manage import create_scene
from portal.scenes.models import Extraction, Reference, Scene
from portal.scenes.stored import model_of
from tests.portal.helpers import add, listed, run_jobs, stored_files


def current(scene):
    return Scene.objects.get(pk=scene.pk).current


def causes(scene):
    return sorted(current(scene).alarms.values_list("cause", flat=True))


def tried(response):
    """The preview that a change leads to, once workers have done their part."""
    run_jobs()
    return response.json()["url"] if response.status_code == 200 else response.url


def change(person, scene, action, **fields):
    return tried(person.send(f"/references/{current(scene).pk}/{action}", **fields))


def apply(person, preview, **fields):
    page = person.submit(f"{preview}/apply", **fields)
    run_jobs()
    return page


def teach(person, *alarms):
    return tried(person.send("/alarms/lessons", alarms=[alarm.pk for alarm in alarms]))


def test_one_jogger_taught_removes_the_others_and_the_bag_stays(jogged, people):
    joggers, bag = (
        list(Alarm.objects.filter(cause="speed").order_by("video__name")),
        Alarm.objects.get(cause="stay"),
    )
    assert len(joggers) == 6
    extracted, preview = Extraction.objects.count(), teach(people.editor, joggers[0])
    going, staying = people.editor.page(preview).split('id="staying"')
    assert len(set(listed(going)) - {joggers[0].pk}) >= 0.8 * 5
    assert bag.pk in listed(staying)
    assert (current(jogged).number, len(listed(people.viewer.page("/inbox")))) == (
        1,
        7,
    )  # nothing has changed yet

    Scene.objects.update(false_alarms=20)  # for the next fit
    assert "Applied" in apply(people.editor, preview)
    assert Scene.objects.get().false_alarms == 20
    Scene.objects.update(false_alarms=None)
    assert (current(jogged).number, causes(jogged), Extraction.objects.count()) == (2, ["stay"], extracted)
    page = people.viewer.page(joggers[0].get_absolute_url())
    assert "taught it as normal, in reference 2" in page and "marked it normal" in page
    assert (
        "already been taught"
        in people.editor.send("/alarms/lessons", alarms=[joggers[0].pk]).json()["detail"]
    )

    people.editor.post(f"/scenes/{jogged.pk}/fit")
    run_jobs()
    assert (current(jogged).number, causes(jogged)) == (3, ["stay"])
    apply(people.editor, change(people.editor, jogged, "forget", index=0))
    assert causes(jogged) == ["speed"] * 6 + ["stay"]
    people.editor.submit(f"/references/{Reference.objects.get(number=2).pk}/current")
    assert (current(jogged).number, causes(jogged)) == (2, ["stay"])


def test_a_confirmed_alarm_goes_only_if_that_very_alarm_is_accepted(jogged, people):
    first, second, third, *_ = Alarm.objects.filter(cause="speed")
    people.reviewer.judge(second, "confirmed")
    preview = teach(people.editor, first)
    assert "1 confirmed alarm would go" in people.editor.page(preview)
    assert "a confirmed alarm would go" in apply(people.editor, preview)
    people.reviewer.judge(third, "confirmed")  # while the editor reads the warning
    assert "a confirmed alarm would go" in apply(people.editor, preview, accepted=f"[{second.pk}]")
    assert current(jogged).number == 1
    apply(people.editor, preview, accepted=f"[{second.pk}, {third.pk}]")
    assert causes(jogged) == ["stay"]
    assert "marked it confirmed" in people.viewer.page(second.video.get_absolute_url())


def test_a_draft_never_undoes_a_later_change_and_leaves_nothing_when_discarded(
    jogged, people, django_capture_on_commit_callbacks
):
    jogger, bag = Alarm.objects.filter(cause="speed")[0], Alarm.objects.get(cause="stay")
    one, other = teach(people.editor, jogger), teach(people.editor, bag)
    assert (
        people.viewer.browser.get(
            Alarm.objects.filter(reference__number=None)[0].get_absolute_url()
        ).status_code
        == 404
    )
    fit = request_fit(jogged, None)
    assert "it is being fitted" in people.editor.submit(f"{one}/apply")
    people.editor.post(f"/jobs/{fit.pk}/cancel")
    apply(people.editor, one)
    assert "another reference by now" in apply(people.editor, other)
    assert "no longer the current one" in people.editor.submit(
        f"/references/{jogger.reference_id}/zones", zones="[]"
    )

    draft, before = Reference.objects.get(number=None), stored_files()
    with django_capture_on_commit_callbacks(execute=True):
        people.editor.submit(f"{other}/discard")
        people.editor.submit(f"{one}/discard")  # it has been applied
    its_own = {path for path in before if re.search(rf"{draft.file}|/(maps|traces)/{draft.pk}\b", str(path))}
    assert (before - stored_files(), Reference.objects.count()) == (its_own, 2)


def test_work_and_links_survive_a_change_of_sensitivity_and_the_slider_foretells_it(jogged, people):
    stops = json.loads(
        html.unescape(re.search(r'data-stops="([^"]+)"', people.viewer.page(f"/scenes/{jogged.pk}/teach"))[1])
    )
    alarms = list(Alarm.objects.all())
    for alarm in alarms:
        people.reviewer.judge(alarm, "unsure")
        people.reviewer.post(f"/alarms/{alarm.pk}/comments", text=f"About {alarm.pk}.")
    strict = next(stop for stop in reversed(stops) if 0 < stop["alarms"] < len(alarms))
    apply(people.editor, change(people.editor, jogged, "sensitivity", false_alarms=strict["rate"]))
    assert current(jogged).alarms.count() == strict["alarms"]
    assert set(current(jogged).alarms.values_list("verdict", "comment_count")) == {("unsure", 1)}
    assert "fit again to use them" not in people.viewer.page(f"/scenes/{jogged.pk}")
    for alarm in alarms:
        assert f"About {alarm.pk}." in people.viewer.page(alarm.get_absolute_url())
    assert f"About {alarms[-1].pk}." in people.viewer.page(alarms[-1].video.get_absolute_url())

    apply(people.editor, change(people.editor, jogged, "sensitivity", false_alarms=600))
    assert current(jogged).alarms.filter(verdict="unsure", comment_count=1).count() >= len(alarms)
    apply(people.editor, change(people.editor, jogged, "sensitivity", false_alarms=""))
    assert model_of(current(jogged)).threshold == alarms[0].explanation.threshold
    assert "out of range" in people.editor.submit(
        f"/references/{current(jogged).pk}/sensitivity", false_alarms=0
    )


def test_a_zone_silences_its_place_in_the_portal_and_in_the_exported_file(jogged, people, joggers, tmp_path):
    bag = Alarm.objects.get(cause="stay")
    left, top, right, bottom = bag.box
    zone = [[left - 0.02, top], [right + 0.02, top], [right + 0.02, bottom], [left - 0.02, bottom]]
    apply(people.editor, change(people.editor, jogged, "zones", zones=[zone]))
    assert causes(jogged) == ["speed"] * 6
    result = current(jogged).results.get(video=bag.video)
    assert "a zone that is ignored" in people.viewer.page(
        f"/results/{result.pk}/frames/{bag.peak_frame}/cells/{bag.explanation.top_cells[0]}"
    )
    (tmp_path / "s.xvad").write_bytes(
        people.viewer.browser.get(f"/references/{current(jogged).pk}/scene.xvad").getvalue()
    )
    scores = "".join(xvad_engine.Reference.load(tmp_path / "s.xvad").score(joggers.test[-1]).trace.csv())
    assert scores == people.viewer.get(f"/videos/{bag.video_id}/scores.csv").getvalue().decode()


@pytest.mark.parametrize(
    ("zones", "words"),
    [
        ("[[[0, 0], [1, 1]]]", "not a shape"),
        ("[[[0, 0], [2, 0], [1, 1]]]", "not a shape"),
        ('[[["a", 0]]]', "not understood"),
        ("[[[0, 0], [1, 0], [1, 1], [0, 1]]]", "nothing to watch"),
    ],
)
def test_bad_zones_are_refused(scored, people, zones, words):
    assert words in people.editor.page(change(people.editor, scored, "zones", zones=zones))
    assert current(scored).number == 1


def test_the_oddest_training_moment_is_excluded_with_a_click_and_can_be_put_back(jogged, people):
    before = model_of(current(jogged))
    odd = before.oddest[0]
    assert (odd.cause, 20 < odd.peak_time < 36) == ("place", True)
    for index in (0, 1):  # both before a worker gets to the first
        people.editor.send(f"/references/{current(jogged).pk}/exclude", index=index)
    assert people.viewer.page(f"/scenes/{jogged.pk}/teach").count("Being excluded") == 2
    run_jobs()
    after = model_of(current(jogged))
    assert (current(jogged).number, len(current(jogged).recipe.excluded)) == (2, 2)
    assert odd.peak_frame not in after.moments["frame"] and odd.first_frame - 1 in after.moments["frame"]
    wall = slice(6 * 52, 9 * 52)
    assert after.normal.traffic.seen[-1, wall].sum() < before.normal.traffic.seen[-1, wall].sum() / 2
    apply(people.editor, change(people.editor, jogged, "restore", index=0))
    assert odd.peak_frame in model_of(current(jogged)).moments["frame"]


def test_the_papers_method_can_be_taught_too(scored, alarm, people):
    preview = teach(people.editor, alarm)
    assert alarm.pk in listed(people.editor.page(preview).split('id="staying"')[0])
    assert "fixed threshold" in people.editor.submit(
        f"/references/{scored.current_id}/sensitivity", false_alarms=1
    )


def test_a_reference_from_the_command_line_is_imported_without_its_footage(
    team, people, street, reference_file, result
):
    scene = create_scene(team, None, "Gate")
    video = add(scene, street.test, "test")

    def upload(content):
        return tried(
            people.editor.browser.post(
                f"/scenes/{scene.pk}/import", {"file": SimpleUploadedFile("g.xvad", content)}
            )
        )

    broken = upload(reference_file.read_bytes()[:5000])
    assert "not a reference file, or it is damaged" in people.editor.page(broken)
    assert "not been tried" in apply(people.editor, broken)
    apply(people.editor, upload(reference_file.read_bytes()))
    assert people.viewer.get(f"/videos/{video.pk}/scores.csv").getvalue().decode() == "".join(
        result.trace.csv()
    )
    assert "That footage is not here" in people.viewer.page(current(scene).alarms.first().get_absolute_url())
    assert "Where it has seen movement" in people.viewer.page(f"/scenes/{scene.pk}/teach")
    change(people.editor, scene, "exclude", index=0)
    assert "is not here. Fit again" in people.editor.page(f"/drafts/{Reference.objects.latest('pk').pk}")


def test_a_scan_can_be_taught_and_zoned(team, people, lone_clip):
    scene = create_scene(team, None, "Clip")
    add(scene, lone_clip, "test")
    people.editor.post(f"/scenes/{scene.pk}/scan")
    run_jobs()
    runner = current(scene).alarms.first()
    apply(people.editor, teach(people.editor, runner))
    assert (current(scene).number, same_as(runner, current(scene).alarms.all())) == (2, None)
    apply(people.editor, change(people.editor, scene, "zones", zones=[[[0, 0], [0.2, 0], [0, 0.2]]]))
    assert (current(scene).number, current(scene).is_scan, len(current(scene).recipe.lessons)) == (3, True, 1)
    assert "Take back" in people.editor.page(f"/scenes/{scene.pk}/teach")

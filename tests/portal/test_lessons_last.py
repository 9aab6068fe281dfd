"""What a team has taught a scene lasts through other changes, or is said to be lost."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.jobs.requests import request_fit
from portal.keeping import bin
from portal.review.models import Alarm
from portal.scenes.manage import create_scene
from portal.scenes.models import Reference, Scene, Video
from portal.scenes.stored import model_of
from tests.portal.helpers import add, run_jobs
from tests.portal.test_teaching import apply, change, current, teach, tried
from tests.support.footage import decode, encode
from xvad_engine.reference.amending import asked_false_alarms, with_false_alarms


def lessons(scene):
    """Return how many lessons the current reference lists, and how many its model holds."""
    reference = current(scene)
    return len(reference.recipe.lessons), sum(each.is_lesson for each in model_of(reference).segments)


def imported(person, scene, content):
    file = SimpleUploadedFile("gate.xvad", content)
    return tried(person.browser.post(f"/scenes/{scene.pk}/import", {"file": file}))


def test_a_lesson_outlasts_the_bin_and_is_not_listed_once_it_is_lost(scored, alarm, people):
    apply(people.editor, teach(people.editor, alarm))
    assert "What was taught from saturday.mp4 is lost" in people.editor.page(
        f"/videos/{alarm.video_id}/delete"
    )
    bin.put(alarm.video, people.editor.user)
    change(people.editor, scored, "exclude", index=0)
    assert (current(scored).number, lessons(scored)) == (3, (1, 1))
    request_fit(scored, None)
    run_jobs()
    assert (current(scored).number, lessons(scored)) == (4, (1, 1))

    assert "What was taught" in people.owner.page(f"/teams/{scored.team_id}/bin/empty")
    bin.empty(scored.team, people.owner.user)
    change(people.editor, scored, "exclude", index=0)
    assert current(scored).number == 4  # this exclusion waits for a person
    preview = f"/drafts/{Reference.objects.get(number=None).pk}"
    assert "of saturday.mp4 would no longer hold" in people.editor.page(preview)
    apply(people.editor, preview)
    assert (current(scored).number, lessons(scored)) == (5, (0, 0))


def test_a_lesson_that_an_older_reference_lists_but_lacks_is_marked(scored, alarm, people):
    first = current(scored)
    apply(people.editor, teach(people.editor, alarm))
    assert "Not in effect" not in people.viewer.page(f"/scenes/{scored.pk}/teach")
    Reference.objects.filter(pk=first.pk).update(recipe_json=current(scored).recipe_json)
    Scene.objects.update(current=first)
    assert "Not in effect" in people.viewer.page(f"/scenes/{scored.pk}/teach")


def test_a_failed_exclusion_says_why_and_can_be_made_again(scored, people):
    bin.put(scored.videos.filter(purpose="train").last(), people.editor.user)
    change(people.editor, scored, "exclude", index=0)
    page = people.editor.page(f"/scenes/{scored.pk}/teach")
    assert "Being excluded" not in page
    assert "some of the footage that it was fitted on is not here" in page


def test_an_imported_sensitivity_lasts_through_a_refit(jogged, people):
    Video.objects.filter(purpose="test").update(purpose="train", binned_at="2027-01-01T00:00Z")
    default = current(jogged)
    apply(people.editor, change(people.editor, jogged, "sensitivity", false_alarms=2.5))
    threshold = model_of(current(jogged)).threshold
    file = people.viewer.browser.get(f"/references/{current(jogged).pk}/scene.xvad").getvalue()
    people.editor.submit(f"/references/{default.pk}/current")

    apply(people.editor, imported(people.editor, jogged, file))
    assert Scene.objects.get().false_alarms == 2.5
    people.editor.post(f"/scenes/{jogged.pk}/fit")
    run_jobs()
    assert (current(jogged).number, model_of(current(jogged)).threshold) == (4, threshold)

    model = model_of(default)
    assert asked_false_alarms(model) is None
    for rate in (0.001, 0.3, 1, 7, 12.5, 100, 600):
        tuned = with_false_alarms(model, rate)
        assert with_false_alarms(model, asked_false_alarms(tuned)).threshold == tuned.threshold


def test_a_scans_sensitivity_lasts_through_another_scan(scored, people):
    Video.objects.filter(purpose="train").delete()
    Reference.objects.update(is_scan=True, recipe_json={"false_alarms": 40})
    people.editor.post(f"/scenes/{scored.pk}/scan")
    assert scored.jobs.filter(kind="fit").last().params["recipe"]["false_alarms"] == 40


@pytest.mark.parametrize("with_bad_video", [False, True])
def test_a_first_import_previews_the_alarms_that_it_gives(
    team, people, street, reference_file, result, tmp_path, with_bad_video
):
    scene = create_scene(team, None, "Gate")
    add(scene, street.test, "test")
    if with_bad_video:
        add(
            scene, encode(tmp_path / "square.mp4", [each[:, :144] for each in decode(street.test, 5)]), "test"
        )
    preview = imported(people.editor, scene, reference_file.read_bytes())

    page = people.editor.page(preview)
    assert f"It would raise {len(result.events)} alarms" in page
    assert ("1 video has not been scored" in page) == with_bad_video
    apply(people.editor, preview)
    assert Alarm.objects.filter(reference=current(scene)).count() == len(result.events)

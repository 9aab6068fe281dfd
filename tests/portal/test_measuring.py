import re
from importlib import import_module

import msgspec
import numpy as np
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

import xvad_engine
from portal.jobs.requests import request_fit
from portal.measure.comparing import compare
from portal.measure.models import LabelDraft, Labels, Study
from portal.review.anchors import same_as
from portal.review.models import Alarm
from portal.scenes.models import Reference, Scene
from tests.portal.forms import form_on
from tests.portal.helpers import add, run_jobs
from tests.support.commands import xvad

TABLE = "video,start_frame,end_frame\nsaturday,62,95\nsaturday,185,280\n"


def upload(person, scene, **files):
    sent = [SimpleUploadedFile(name.replace("_", "."), content) for name, content in files.items()]
    before, page = list(Labels.objects.values()), person.submit(f"/scenes/{scene.pk}/labels", files=sent)
    assert list(Labels.objects.values()) == before  # they are only shown so far
    apply = re.search(r'action="(/labels/\d+/apply)"', page)
    return page + (person.submit(apply[1]) if apply else "")


def test_figures_and_studies_equal_the_command_lines(scored, people, street, reference_file, tmp_path):
    (tmp_path / "labels.csv").write_text(TABLE)
    assert "1 video was labelled" in upload(people.editor, scored, labels_csv=TABLE.encode())
    xvad("score", reference_file, street.test, "-o", tmp_path / "out", "--no-reports", check=True)
    expected, (found,) = (
        xvad_engine.evaluate(tmp_path / "out", tmp_path / "labels.csv"),
        compare(scored, [scored.current], "labels").figures,
    )
    assert [*found.pop("videos").values()] == [pytest.approx(expected["videos"]["saturday"])]
    assert found == pytest.approx({name: expected[name] for name in found})
    page = people.viewer.page(f"/scenes/{scored.pk}/measure")
    assert f"<td>{expected['micro_auroc']:.1%}</td>" in page and "only what was reviewed" not in page
    assert people.viewer.browser.get(f"/results/{scored.current.results.get().pk}/trace.json").json()[
        "labels"
    ] == [[62, 95], [185, 280]]

    people.editor.submit(f"/scenes/{scored.pk}/studies")
    run_jobs()
    args = street.train[0].parent, street.test, "--labels", tmp_path / "labels.csv", "--json"
    findings = msgspec.json.decode(xvad("ablate", *args, check=True).stdout)
    assert Study.objects.get().findings == findings
    assert (findings[0]["micro_auroc"], findings[0]["fpr"]) == (expected["micro_auroc"], expected["fpr"])
    assert "Leave self out" in people.viewer.page(f"/scenes/{scored.pk}/measure")


def test_labels_that_fit_nothing_are_named_and_wipe_nothing(scored, people, street, tmp_path):
    other = add(scored, street.train[0], "test", "sunday.mp4")
    upload(people.editor, scored, labels_csv=TABLE.encode())
    kept = list(Labels.objects.values_list("video", "truths_json"))
    np.save(tmp_path / "short.npy", np.ones(7))
    for files, words in (
        ({"labels_csv": b"video,start_frame,end_frame\nmonday,1,2\n"}, "matches the labels for monday"),
        ({"labels_csv": b"video,start_frame,end_frame\nsaturday,1,99999\n"}, "its last frame is"),
        ({"labels_csv": b"a,b\n1,2\n"}, "labels.csv: no row names the columns"),
        ({"saturday_npy": (tmp_path / "short.npy").read_bytes()}, "it labels 7 frames"),
        ({"saturday_mat": b"x", "sunday_npy": b"y"}, "saturday.mat: this is not a MATLAB file"),
        ({"notes_txt": b"x"}, "no labels that can be read"),
        ({"notes_pdf": b"x"}, "no label file"),
    ):
        page = upload(people.editor, scored, **files)
        assert words in page and "/tmp" not in page, words
        assert list(Labels.objects.values_list("video", "truths_json")) == kept
    upload(people.editor, scored, more_csv=b"video,start_frame,end_frame\nsunday,1,2\n")
    assert {row.video.name: len(row.truths[0].spans) for row in Labels.objects.all()} == {
        "saturday.mp4": 2,
        "sunday.mp4": 1,
    }
    people.editor.submit(f"/videos/{other.pk}/labels/remove")
    assert Labels.objects.count() == 1


def test_times_are_placed_on_a_video_that_was_never_scored(scene, people, street):
    add(scene, street.test, "test")
    table = SimpleUploadedFile("a.csv", b"Video;Start;End\nSATURDAY.MP4;0:00:05;0:00:07,5\n")
    assert "frames are being counted" in people.editor.submit(f"/scenes/{scene.pk}/labels", files=[table])
    run_jobs()
    url = f"/labels/{LabelDraft.objects.get().pk}"
    assert "0:05.0–0:07.5 (frames 60–90)" in people.editor.page(url)
    people.editor.submit(f"{url}/discard")
    assert (LabelDraft.objects.count(), Labels.objects.count()) == (0, 0)


def test_figures_from_verdicts_cover_only_what_was_reviewed(scored, people):
    def figures():
        found = compare(scored, [scored.current], "verdicts").figures[0]
        return tuple(found[name] for name in ("frames", "happenings", "happenings_caught", "false_alarms"))

    def length(alarm):
        return alarm.end_frame - alarm.start_frame + 1

    real, false, unsure, *others = Alarm.objects.all()
    people.reviewer.judge(real, "normal")
    people.reviewer.judge(real, "confirmed", was="normal")
    people.reviewer.judge(false, "normal")
    people.reviewer.judge(unsure, "unsure")
    assert figures() == (length(real) + length(false), 1, 1, 1)
    quiet = next(
        f for f in range(2, 300) if not Alarm.objects.filter(start_frame__lte=f + 1, end_frame__gte=f - 1)
    )
    people.reviewer.post(
        f"/videos/{real.video_id}/annotations", start_frame=quiet, end_frame=quiet, category="Missed"
    )
    assert figures() == (length(real) + length(false) + 1, 2, 1, 1)
    page = people.viewer.page(f"/scenes/{scored.pk}/measure")
    frames = int(re.search(r"only what was reviewed:</b> \d+ of (\d+)", page)[1])
    people.reviewer.send(f"/videos/{real.video_id}/watched", watched="on")
    assert figures() == (frames - length(unsure), 2, 1, 1 + len(others))


def test_two_references_meet_the_same_frames_less_what_either_was_taught(scored, alarm, people, street):
    preview = people.editor.send("/alarms/lessons", alarms=[alarm.pk]).json()["url"]
    run_jobs()
    people.editor.submit(f"{preview}/apply")
    add(scored, street.test, "test", "sunday.mp4")
    request_fit(scored, None)
    run_jobs()
    upload(people.editor, scored, labels_csv=TABLE.encode())
    assert "1 video is left out" in people.viewer.page(f"/scenes/{scored.pk}/measure?b=1")
    people.editor.submit(f"/scenes/{scored.pk}/measure/score?b=1")
    run_jobs()
    found = compare(scored, [Scene.objects.get().current, Reference.objects.get(number=1)], "labels")
    taught = alarm.end_frame - alarm.start_frame + 1
    assert [own["frames"] for own in found.figures] == [found.frames - 2 * taught] * 2
    assert same_as(alarm, Scene.objects.get().current.alarms.all()) is None  # the refit kept the lesson
    assert people.viewer.page(f"/scenes/{scored.pk}/measure?b=1").count("<polyline") == 2


def events(scene):
    return {row.video.name: len(row.truths[0].spans) for row in Labels.objects.filter(video__scene=scene)}


def previewed(person, scene, name, table):
    """Return the form that would use this table."""
    file = SimpleUploadedFile(name, table.encode())
    return form_on(
        person.browser, person.browser.post(f"/scenes/{scene.pk}/labels", {"files": file}).url, "/apply"
    )


def test_a_corrected_table_gives_the_command_lines_figures(scored, people, street, reference_file, tmp_path):
    add(scored, street.train[0], "test", "sunday.mp4")
    (sunday := tmp_path / "sunday.mp4").write_bytes(street.train[0].read_bytes())
    people.editor.post(f"/scenes/{scored.pk}/score")
    run_jobs()
    previewed(people.editor, scored, "labels.csv", TABLE + "sunday,1,9\n").submit()

    corrected = previewed(people.editor, scored, "corrected.csv", TABLE)
    assert "no row for it, but labels.csv labelled events in it" in people.editor.page(corrected.page)
    corrected.submit()
    (tmp_path / "corrected.csv").write_text(TABLE)
    xvad("score", reference_file, street.test, sunday, "-o", tmp_path / "out", "--no-reports", check=True)
    assert events(scored) == {"saturday.mp4": 2, "sunday.mp4": 0}
    expected = xvad_engine.evaluate(tmp_path / "out", tmp_path / "corrected.csv")
    (found,) = compare(scored, [scored.current], "labels").figures
    assert (found["happenings"], found["tpr"]) == (expected["happenings"], pytest.approx(expected["tpr"]))


def test_a_person_decides_whether_an_omitted_video_keeps_its_labels(scored, people, street):
    sunday = add(scored, street.train[0], "test", "sunday.mp4")
    only_sunday = "video,start_frame,end_frame\nsunday,1,9\n"
    for table in (TABLE, only_sunday, TABLE):  # each is about one video, under the same name
        previewed(people.editor, scored, "labels.csv", table).submit()
    assert events(scored) == {"saturday.mp4": 2, "sunday.mp4": 1}

    previewed(people.editor, scored, "labels.csv", TABLE).submit(keep=[])
    assert events(scored) == {"saturday.mp4": 2, "sunday.mp4": 0}

    previewed(people.editor, scored, "labels.csv", TABLE + "sunday,1,9\n").submit()
    previewed(people.editor, scored, "labels.csv", TABLE).submit(keep=sunday.pk)
    assert events(scored) == {"saturday.mp4": 2, "sunday.mp4": 1}

    previewed(people.editor, scored, "labels.csv", TABLE + "sunday,1,9\n").submit()
    previewed(people.editor, scored, "labels.csv", TABLE)
    draft = LabelDraft.objects.get().pk
    assert [row["keeps"] for row in people.editor.get(f"/labels/{draft}").json()["rows"]] == [False, False]
    people.editor.post(f"/labels/{draft}/apply?keep=true")
    assert events(scored) == {"saturday.mp4": 2, "sunday.mp4": 1}

    misspelt = previewed(people.editor, scored, "labels.csv", TABLE + "sundy,1,9\n")
    assert "1 other video keeps its earlier labels" in people.editor.page(misspelt.page)


def test_studies_and_their_errors_are_shown_only_beside_the_labels_that_they_used(scored, people):
    def shown():
        is_current = [
            each["current"] for each in people.viewer.get(f"/scenes/{scored.pk}/studies").json()["items"]
        ]
        return "Leave self out" in people.viewer.page(f"/scenes/{scored.pk}/measure"), is_current

    upload(people.editor, scored, labels_csv=TABLE.encode())
    people.editor.submit(f"/scenes/{scored.pk}/studies")
    run_jobs()
    assert shown() == (True, [True])

    Study.objects.update(basis="")  # as a release left it
    import_module("portal.measure.migrations.0003_provenance").date_studies(apps, None)
    assert shown() == (True, [True])

    scored.jobs.filter(kind="study").update(error="The labels don't fit.")
    assert "The labels don" in people.viewer.page(f"/scenes/{scored.pk}/measure")
    upload(people.editor, scored, labels_csv=b"video,start_frame,end_frame\nsaturday,1,9\n")
    assert shown() == (False, [False])
    assert "The labels don" not in people.viewer.page(f"/scenes/{scored.pk}/measure")

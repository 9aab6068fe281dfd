import errno
import io
import json
import os
import shutil
import zipfile
from datetime import timedelta
from types import SimpleNamespace

import cv2
import pytest
from click.testing import CliRunner
from django.conf import settings
from django.utils import timezone

from portal.jobs.requests import request_score
from portal.scenes.models import Scene, Video
from portal.uploads import receiving
from portal.uploads.models import Upload
from tests.portal.helpers import TUS, run_jobs, stored_files
from tests.support.footage import decode
from xvad_cli import startup
from xvad_cli.main import main


def staged():
    return [path for path in settings.UPLOADS.rglob("*") if path.is_file() and path.suffix != ".lock"]


def offset_of(person, url):
    return int(person.browser.head(url, headers=TUS)["Upload-Offset"])


class Dropping(io.BytesIO):
    def read(self, size):
        if block := super().read(size):
            return block
        raise ConnectionResetError


def test_an_upload_goes_on_from_where_its_connection_dropped(scene, people, street, monkeypatch):
    editor, content = people.editor, street.test.read_bytes()
    monkeypatch.setattr(receiving, "BLOCK_BYTES", 1000)
    url = editor.begin(f"/scenes/{scene.pk}/uploads", "門 <b>é</b>.MP4", len(content))["Location"]
    assert url.startswith("/uploads/")  # no scheme or host, which a proxy would make wrong
    editor.append(url, 0, content, **{"wsgi.input": Dropping(content[:5000])})
    assert offset_of(editor, url) == 5000
    assert [editor.append(url, wrong, b"x").status_code for wrong in (0, 5001)] == [409, 409]
    assert editor.append(url, 5000, content).status_code == 400  # more than was announced
    assert "&quot;offset&quot;: 5000" in editor.page(f"/scenes/{scene.pk}/footage")
    assert people.owner.browser.head(url, headers=TUS).status_code == 404

    assert editor.append(url, 5000, content[5000:])["Upload-Offset"] == str(len(content))
    video = Video.objects.get()
    assert (video.name, editor.browser.get(url).json()["videos"]) == ("門 <b>é</b>.MP4", [video.pk])
    assert ([path.read_bytes() for path in stored_files()], staged()) == ([content], [])
    assert offset_of(editor, url) == len(content)


def test_a_batch_is_listed_before_any_byte_of_it_and_keeps_the_limits(scene, people):
    lengths = {"a.mp4": 9, "empty.mp4": 0, "huge.mp4": 10**30, "b.mp4": 5}
    files = [{"filename": name, "fingerprint": name, "length": length} for name, length in lengths.items()]
    path = f"/scenes/{scene.pk}/uploads"
    form = {"files": json.dumps(files), "purpose": "train", "fps": "12"}
    assert people.reviewer.browser.post(path, form).status_code == 403
    assert people.editor.browser.post(path, form | {"files": "[1]"}).status_code == 400

    first, empty, huge, last = people.editor.browser.post(path, form).json()["urls"]
    assert (empty, huge) == (None, None)
    assert [*Upload.objects.values_list("name", "purpose", "fps")] == [
        ("a.mp4", "train", 12),
        ("b.mp4", "train", 12),
    ]
    assert people.editor.append(first, 0, b"abc")["Upload-Offset"] == "3"
    assert last in people.editor.page(f"/scenes/{scene.pk}/footage")


def test_a_refusal_is_listed_until_the_file_is_added_again(scene, people, street, tmp_path):
    clip = tmp_path / "clip.mp4"
    for content, is_listed in ((b"Dear all", True), (street.test.read_bytes(), False)):
        clip.write_bytes(content)
        people.editor.drop(f"/scenes/{scene.pk}/uploads", clip, fingerprint=len(content))
        assert ("this is not a video" in people.editor.page(f"/scenes/{scene.pk}/footage")) == is_listed


def test_a_request_that_wakes_after_its_retry_writes_nothing(scene, people):
    url = people.editor.begin(f"/scenes/{scene.pk}/uploads", "a.mp4", 9)["Location"]

    def late(size):
        people.editor.append(url, 0, b"new")
        return b"old"

    with pytest.raises(receiving.OvertakenError):
        receiving.append(Upload.objects.get(), 0, late)
    assert [path.read_bytes() for path in staged()] == [b"new"]


def test_a_whole_upload_is_finished_after_a_crash(scene, people, street):
    content = street.test.read_bytes()
    url = people.editor.begin(f"/scenes/{scene.pk}/uploads", "a.mp4", len(content))["Location"]
    receiving.append(Upload.objects.get(), 0, io.BytesIO(content).read)
    assert (offset_of(people.editor, url), Video.objects.count()) == (len(content), 1)


def test_the_protocol_by_token(scene, people):
    api, url = people.editor.api, f"/api/v1/scenes/{scene.pk}/uploads"
    assert api.options(url)["Tus-Extension"] == "creation,expiration,termination"
    headers = TUS | {"Upload-Length": "4", "Upload-Metadata": "filename YS5tcDQ=,purpose dGVzdA==,empty"}
    for fault in ({"Upload-Length": "-1"}, {"Upload-Length": "0"}, {"Upload-Metadata": "filename /w=="}):
        assert api.post(url, headers=headers | fault).status_code == 400
    assert api.post(url, headers=headers | {"Tus-Resumable": "0.2.2"}).status_code == 412
    url = api.post(url, headers=headers)["Location"]
    assert api.head(url, headers=TUS)["Upload-Metadata"] == headers["Upload-Metadata"]
    headers = TUS | {"Upload-Offset": "0", "X-HTTP-Method-Override": "PATCH"}
    assert api.post(url, b"ab", "text/plain", headers=headers).status_code == 415
    assert api.post(url, b"ab", "application/offset+octet-stream", headers=headers)["Upload-Offset"] == "2"
    assert api.get(url, headers=TUS | {"X-HTTP-Method-Override": "DELETE"}).json()["offset"] == 2
    assert (api.delete(url, headers=TUS).status_code, staged()) == (204, [])
    assert api.head(url, headers=TUS).status_code == 404


def test_what_is_refused_or_abandoned_leaves_nothing(scene, team, people, tmp_path):
    (tmp_path / "letter.mp4").write_bytes(b"Dear all" * 99)
    for path in (f"/scenes/{scene.pk}/uploads", f"/teams/{team.pk}/scan"):
        _, outcome = people.editor.drop(path, tmp_path / "letter.mp4")
        assert (outcome["stage"], outcome["detail"][:31]) == ("refused", "letter.mp4: this is not a video")
    assert (Scene.objects.count(), staged(), stored_files()) == (1, [], set())

    people.editor.append(
        people.editor.begin(f"/scenes/{scene.pk}/uploads", "a.mp4", 9)["Location"], 0, b"abc"
    )
    for path in settings.UPLOADS.iterdir():
        os.utime(path, (0, 0))
    receiving.sweep()
    assert len(staged()) == 1
    Upload.objects.update(touched_at=timezone.now() - timedelta(days=8))
    receiving.sweep()
    assert (Upload.objects.count(), list(settings.UPLOADS.iterdir())) == (0, [])


def test_too_large_a_file_and_a_full_disk_are_refused_before_any_byte(scene, people, street, monkeypatch):
    editor, path = people.editor, f"/scenes/{scene.pk}/uploads"
    huge = editor.begin(path, "a.mp4", 201 * 10**9)
    assert (huge.status_code, "201 GB, and the limit is 200 GB" in huge.json()["detail"]) == (413, True)
    url = editor.begin(path, "a.mp4", 9)["Location"]
    editor.append(url, 0, b"abc")
    with monkeypatch.context() as patches:
        patches.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
        for full in (
            editor.begin(path, "b.mp4", 9),
            editor.append(url, 3, b"d"),
            editor.upload(scene, street.test, "test"),
        ):
            assert (full.status_code, "disk is too full" in full.json()["detail"]) == (507, True)
    assert editor.append(url, 3, b"d")["Upload-Offset"] == "4"
    monkeypatch.setenv("XVAD_MAX_FILE_GB", "0.00001")
    assert editor.upload(scene, street.test, "test").status_code == 413


def test_a_disk_that_fills_while_a_whole_upload_is_stored_loses_nothing(scene, people, street, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patches:
        patches.setattr(Video, "save", full)
        url, outcome = people.editor.drop(f"/scenes/{scene.pk}/uploads", street.test)
    assert "disk is too full" in outcome["detail"]
    assert people.editor.browser.get(url).json()["stage"] == "done"


def test_a_zip_becomes_its_videos_once_the_pictures_have_a_rate(scored, people, street, tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.write(street.train[0], "set/clips/monday.mp4")
        archive.writestr("set/clips/broken.mp4", "Dear all")
        for number, image in enumerate(decode(street.test), 1):
            data = cv2.imencode(".png", image[..., ::-1])[1].tobytes()
            archive.writestr(f"set/Test.1/{number}.png", data)
            archive.writestr(f"set/Test.1_gt/{number}.png", data)
    before = set(scored.videos.values_list("pk", flat=True))
    url, outcome = people.editor.drop(f"/scenes/{scored.pk}/uploads", tmp_path / "set.zip")
    assert (outcome["stage"], scored.videos.count()) == ("needs_rate", len(before))
    assert people.editor.browser.post(url, {"fps": 0}).status_code == 400
    outcome = people.editor.browser.post(url, {"fps": 12}).json()
    assert "broken.mp4: this is not a video" in outcome["detail"]
    assert (
        "monday.mp4 is the same footage as ordinary-day-1.mp4, which is normal footage" in outcome["detail"]
    )
    added = scored.videos.exclude(pk__in=before)
    assert {(video.name, video.fps) for video in added} == {("monday.mp4", None), ("Test.1.zip", 12)}

    request_score(scored, None)
    run_jobs()
    pictures, original = added.get(fps=12), scored.videos.get(name=street.test.name)
    scores = [
        people.viewer.get(f"/videos/{video.pk}/scores.csv").getvalue() for video in (pictures, original)
    ]
    assert scores[0] == scores[1]
    assert people.viewer.browser.get(f"/videos/{pictures.pk}/frames/7.jpg")["Content-Type"] == "image/jpeg"
    assert people.viewer.browser.get(f"/videos/{pictures.pk}/play")["Content-Type"] == "video/mp4"


def test_import_copies_footage_once_and_leaves_the_originals(team, street, tmp_path, monkeypatch):
    monkeypatch.setattr(startup, "open_installation", lambda data: None)  # the tests' database is open
    shutil.copy(street.test, tmp_path)
    (tmp_path / "bad.mp4").write_text("Dear all")

    def run(*args):
        return CliRunner().invoke(
            main, ["import", str(tmp_path), "--purpose", "test", "--scene", "Gate", *args]
        )

    assert "there is no such scene" in run().stderr
    first, again = run("--team", "site"), run()
    assert (first.stdout, again.stdout) == (
        "saturday.mp4: added to Gate\n",
        "saturday.mp4: already in Gate\n",
    )
    assert (first.exit_code, "bad.mp4: this is not a video" in first.stderr) == (1, True)
    assert [path.read_bytes() for path in stored_files()] == [(tmp_path / "saturday.mp4").read_bytes()]

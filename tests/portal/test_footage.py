import hashlib

import numpy as np
import pytest
from django.conf import settings
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from portal import media
from portal.jobs.models import Job
from portal.jobs.requests import request_score
from portal.jobs.work import copy
from portal.review.views.player import timestamp_corners
from portal.scenes.models import Video
from portal.scenes.playback import playback
from tests.portal.helpers import add, run_jobs, run_next, stored_files
from tests.support.footage import decode, encode


def test_an_upload_is_kept_untouched_and_sending_it_again_changes_nothing(scene, people, street):
    first, again = (people.editor.upload(scene, street.test, "test") for _ in range(2))
    assert (first.status_code, again.status_code, again.json()["id"]) == (201, 200, first.json()["id"])
    assert first.json()["sha256"] == hashlib.sha256(street.test.read_bytes()).hexdigest()
    assert [path.read_bytes() for path in stored_files()] == [street.test.read_bytes()]
    assert (
        "same footage as saturday.mp4" in people.editor.upload(scene, street.test, "train").json()["notice"]
    )


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "the file is empty"), (b"Dear all" * 99, "this is not a video")]
)
def test_what_is_not_a_video_is_refused_and_leaves_nothing(scene, people, tmp_path, content, cause):
    (tmp_path / "letter.mp4").write_bytes(content)
    response = people.editor.upload(scene, tmp_path / "letter.mp4", "test")
    assert response.status_code == 400
    assert response.json()["detail"].startswith(f"letter.mp4: {cause}")
    assert not Video.objects.exists()
    assert not stored_files()
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.glob("*.upload*"))


@pytest.mark.parametrize("fps", ["0", "-3", "nan", "inf", "1e9", "fast"])
def test_a_useless_rate_is_refused(scene, people, street, fps):
    assert people.editor.upload(scene, street.test, "test", fps=fps).status_code in (400, 422)


def test_a_stated_rate_sets_the_times(scored, people, street):
    video = people.editor.upload(scored, street.test, "test", fps=10).json()["id"]
    request_score(scored, None)
    run_jobs()
    assert b"\n20,2.000000," in people.viewer.get(f"/videos/{video}/scores.csv").getvalue()


def test_a_rate_that_seems_wrong_is_named(jogged, joggers, tmp_path):
    video = add(jogged, encode(tmp_path / "fast.mp4", decode(joggers.train, 100), rate=30), "test")
    request_score(jogged, None)
    run_jobs()
    assert Video.objects.get(pk=video.pk).notice.startswith("fast.mp4: it says that it runs at 30 frames")


def test_ranges(scene, people, street, monkeypatch):
    url, content = f"/videos/{add(scene, street.test, 'test').pk}/play", street.test.read_bytes()
    size = len(content)
    monkeypatch.setattr(media, "MAX_RANGE_BYTES", 1000)
    for asked, (start, stop) in {
        "5-9": (5, 10),
        "7-": (7, 1007),
        "-4": (size - 4, size),
        f"{size - 1}-{size + 9}": (size - 1, size),
    }.items():
        response = people.viewer.browser.get(url, headers={"Range": f"bytes={asked}"})
        assert (response.status_code, response.content) == (206, content[start:stop])
        assert response["Content-Range"] == f"bytes {start}-{stop - 1}/{size}"
    assert people.viewer.browser.get(url, headers={"Range": f"bytes={size}-"}).status_code == 416
    assert people.viewer.browser.get(url, headers={"Range": "nonsense"}).getvalue() == content


def test_a_format_that_browsers_lack_gets_its_alarms_clips_first_and_then_a_copy(
    scored, street, tmp_path, monkeypatch
):
    video = add(
        scored, encode(tmp_path / "old.avi", decode(street.test), codec="mpeg4", options={"b": "2M"}), "test"
    )
    job = request_score(scored, None)
    run_jobs(lane="analysis")
    assert Job.objects.get(pk=job.pk).state == "succeeded"  # without waiting for the copy
    assert playback(video).job.state == "queued"

    top, offered, encode_really = video.alarms.first(), {}, copy._encode

    def watch(attempt, frames, name):
        offered[name] = playback(Video.objects.get(pk=video.pk), top.peak_frame)
        encode_really(attempt, frames, name)

    monkeypatch.setattr(copy, "CLIPS_BEYOND_SECONDS", 1)
    monkeypatch.setattr(copy, "CLIP_REACH_SECONDS", 2.01)
    monkeypatch.setattr(copy, "_encode", watch)
    assert run_next(lane="copies").state == "succeeded"
    meanwhile = offered[video.copy_file]
    assert (meanwhile.url, meanwhile.offset) == (
        f"/videos/{video.pk}/clips/{top.peak_frame - 24}.mp4",
        pytest.approx(top.peak_time - 2),
    )
    assert playback(Video.objects.get(pk=video.pk)).url == f"/videos/{video.pk}/play"
    assert len(decode(settings.MEDIA_ROOT / video.copy_file)) == len(decode(street.test))


@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([1 / 25, 1 / 25, 1001 / 30000, 0, 90]), min_size=1, max_size=40))
def test_a_few_corners_give_back_every_timestamp(steps):
    times = np.cumsum([0, *steps])
    frames, at = np.cumsum(timestamp_corners(times), 1) / [[1], [1e6]]
    assert np.interp(np.arange(len(times)), frames, at) == pytest.approx(times, abs=1e-6)
    assert len(frames) == 2 + np.count_nonzero(np.diff(steps))

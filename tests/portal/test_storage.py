"""Storing and removing files, on a disk and in a bucket, when the store is strict or refuses."""

import errno
import os
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from portal.keeping import bin, strays
from portal.keeping.models import Stray
from portal.keeping.tidying import tidy
from portal.storage import storage
from portal.teams.models import Team
from portal.watch.manage import watch
from portal.watch.models import Arrival
from tests.portal.helpers import add, do_rounds, stored_files
from tests.support.bucket import BUCKET, KEYS, seaweed, strict_proxy
from tests.support.recorder import put


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("s3")) as client:
        yield client


@pytest.fixture
def proxy(s3, settings, monkeypatch):
    """The portal keeps its files in the bucket, which it reaches through this strict proxy."""
    with strict_proxy(s3.meta.endpoint_url) as server:
        for name, value in (KEYS | {"AWS_ENDPOINT_URL": server.url}).items():
            monkeypatch.setenv(name, value)
        settings.BUCKET = BUCKET
        settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "portal.s3.BucketStorage"}}
        yield server


def keys_in(s3, folder):
    return [each["Key"] for each in s3.list_objects_v2(Bucket=BUCKET, Prefix=folder).get("Contents", [])]


def metrics(settings):
    settings.METRICS_TOKEN = "secret"
    return Client().get("/metrics", headers={"Authorization": "Bearer secret"}).text


def test_a_store_that_requires_content_md5_deletes_for_good(proxy, s3, scene, clip, tmp_path):
    video = add(scene, put(tmp_path / "a.mp4", clip()), "test")
    assert keys_in(s3, video.folder) == [video.file]

    bin.purge(video)
    strays.sweep()

    assert keys_in(s3, video.folder) == []
    assert not Stray.objects.exists()


def test_a_key_that_the_store_keeps_is_reported_and_holds_up_no_other(
    proxy, s3, team, settings, monkeypatch, caplog
):
    monkeypatch.setattr("portal.s3.KEYS_PER_DELETE", 1)
    top = f"teams/{team.pk}/kept"
    for name in ("first/a", "first/b", "second/a"):
        storage.save(f"{top}/{name}", ContentFile(b"footage"))
    proxy.kept.append(f"{top}/first/a")

    strays.doom(f"{top}/first", f"{top}/second")
    strays.sweep()

    assert keys_in(s3, top) == proxy.kept
    assert f"{top}/first/a was not removed: Locked" in caplog.text
    assert "xvad_failed_removals 1.0" in metrics(settings)
    assert [each.name for each in strays.failed_removals(team)] == [f"{top}/first"]
    assert not strays.failed_removals(Team.objects.create(name="Other")).exists()

    proxy.kept.clear()
    Stray.objects.update(failed_at=timezone.now() - timedelta(minutes=2))
    strays.sweep()

    assert keys_in(s3, top) == []
    assert "xvad_failed_removals 0.0" in metrics(settings)


def test_a_file_that_the_disk_keeps_holds_up_no_other(team, monkeypatch):
    def unlink(path, *, real=os.unlink, **options):
        if os.fspath(path).endswith("locked"):
            raise PermissionError(errno.EPERM, "Operation not permitted")
        real(path, **options)

    top = f"teams/{team.pk}"
    for name in ("first/x/locked", "first/x/other", "first/y/locked", "first/y/other", "second/other"):
        storage.save(f"{top}/{name}", ContentFile(b"footage"))

    strays.doom(f"{top}/first", f"{top}/second")
    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", unlink)
        strays.sweep()

    assert [path.name for path in stored_files()] == ["locked", "locked"]
    assert [each.error for each in strays.failed_removals(team)] == ["Operation not permitted"]


def test_a_leftover_that_the_store_keeps_holds_up_no_other_videos_tidying(proxy, s3, scene, clip, tmp_path):
    videos = [add(scene, put(tmp_path / f"{number}.mp4", clip(number)), "test") for number in range(2)]
    for video in videos:
        storage.save(video.features_file("unfinished", 0), ContentFile(b"half"))
    proxy.kept.append(videos[0].features_file("unfinished", 0))

    tidy()

    assert [len(keys_in(s3, video.folder)) for video in videos] == [2, 1]


def test_a_watched_file_that_the_store_refuses_is_shown_and_given_up(
    proxy, scene, people, clip, tmp_path, settings
):
    put(tmp_path / "gate.mp4", clip())
    watch(scene, tmp_path, settle_seconds=0)
    proxy.is_read_only = True
    page = f"/scenes/{scene.pk}/clock"

    do_rounds()
    assert "gate.mp4: it could not be taken (the S3 store refused it" in people.viewer.page(page)
    assert Arrival.objects.get().stage == "waiting"

    for _ in range(2):
        Arrival.objects.update(due_at=timezone.now())
        do_rounds()
    assert "xvad_watched_files_failed 1.0" in metrics(settings)
    assert Arrival.objects.get().due_at > timezone.now() + timedelta(minutes=2)

    Arrival.objects.update(due_at=timezone.now(), attempts=29)
    do_rounds()
    assert Arrival.objects.get().due_at is None

    proxy.is_read_only = False
    people.editor.submit(f"{page}/retry")
    do_rounds()
    assert scene.videos.get().name == "gate.mp4"
    assert "could not be taken" not in people.viewer.page(page)

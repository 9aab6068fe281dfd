import shutil
from functools import lru_cache
from types import SimpleNamespace

import numpy as np
import pytest
from django.apps import apps
from django.conf import settings
from django.core import serializers
from django.core.cache import cache
from django.db import transaction

from portal.jobs.requests import request_score
from portal.scenes.manage import create_scene
from portal.scenes.models import Scene
from portal.teams.models import Role, Team
from tests.portal.everything import ids  # noqa: F401
from tests.portal.helpers import Person, add, run_jobs
from tests.support.footage import encode, numbered
from xvad_engine.flow.dis import DisFlow


@pytest.fixture(autouse=True)
def _clean_slate(db):
    yield
    shutil.rmtree(settings.MEDIA_ROOT / "teams", ignore_errors=True)
    shutil.rmtree(settings.UPLOADS)
    settings.UPLOADS.mkdir()
    cache.clear()


@lru_cache(maxsize=1500)
def _flow(shape, *pictures, compute=DisFlow()._flow):  # noqa: B008
    return compute(*(np.frombuffer(picture, np.uint8).reshape(shape) for picture in pictures))


@pytest.fixture(autouse=True)
def _flow_once(monkeypatch):
    """These tests read the same few clips again and again. The engine's compute every flow."""
    monkeypatch.setattr(DisFlow, "_flow", lambda _, a, b: _flow(a.shape, a.tobytes(), b.tobytes()).copy())


@pytest.fixture
def team():
    return Team.objects.get_or_create(name="Site")[0]


@pytest.fixture
def people(team):
    """One of each role, and the owner of another team."""
    members = {role.value: Person(f"{role}@example.org", team, role) for role in Role}
    stranger = Person("stranger@example.org", Team.objects.create(name="Elsewhere"), Role.OWNER)
    return SimpleNamespace(**members, stranger=stranger)


@pytest.fixture
def scene(team):
    return create_scene(team, None, "Street", "paper")


@pytest.fixture
def stocked(scene, street):
    """A scene with footage that has not been fitted."""
    for path in street.train:
        add(scene, path, "train")
    add(scene, street.test, "test")
    return scene


def _snapshot(blocker, folder, method, train, test):
    with blocker.unblock(), transaction.atomic():
        scene = create_scene(Team.objects.create(name="Site"), None, "Street", method)
        for purpose, paths in (("train", train), ("test", test)):
            for path in paths:
                add(scene, path, purpose)
        request_score(scene, None)
        run_jobs()
        models = [m for m in apps.get_models() if m.__module__.startswith("portal.")]
        rows = serializers.serialize("json", [row for model in models for row in model.objects.all()])
        transaction.set_rollback(True)
    return rows, shutil.move(settings.MEDIA_ROOT / "teams", folder)


def _restore(rows, files):
    for row in serializers.deserialize("json", rows):
        row.save()
    shutil.copytree(files, settings.MEDIA_ROOT / "teams")
    return Scene.objects.get()


@pytest.fixture(scope="session")
def _scored_once(django_db_setup, django_db_blocker, street, tmp_path_factory):
    return _snapshot(
        django_db_blocker, tmp_path_factory.mktemp("media"), "paper", street.train, [street.test]
    )


@pytest.fixture(scope="session")
def _jogged_once(django_db_setup, django_db_blocker, joggers, tmp_path_factory):
    return _snapshot(
        django_db_blocker, tmp_path_factory.mktemp("media"), "full", [joggers.train], joggers.test
    )


@pytest.fixture
def scored(_scored_once):
    """A copy of a scene that real jobs have fitted and scored. Ask for it before `people`."""
    return _restore(*_scored_once)


@pytest.fixture
def jogged(_jogged_once):
    """Likewise, by the full method, of the `joggers` footage."""
    return _restore(*_jogged_once)


@pytest.fixture
def alarm(scored):
    return scored.current.alarms.first()


@pytest.fixture
def clip(tmp_path_factory):
    """Gives the bytes of a two-second video, which differ for each number."""

    def content(number=0, suffix=".mp4", frames=24):
        images = numbered(number + frames, 256, 144)[number:]
        return encode(tmp_path_factory.mktemp("clip") / f"a{suffix}", images).read_bytes()

    return content

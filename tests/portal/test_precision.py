"""Workers with different processors share one scene, and scenes of the first release carry on."""

import pytest

from portal.jobs.models import Job, Kind, State
from portal.jobs.requests import request_fit, request_score
from portal.jobs.work import training
from portal.scenes.manage import create_scene
from portal.scenes.models import Extraction, Scene, Video
from tests.portal.helpers import add, run_jobs, run_next
from tests.support.planted import Street


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    return Street().film(folder / "train.mp4", 1, 12), Street().film(folder / "test.mp4", 2, 1)


@pytest.fixture
def site(team, footage):
    scene = create_scene(team, None, "Street", "full")
    add(scene, footage[0], "train")
    add(scene, footage[1], "test")
    return scene


def finished(scene):
    """Run the jobs, and return the settings of the scene's reference."""
    run_jobs(kind__in=(Kind.FIT, Kind.EXTRACT, Kind.SCORE, Kind.SEARCH))
    assert not Job.objects.filter(state=State.FAILED).exists()
    return Scene.objects.get(pk=scene.pk).current.feature_settings


def keys():
    return sorted(Extraction.objects.values_list("key", flat=True))


def test_the_worker_that_begins_a_scenes_first_fit_settles_its_precision(site, processor):
    request_score(site, None)
    processor("int8")
    run_next(kind=Kind.FIT)
    processor("float32")
    settings = finished(site)
    assert settings.precision == "int8"
    request_fit(site, None)
    assert finished(site) == settings
    assert keys() == [settings.key] * 2


def test_features_of_the_first_release_serve_while_their_footage_is_gone(site, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(training, "with_precision", lambda attempt, settings: settings)
        request_score(site, None)
        old = finished(site)
    assert old.precision == ""

    Video.objects.filter(purpose="test").update(lies_at="/deleted/by/the/recorder.mp4")
    fit = request_fit(site, None)
    assert finished(site) == old
    assert keys() == [old.key] * 2
    assert "whose precision was not recorded" in " ".join(Job.objects.get(pk=fit.pk).notes)

    Video.objects.update(lies_at="")
    request_fit(site, None)
    new = finished(site)
    assert new.precision
    assert keys() == sorted([old.key, new.key] * 2)

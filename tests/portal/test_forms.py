"""Every form, sent twice, sent late, and sent after signing out."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from ipaddress import ip_network

import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.http import HttpResponseRedirect
from django.test import Client, RequestFactory
from django.urls import resolve
from django.utils import timezone

from portal.hooks.models import Webhook
from portal.jobs.requests import request_fit
from portal.measure.models import Labels
from portal.scenes.manage import create_scene
from portal.scenes.models import Scene
from portal.submissions import RepeatedSubmissions
from portal.teach import changes
from portal.teams.invitations import invite
from portal.teams.models import Role, User
from tests.portal.forms import form_on, forms_on
from tests.portal.helpers import add, run_jobs
from tests.portal.test_access import PAGES
from tests.support.server import PASSWORD

TYPED = {"name": "Gate", "url": "http://127.0.0.1:9/", "start": "2027-01-01T10:00:00+00:00"}
TABLE = b"video,start_frame,end_frame\nsaturday,62,95\n"
SENT_BY_SCRIPTS = {
    *("begin_upload", "scan_clip", "label_frame", "judge", "assign", "teach_alarms", "mark_watched"),
    *("comment", "comment_on_video", "edit_comment", "resolve_comment", "delete_comment"),
    *("annotate", "edit_annotation", "delete_annotation"),
}
FULL_METHOD_ONLY = {"sensitivity"}  # its view is made as those of the other changes to a reference are


def signed_in(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    return client


def rows():
    models = [model for model in apps.get_models() if model.__module__.startswith("portal.")]
    return {model.__name__: model._base_manager.count() for model in models}


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    cache.clear()


def filled(form):
    """Return what a person would type into the form's empty fields."""
    typed = {name: TYPED[name] for name, value in form.fields.items() if name in TYPED and value == [""]}
    files = {
        name: SimpleUploadedFile("labels.csv", TABLE) for name in ("file", "files") if name in form.fields
    }
    return typed | files


def ends_on_a_page(response):
    assert response.status_code == 200, response.redirect_chain
    assert response.redirect_chain, "a reload would send the form again"
    return response.redirect_chain[-1][0]


@pytest.fixture
def pages(scored, ids, alarm, people, street, settings):
    """The paths of pages that have every kind of form between them."""
    owner = people.owner
    scene = f"/scenes/{scored.pk}"
    lesson = changes.teach([alarm], owner.user)
    run_jobs()
    owner.submit(f"/drafts/{lesson.pk}/apply")
    scored.refresh_from_db()
    changes.exclude(scored.current, owner.user, 0)
    run_jobs()
    scored.refresh_from_db()
    tried = changes.set_zones(scored.current, owner.user, (((0, 0), (0.1, 0), (0, 0.1)),))
    run_jobs()
    stopped = changes.forget(scored.current, owner.user, 0)
    owner.post(f"/jobs/{scored.jobs.last().pk}/cancel")
    owner.post(f"/jobs/{request_fit(scored, None).pk}/cancel")

    unscored = add(scored, street.train[0], "test", "sunday.mp4")
    Labels.objects.create(video=unscored, truths_json=[{"source": "labels.csv"}])
    labels = owner.browser.post(f"{scene}/labels", {"files": SimpleUploadedFile("a.csv", TABLE)}).url
    busy = create_scene(scored.team, None, "Busy")
    add(busy, street.test, "test")
    owner.post(f"/scenes/{busy.pk}/scan")
    Webhook.objects.update(keeper=people.editor.user)  # which pauses it
    now = timezone.now()
    folder = scored.folders.create(path="/recorder", purpose="test", in_place=False, settle_seconds=1)
    scored.arrivals.create(
        folder=folder, path="a", size=1, written_at=now, steady_since=now, stage="failed", error="Unreadable."
    )
    settings.SENDS_EMAIL = True
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    Scene.objects.update(time_zone="UTC")
    return [
        *("/", "/account", "/notifications", labels, f"/scenes/{busy.pk}"),
        *(f"/teams/{ids['team']}{tab}" for tab in ("", "/bin", "/bin/empty", "/webhooks", "/morning")),
        *(scene + tab for tab in ("/footage", "/clock", "/teach", "/measure", "/history", "/settings")),
        *(f"{scene}/delete", f"/videos/{ids['video']}", f"/videos/{ids['video']}/delete"),
        *(f"/drafts/{tried.pk}", f"/drafts/{stopped.pk}", f"/webhooks/{ids['webhook']}"),
        f"/bin/video/{ids['binned']}/delete",
    ]


def test_every_form_sent_twice_late_and_signed_out(pages, people, subtests):
    user = people.owner.user
    places = {}
    for path in pages:
        for form in forms_on(signed_in(user), path):
            places.setdefault(resolve(form.action.partition("?")[0]).url_name, (path, form.action))
    posted = {name for name, (methods, _, _) in PAGES.items() if "post" in methods}
    assert posted - places.keys() == SENT_BY_SCRIPTS | FULL_METHOD_ONLY
    del places["account_logout"]

    for name, place in places.items():
        with subtests.test(f"{name} twice"), undone():
            form = form_on(signed_in(user), *place)
            first = form.submit(follow=False, **filled(form))
            after_first = rows()
            second = form.submit(**filled(form))
            assert second.redirect_chain[0][0] == first.url
            assert "no longer there" not in second.text
            assert form.client.get(ends_on_a_page(second)).status_code == 200
            assert rows() == after_first

            cache.clear()  # as after going Back, much later
            assert form.submit(**filled(form)).status_code == 200

        with subtests.test(f"{name} signed out"), undone():
            form = form_on(signed_in(user), *place)
            del form.client.cookies["xvad_session"]
            before = rows()
            sign_in = form.submit(**filled(form))
            assert "You had been signed out" in sign_in.text
            assert rows() == before
            back = form_on(form.client, ends_on_a_page(sign_in), "/login/").submit(
                login=user.email, password=PASSWORD
            )
            assert ends_on_a_page(back) == form.page


@pytest.mark.parametrize("first_answer_arrives", [False, True])
def test_create_account_pressed_twice_signs_in(first_answer_arrives):
    client = Client(enforce_csrf_checks=True)
    form = form_on(client, invite(None, Role.OWNER, None))
    typed = {"name": "Owner", "email": "owner@example.org", "password": PASSWORD, "demo": ""}
    cookie = client.cookies["xvad_csrf"].value
    form.submit(follow=False, **typed)
    if not first_answer_arrives:
        client.cookies.clear()
        client.cookies["xvad_csrf"] = cookie

    assert "Create your first scene" in form.submit(**typed).text
    assert User.objects.count() == 1

    form.client = Client(enforce_csrf_checks=True)  # another browser gets nothing by sending the same
    form.client.cookies["xvad_csrf"] = "x" * 32
    assert form.submit(**typed).status_code == 403


def test_a_second_press_waits_for_the_first():
    both_sent = threading.Barrier(2)
    calls = []

    def slow_view(request):
        calls.append(request)
        threading.Event().wait(0.1)
        return HttpResponseRedirect(f"/made/{len(calls)}")

    def press(_):
        request = RequestFactory(HTTP_COOKIE="xvad_csrf=a").post("/make", {"csrfmiddlewaretoken": "b"})
        both_sent.wait()
        return middleware(request).url

    middleware = RepeatedSubmissions(slow_view)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(press, range(2))) == ["/made/1", "/made/1"]


def test_a_form_sent_again_after_another_does_its_work_again(scored, people):
    request_fit(scored, None)
    run_jobs()
    client = signed_in(people.editor.user)
    first = form_on(client, f"/scenes/{scored.pk}/history", "/current")
    first.submit()
    form_on(client, f"/scenes/{scored.pk}/history", "/current").submit()
    first.submit()
    scored.refresh_from_db()
    assert scored.current.number == 1


def test_apply_on_a_discarded_draft_leads_back_to_teaching(scored, alarm, people):
    preview = f"/drafts/{changes.teach([alarm], people.editor.user).pk}"
    run_jobs()
    form = form_on(signed_in(people.editor.user), preview, "/apply")
    people.owner.submit(f"{preview}/discard")

    answer = form.submit()
    assert ends_on_a_page(answer) == f"/scenes/{scored.pk}/teach"
    assert "no longer there" in answer.text
    for elsewhere in ("https://example.org/", "//example.org/", "http://testserver//example.org/"):
        assert re.match(r"/(?![/\\])|/$", form.submit(follow=False, back=elsewhere).url)


def test_the_address_of_a_form_leads_to_the_page_above_it(scene, people):
    answer = people.editor.browser.get(f"/scenes/{scene.pk}/settings/save", headers={"Accept": "text/html"})
    assert answer.url == f"/scenes/{scene.pk}/settings"


def test_a_file_whose_name_is_nearly_all_suffix_is_received(scene, people, street):
    name = "Gate 1." + "x" * 248
    file = SimpleUploadedFile(name, street.test.read_bytes())
    answer = people.editor.api.post(f"/api/v1/scenes/{scene.pk}/videos", {"file": file, "purpose": "test"})
    assert (answer.status_code, answer.json()["name"]) == (201, name)

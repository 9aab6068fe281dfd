"""Every URL that names a team's object, as each role, as a stranger and as nobody."""

import json
import re

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from portal.api.routes import api
from portal.measure.models import LabelDraft
from portal.review.annotations import annotate
from portal.review.discussion import add_comment
from portal.review.models import Annotation, Comment, Notification
from portal.scenes.models import Scene
from portal.teams.invitations import invite
from portal.teams.models import Role
from portal.uploads.models import Upload

VIEWER, REVIEWER, EDITOR, OWNER = Role
RULES = {
    ("get", "scene", VIEWER): "scene footage history settings status teach measure export_annotations",
    ("post", "scene", EDITOR): "begin_upload save_settings delete_scene fit score scan import_reference"
    " score_missing upload_labels run_studies",
    ("get", "video", VIEWER): "video player play clip still loop original frame_objects timeline",
    ("post", "video", REVIEWER): "label_frame comment_on_video annotate mark_watched",
    ("post", "video", EDITOR): "change_purpose delete_video remove_labels",
    ("get", "result", VIEWER): "scores trace overlay cell",
    ("post", "job", EDITOR): "cancel_job retry_job",
    ("get", "alarm", VIEWER): "alarm export_alarm",
    ("post", "alarm", REVIEWER): "comment",
    ("post", None, REVIEWER): "judge assign",  # these name their alarms in the body
    ("post", None, EDITOR): "teach_alarms",
    ("post", "comment", REVIEWER): "edit_comment resolve_comment delete_comment",
    ("post", "annotation", REVIEWER): "edit_annotation delete_annotation",
    ("get", "notification", VIEWER): "open_notification",
    ("get", "reference", VIEWER): "export_reference preview",
    (
        "post",
        "reference",
        EDITOR,
    ): "forget exclude restore zones sensitivity make_current apply try_again discard",
    ("get", "upload", EDITOR): "upload",
    ("get", "draft", EDITOR): "preview_labels",
    ("post", "draft", EDITOR): "apply_labels discard_labels",
    ("get", "team", VIEWER): "team",
    ("post", "team", EDITOR): "create_scene create_demo scan_clip",
    ("post", "team", OWNER): "rename_team invite",
    ("post", "member", OWNER): "change_role remove_member",
    ("post", "invitation", OWNER): "revoke_invitation",
}
PAGES = {name: rule for rule, names in RULES.items() for name in names.split()}
LISTS = {"inbox", "export_alarms", "notifications", "pulse"}
OWN_PAGES = {
    *("workers", "home", "account", "create_token", "revoke_token", "create_team", "account_change_password"),
    "read_notifications",
}
OPEN_PAGES = {"healthz", "join", "account_login", "account_logout"}
CALLS = [
    (method, path)
    for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
    for method in methods
]
CALLS += [
    ("post", "/api/v1/scenes/{id}/uploads"),
    *((m, "/api/v1/uploads/{id}") for m in ("head", "patch", "delete")),
]


@pytest.fixture
def ids(scored, alarm, people):
    invite(scored.team, VIEWER, people.owner.user)
    default_storage.save(alarm.video.clip_file(alarm.peak_frame), ContentFile(b"clip"))
    return {
        "team": scored.team_id,
        "scene": scored.pk,
        "video": alarm.video_id,
        "result": alarm.result_id,
        "job": scored.jobs.first().pk,
        "alarm": alarm.pk,
        "member": people.owner.user.memberships.get().pk,
        "reference": scored.current_id,
        "comment": add_comment(alarm, people.owner.user, "Hello").pk,
        "annotation": annotate(alarm.video, people.owner.user, 1, 2, None, "Bag", "").pk,
        "notification": Notification.objects.create(
            user=people.owner.user, actor=people.editor.user, scene=scored, text="called you", path="/"
        ).pk,
        "upload": Upload.objects.create(user=people.owner.user, team=scored.team, scene=scored, length=9).pk,
        "draft": LabelDraft.objects.create(
            scene=scored, user=people.owner.user, truths_json={}, omitted=[], notes=[]
        ).pk,
        "invitation": scored.team.invitations.get().pk,
    }


def check(people, needed, send):
    def status(person):
        """What only its author may change is made the person's own."""
        with transaction.atomic():
            Comment.objects.update(author=person.user)
            Annotation.objects.update(author=person.user)
            Notification.objects.update(user=person.user)
            Upload.objects.update(user=person.user)
            found = send(person)
            transaction.set_rollback(True)
        return found

    assert status(people.stranger) == 404
    for role in Role:
        allowed = (200, 201, 202, 204, 302, 400, 409, 412) if role.includes(needed) else (403,)
        assert status(getattr(people, role)) in allowed, role


def test_every_page_is_listed_here():
    names = {pattern.name for pattern in get_resolver().url_patterns if hasattr(pattern, "name")}
    assert names == {*PAGES, *LISTS, *OWN_PAGES, *OPEN_PAGES}


@pytest.mark.parametrize("name", PAGES)
def test_pages(ids, alarm, people, name):
    method, kind, needed = PAGES[name]
    values = {"pk": ids.get(kind), "frame": alarm.peak_frame, "chunk": 0, "cell": 0}
    values["form"] = "html" if kind == "alarm" else "csv"
    url = reverse(name, args=[values[part] for part in get_resolver().reverse_dict[name][0][0][1]])
    verdicts = json.dumps([{"id": alarm.pk, "verdict": "unsure", "was": ""}])
    body = {"alarms": f"[{alarm.pk}]", "verdicts": verdicts} if kind is None else None
    assert getattr(Client(), method)(url).url.startswith("/accounts/login/")
    check(people, needed, lambda person: getattr(person.browser, method)(url, body).status_code)
    if method == "post":
        assert people.owner.browser.get(url).status_code == 405


@pytest.mark.parametrize(("method", "path"), CALLS)
def test_calls(ids, people, street, method, path):
    kind = re.match(r"/api/v1/(\w+)s\b", path)[1]
    url = path.replace("{id}", str(ids.get(kind))).replace("{frame}", "5")
    for client in (Client(), people.owner.browser, Client(headers={"Authorization": "Bearer wrong"})):
        assert getattr(client, method)(url).status_code == 401

    def send(person):
        if method == "post" and path.endswith("/videos"):
            with street.test.open("rb") as file:
                return person.api.post(url, {"file": file, "purpose": "test"}).status_code
        body = (
            {
                "name": "Gate",
                "team": "Site",
                "text": "Hello",
                "verdict": "unsure",
                "assignee": None,
                "start_frame": 1,
                "end_frame": 2,
                "category": "Bag",
            }
            if method in ("post", "patch")
            else None
        )
        return getattr(person.api, method)(url, body, content_type="application/json").status_code

    if kind == "worker":  # they belong to no team
        assert send(people.stranger) == 200
    elif method == "get" and "{id}" not in path:
        assert "Site" in people.viewer.api.get(url).text
        assert "Site" not in people.stranger.api.get(url).text
    else:
        check(
            people,
            VIEWER
            if method == "get"
            else REVIEWER
            if re.search("alarms|comments|annotations|objects", path)
            else EDITOR,
            send,
        )


def test_the_home_page_shows_only_your_teams(scored, people):
    assert "Street" in people.viewer.page("/")
    assert "Street" not in people.stranger.page("/")


def test_lists_show_only_your_teams(ids, scored, alarm, people):
    Notification.objects.update(user=people.stranger.user)  # as if they had been in the team
    for path, sign in {
        f"/inbox?scene={scored.pk}&flat=1": "saturday.mp4",
        f"/inbox?ids={alarm.pk}": "standing",
        f"/alarms.csv?scene={scored.pk}": "saturday.mp4",
        f"/pulse?scene={scored.pk}": f'"revision": {Scene.objects.get().revision}',
    }.items():
        assert Client().get(path).url.startswith("/accounts/login/")
        pages = (person.browser.get(path).getvalue().decode() for person in (people.viewer, people.stranger))
        assert [sign in page for page in pages] == [True, False], path
    assert "called you" not in people.stranger.page("/notifications")
    assert people.stranger.browser.get("/pulse").json()["unread"] == 0


def test_forms_need_their_csrf_token(alarm, people):
    client = Client(enforce_csrf_checks=True)
    client.force_login(people.owner.user)
    assert client.post(reverse("comment", args=[alarm.pk]), {"text": "Hello"}).status_code == 403


def test_a_poll_after_the_session_ends_sends_the_whole_page_to_sign_in(scene):
    headers = {"HX-Request": "true", "HX-Current-URL": f"http://testserver/scenes/{scene.pk}"}
    response = Client().get(reverse("status", args=[scene.pk]), headers=headers)
    assert response["HX-Redirect"] == f"/accounts/login/?next=/scenes/{scene.pk}"

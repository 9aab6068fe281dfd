"""Every URL that names a team's object, as each role, as a stranger and as nobody."""

import re

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from portal.api.routes import api
from portal.teams.invitations import invite
from portal.teams.models import Role

VIEWER, REVIEWER, EDITOR, OWNER = Role
PAGES = {
    **dict.fromkeys(("scene", "footage", "history", "settings", "status"), ("get", "scene", VIEWER)),
    **dict.fromkeys(
        ("upload", "save_settings", "delete_scene", "fit", "score", "scan"), ("post", "scene", EDITOR)
    ),
    **dict.fromkeys(
        ("video", "player", "play", "clip", "still", "original", "frame_objects"), ("get", "video", VIEWER)
    ),
    **dict.fromkeys(("change_purpose", "delete_video"), ("post", "video", EDITOR)),
    **dict.fromkeys(("scores", "trace"), ("get", "result", VIEWER)),
    **dict.fromkeys(("cancel_job", "retry_job"), ("post", "job", EDITOR)),
    **dict.fromkeys(("comment", "verdict"), ("post", "alarm", REVIEWER)),
    **dict.fromkeys(("create_scene", "create_demo", "scan_clip"), ("post", "team", EDITOR)),
    **dict.fromkeys(("rename_team", "invite"), ("post", "team", OWNER)),
    **dict.fromkeys(("change_role", "remove_member"), ("post", "member", OWNER)),
    "label_frame": ("post", "video", REVIEWER),
    "alarm": ("get", "alarm", VIEWER),
    "team": ("get", "team", VIEWER),
    "revoke_invitation": ("post", "invitation", OWNER),
}
OWN_PAGES = {
    "workers",
    "home",
    "account",
    "create_token",
    "revoke_token",
    "create_team",
    "account_change_password",
}
OPEN_PAGES = {"healthz", "join", "account_login", "account_logout"}
CALLS = [
    (method, path)
    for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
    for method in methods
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
        "invitation": scored.team.invitations.get().pk,
    }


def check(people, needed, send):
    assert send(people.stranger) == 404
    for role in Role:
        with transaction.atomic():
            status = send(getattr(people, role))
            transaction.set_rollback(True)
        assert status in ((200, 201, 202, 204, 302, 400, 409) if role.includes(needed) else (403,)), role


def test_every_page_is_listed_here():
    names = {pattern.name for pattern in get_resolver().url_patterns if hasattr(pattern, "name")}
    assert names == {*PAGES, *OWN_PAGES, *OPEN_PAGES}


@pytest.mark.parametrize("name", PAGES)
def test_pages(ids, alarm, people, name):
    method, kind, needed = PAGES[name]
    url = reverse(
        name, args=[ids[kind], *([alarm.peak_frame] if name in ("clip", "still", "frame_objects") else [])]
    )
    assert getattr(Client(), method)(url).url.startswith("/accounts/login/")
    check(people, needed, lambda person: getattr(person.browser, method)(url).status_code)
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
            {"name": "Gate", "team": "Site", "text": "Hello", "verdict": "unsure"}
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
            VIEWER if method == "get" else REVIEWER if kind == "alarm" or "/objects" in path else EDITOR,
            send,
        )


def test_the_home_page_shows_only_your_teams(scored, people):
    assert "Street" in people.viewer.page("/")
    assert "Street" not in people.stranger.page("/")


def test_forms_need_their_csrf_token(alarm, people):
    client = Client(enforce_csrf_checks=True)
    client.force_login(people.owner.user)
    assert client.post(reverse("comment", args=[alarm.pk]), {"text": "Hello"}).status_code == 403


def test_a_poll_after_the_session_ends_sends_the_whole_page_to_sign_in(scene):
    headers = {"HX-Request": "true", "HX-Current-URL": f"http://testserver/scenes/{scene.pk}"}
    response = Client().get(reverse("status", args=[scene.pk]), headers=headers)
    assert response["HX-Redirect"] == f"/accounts/login/?next=/scenes/{scene.pk}"

"""Every URL that names a team's object, as each role, as a stranger and as nobody."""

import json
import re

from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from portal.api.routes import api
from portal.keeping import bin
from portal.review.models import Annotation, Comment, Notification
from portal.scenes.models import Scene
from portal.teams.models import Role
from portal.uploads.models import Upload

VIEWER, REVIEWER, EDITOR, OWNER = Role
RULES = {
    ("get", "scene", VIEWER): "scene footage history settings status teach measure export_annotations"
    " clock preview_starts",
    ("post", "scene", EDITOR): "begin_upload save_settings fit score scan import_reference"
    " score_missing upload_labels run_studies save_clock retry_files",
    ("get", "video", VIEWER): "video player play clip still loop original frame_objects timeline",
    ("post", "video", REVIEWER): "label_frame comment_on_video annotate mark_watched",
    ("post", "video", EDITOR): "change_purpose remove_labels set_start",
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
    ("get", "team", VIEWER): "team morning",
    ("post", "team", VIEWER): "subscribe",
    ("post", "team", EDITOR): "create_scene create_demo scan_clip",
    ("get", "team", EDITOR): "bin",
    ("get", "team", OWNER): "audit export_audit webhooks",
    ("post", "team", OWNER): "rename_team invite add_webhook",
    ("get post", "team", OWNER): "empty_bin",
    ("post", "scene", OWNER): "set_retention",
    ("get post", "scene", EDITOR): "delete_scene",
    ("get post", "video", EDITOR): "delete_video",
    ("post", "binned", EDITOR): "restore_from_bin",
    ("get post", "binned", OWNER): "erase",
    ("get", "webhook", OWNER): "webhook",
    ("post", "webhook", OWNER): "test_webhook resume_webhook delete_webhook",
    ("post", "delivery", OWNER): "resend",
    ("post", "member", OWNER): "change_role remove_member",
    ("post", "invitation", OWNER): "revoke_invitation",
}
PAGES = {name: rule for rule, names in RULES.items() for name in names.split()}
LISTS = {"inbox", "export_alarms", "notifications", "pulse", "my_morning"}
OWN_PAGES = {
    *("workers", "home", "account", "create_token", "revoke_token", "create_team", "account_change_password"),
    *("read_notifications", "account_reauthenticate", "mfa_index", "mfa_reauthenticate", "mfa_authenticate"),
    *(f"mfa_{verb}_totp" for verb in ("activate", "deactivate")),
    *(f"mfa_{verb}_recovery_codes" for verb in ("view", "generate", "download")),
}
OPEN_PAGES = {
    *(
        "join",
        "account_login",
        "account_logout",
        "openapi-json",
        "openapi-view",
        "api-root",
    ),
    *(f"account_reset_password{step}" for step in ("", "_done", "_from_key", "_from_key_done")),
}
# The first that matches a call, as "method path", says what it needs.
CALL_RULES = {
    r"audit|invitations|webhooks|deliveries|/members/|retention|^patch /teams|^delete .*/bin": OWNER,
    r"/bin|/labels|uploads": EDITOR,
    r"^get|/morning": VIEWER,
    r"alarms|comments|annotations|objects|watched": REVIEWER,
    r"": EDITOR,
}
KINDS = {"deliveries": "delivery", "labels": "draft", "bin": "binned"}
BODY = {
    **{
        "name": "Gate",
        "team": "Site",
        "text": "Hello",
        "verdict": "unsure",
        "assignee": None,
        "role": "owner",
    },
    **{"start_frame": 1, "end_frame": 2, "category": "Bag", "purpose": "test", "watched": True, "days": 30},
    **{"index": 0, "zones": [], "at": None, "false_alarms": None, "url": "http://127.0.0.1:9/"},
}
CALLS = [
    (method, path)
    for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
    for method in methods
]
CALLS += [
    ("post", "/api/v1/scenes/{id}/uploads"),
    *((m, "/api/v1/uploads/{id}") for m in ("head", "patch", "delete", "get", "post", "options")),
    ("options", "/api/v1/scenes/{id}/uploads"),
]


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


def names_in(patterns):
    for pattern in patterns:
        yield from names_in(pattern.url_patterns) if hasattr(pattern, "url_patterns") else [pattern.name]


def test_every_url_is_listed_here():
    operations = [
        (view, operation, method)
        for _, router in api._routers
        for view in router.path_operations.values()
        for operation in view.operations
        for method in operation.methods
    ]
    assert len(operations) == len(CALLS)
    calls = {operation.view_func.__name__ for _, operation, _ in operations}
    patterns = get_resolver().url_patterns
    in_api = set(names_in(each for each in patterns if getattr(each, "namespace", "") == "api"))
    pages = set(names_in(each for each in patterns if getattr(each, "namespace", "") != "api"))
    assert pages | (in_api - calls) == {*PAGES, *LISTS, *OWN_PAGES, *OPEN_PAGES}


def address(name, values):
    return reverse(name, args=[values[part] for part in get_resolver().reverse_dict[name][0][0][1]])


def test_every_page_as_each_role(ids, alarm, people, subtests):
    for name, (methods, kind, needed) in PAGES.items():
        values = {"pk": ids.get(kind), "frame": alarm.peak_frame, "chunk": 0, "cell": 0, "kind": "video"}
        url = address(name, values | {"form": "html" if kind == "alarm" else "csv"})
        verdicts = json.dumps([{"id": alarm.pk, "verdict": "unsure", "was": ""}])
        body = {"alarms": f"[{alarm.pk}]", "verdicts": verdicts} if kind is None else None
        for method in methods.split():
            with subtests.test(f"{method} {name}"):
                assert getattr(Client(), method)(url).url.startswith("/accounts/login/")
                check(people, needed, lambda p: getattr(p.browser, method)(url, body).status_code)  # noqa: B023
                assert methods != "post" or people.owner.browser.get(url).status_code == 405


def test_a_persons_own_pages_need_them_signed_in():
    for name in OWN_PAGES | LISTS:
        answer = Client().get(address(name, {"pk": 1, "form": "csv"}))
        assert answer.url.startswith("/accounts/login/"), name


def test_every_call_as_each_role(ids, alarm, people, street, subtests):
    for method, path in CALLS:
        with subtests.test(f"{method} {path}"):
            check_call(ids, alarm, people, street, method, path.removeprefix("/api/v1"))


def check_call(ids, alarm, people, street, method, path):
    plural = re.match(r"/(\w+)", path)[1]
    form = "html" if "export" in path else "csv"
    url = "/api/v1" + path.format(
        id=ids.get(KINDS.get(plural, plural[:-1])), frame=5, cell=0, form=form, kind="video"
    )
    for client in (Client(), people.owner.browser, Client(headers={"Authorization": "Bearer wrong"})):
        assert getattr(client, method)(url).status_code == 401

    def send(person):
        if method == "post" and re.search("/scenes/.*/(videos|references|labels)$", path):
            with street.test.open("rb") as file:
                field = "files" if "labels" in path else "file"
                return person.api.post(url, {field: file, "purpose": "test"}).status_code
        body = BODY | {"alarms": [alarm.pk]} if method in ("post", "patch", "put") else None
        return getattr(person.api, method)(url, body, content_type="application/json").status_code

    if plural == "workers" or path == "/notifications/read":  # they belong to no team
        assert send(people.stranger) in (200, 204)
    elif (method, path) == ("post", "/teams"):
        assert [send(people.editor), send(people.owner)] == [403, 201]
    elif method == "get" and "{id}" not in path:
        sign = {"alarms": f"/alarms/{alarm.pk}", "notifications": "called you"}.get(plural, "Site")
        assert [
            sign in each.api.get(url).getvalue().decode() for each in (people.owner, people.stranger)
        ] == [True, False]
    else:
        check(
            people,
            next(role for rule, role in CALL_RULES.items() if re.search(rule, f"{method} {path}")),
            send,
        )


def test_what_a_binned_scene_holds_is_out_of_reach(ids, alarm, people):
    bin.put(alarm.video.scene, people.editor.user)
    for name, (methods, kind, _) in PAGES.items():
        if kind not in (None, "team", "member", "invitation", "webhook", "delivery"):
            values = {"pk": ids[kind], "frame": 0, "chunk": 0, "cell": 0, "kind": "video", "form": "csv"}
            assert (
                getattr(people.owner.browser, methods.split()[0])(address(name, values)).status_code == 404
            ), name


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

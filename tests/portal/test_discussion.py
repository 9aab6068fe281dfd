"""Threads, pins, mentions, notifications and annotations."""

from datetime import timedelta

import pytest
from django.utils import timezone

from portal.review.mentions import Mentions
from portal.review.models import Alarm, Annotation, Comment, Notification
from portal.review.notifications import send_due
from portal.teams.emails import ATTEMPTS
from portal.teams.members import set_role
from portal.teams.models import User
from tests.portal.forms import form_on
from tests.portal.helpers import add, run_jobs
from tests.support.mail import mail_server
from tests.support.server import free_port


def say(person, alarm, text, **more):
    return person.post(f"/alarms/{alarm.pk}/comments", text=text, **more).json()


def change(person, comment, **body):
    return person.api.patch(f"/api/v1/comments/{comment['id']}", body, content_type="application/json")


def test_a_thread_is_answered_edited_resolved_and_deleted(alarm, people):
    first = say(people.reviewer, alarm, "A secret", frame=alarm.peak_frame, box=[0.1, 0.2, 0.3, 0.4])
    reply = say(people.editor, alarm, "Is it?", parent=first["id"])
    assert say(people.owner, alarm, "Yes", parent=reply["id"])["parent"] == first["id"]
    assert (first["frame"], first["box"]) == (alarm.peak_frame, [0.1, 0.2, 0.3, 0.4])
    assert [note.user.email[0] for note in Notification.objects.order_by("user__email")] == ["e", "r", "r"]

    assert change(people.owner, first, text="Not mine").status_code == 403
    assert change(people.reviewer, first, text="A secret, @viewer").json()["edited_at"]
    assert "A secret" in people.viewer.page("/notifications")
    change(people.editor, reply, resolved=True)
    assert "Resolved by editor@example.org" in people.viewer.page(alarm.get_absolute_url())

    assert people.editor.send(f"/comments/{first['id']}/delete").status_code == 403
    assert people.owner.send(f"/comments/{first['id']}/delete").status_code == 200
    page = people.viewer.page(alarm.get_absolute_url())
    assert "A secret" not in page + people.viewer.page("/notifications")
    for words in (
        "This comment was deleted",
        "Is it?",
        "edited a comment",
        "resolved reviewer",
        "deleted reviewer",
    ):
        assert words in page
    assert people.reviewer.send(f"/comments/{first['id']}/edit", text="Back").status_code == 400
    assert people.viewer.get(f"/alarms/{alarm.pk}/comments").json()["count"] == 2


@pytest.mark.parametrize(
    "bad",
    [
        {"frame": 10**6},
        {"frame": 10**30},
        {"frame": -1},
        {"box": [0, 0, 1, 1]},
        {"frame": 1, "box": [0.5, 0, 0.5, 1]},
        {"frame": 1, "box": [0, 0, 1, 2]},
        {"parent": 10**30},
    ],
)
def test_a_pin_or_a_reply_to_nowhere_is_refused(alarm, people, bad):
    assert people.reviewer.post(f"/alarms/{alarm.pk}/comments", text="Here", **bad).status_code == 400
    assert people.reviewer.send(f"/alarms/{alarm.pk}/comments", text="Here", **bad).status_code == 400
    assert not Comment.objects.exists()


@pytest.mark.parametrize(
    ("text", "called"),
    [
        ("@Night Shift, look", {"editor"}),
        ("(@night) and @OWNER.", {"reviewer", "owner"}),
        ("@viewer@example.org", {"viewer"}),
        ("me@owner or @owners or @owner.two or @viewer@example.com", set()),
        ("@stranger", set()),
        ("Thanks.@Olive", {"owner"}),
    ],
)
def test_mentions(team, people, text, called):
    User.objects.filter(pk=people.reviewer.user.pk).update(name="Night")
    User.objects.filter(pk=people.editor.user.pk).update(name="Night Shift")
    User.objects.filter(pk=people.owner.user.pk).update(name="Olive Oak")
    assert {user.email.partition("@")[0] for user in Mentions(team.pk).people(text)} == called


def test_an_at_sign_that_tells_nobody_is_pointed_out_to_its_author(alarm, people):
    User.objects.filter(pk=people.owner.user.pk).update(name="Sam Oak")
    User.objects.filter(pk=people.editor.user.pk).update(name="Sam Elm")
    comment = say(people.reviewer, alarm, "@Sam, @Sam Elm, @stranger. Or write to gate@example.org")
    assert [note.user for note in Notification.objects.all()] == [people.editor.user]
    assert "Nobody was told by @Sam, @stranger." in people.reviewer.page(alarm.get_absolute_url())
    assert "Nobody was told" not in people.editor.page(alarm.get_absolute_url())
    assert comment["unmatched_mentions"] == ["@Sam", "@stranger"]
    assert change(people.reviewer, comment, text="@Sam Oak").json()["unmatched_mentions"] == []


def test_a_note_on_a_video_stays_there_while_something_alarms(alarm, people):
    video = alarm.video.get_absolute_url()
    people.reviewer.send(f"{video}/comments", text="It rains, @owner", frame=alarm.peak_frame)
    note = Comment.objects.get()
    people.editor.send(f"{video}/comments", text="Since noon", parent=note.pk)
    people.editor.send(f"/comments/{note.pk}/resolve")
    assert people.owner.user.notifications.get().path == f"{video}?frame={alarm.peak_frame}"
    for words in ("It rains", "Since noon"):
        assert words in people.owner.page(video)
        assert words not in people.owner.page(alarm.get_absolute_url())
    assert people.owner.get(f"/alarms/{alarm.pk}/history").json()["count"] == 0
    assert not Alarm.objects.filter(comment_count__gt=0).exists()
    assert people.owner.user.notifications.get().is_read


def test_a_mention_is_read_only_on_a_page_that_was_opened_and_shows_it(alarm, people):
    comment = say(people.reviewer, alarm, "@owner")
    change(people.reviewer, comment, resolved=True)
    people.owner.browser.get(alarm.get_absolute_url(), headers={"X-Refresh": "true"})
    assert not Notification.objects.get().is_read
    unfolded = f'<details id="resolved-{comment["id"]}" open>'
    assert unfolded in people.owner.page(alarm.get_absolute_url())
    assert Notification.objects.get().is_read
    assert unfolded not in people.owner.page(alarm.get_absolute_url())


def test_a_notification_is_unread_until_its_alarm_is_opened(alarm, people):
    comment = say(people.reviewer, alarm, "@owner and @reviewer")
    assert [person.browser.get("/pulse").json()["unread"] for person in (people.owner, people.reviewer)] == [
        1,
        0,
    ]
    people.owner.page(alarm.get_absolute_url())
    assert people.owner.browser.get("/pulse").json()["unread"] == 0
    link = f"/notifications/{Notification.objects.get().pk}"
    assert people.owner.browser.get(link).url == f"/alarms/{alarm.pk}#comment-{comment['id']}"
    assert people.editor.browser.get(link).status_code == 404


def test_email_goes_once_to_members_who_want_it_and_waits_for_its_server(scored, alarm, people, settings):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://xvad.example.org"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    people.editor.submit("/account", name="No email")
    say(people.reviewer, alarm, "Café?\nBcc: x@example.org @owner @editor @viewer")
    set_role(scored.team, people.viewer.user, None, None)

    send_due()
    (waiting,) = Notification.objects.exclude(mail_at=None)
    assert waiting.mail_at > timezone.now()
    Notification.objects.filter(pk=waiting.pk).update(mail_at=timezone.now() - timedelta(seconds=1))
    with mail_server(settings.EMAIL_PORT) as received:
        send_due()
        send_due()
    (message,) = received
    assert (message["To"], message["Bcc"]) == ("owner@example.org", None)
    assert "Café?" in message.get_content()
    assert f"https://xvad.example.org/alarms/{alarm.pk}" in message.get_content()

    Notification.objects.filter(pk=waiting.pk).update(mail_at=timezone.now(), mail_attempts=ATTEMPTS - 1)
    send_due()
    assert not Notification.objects.exclude(mail_at=None).exists()


def test_any_video_can_be_annotated_once_its_frames_are_counted(scene, people, street):
    video = add(scene, street.test, "train")
    missed = {"start_frame": 12, "end_frame": 24, "box": [0, 0, 0.5, 0.5], "category": " Left  bag "}
    assert (
        "not been counted"
        in people.reviewer.post(f"/videos/{video.pk}/annotations", **missed).json()["detail"]
    )
    assert "being counted" in people.reviewer.page(video.get_absolute_url())
    run_jobs()
    made = people.reviewer.post(f"/videos/{video.pk}/annotations", **missed).json()
    assert (made["category"], made["box"]) == ("Left bag", [0, 0, 0.5, 0.5])
    for bad in ({"end_frame": 11}, {"end_frame": 10**6}, {"category": " "}):
        assert people.reviewer.send(f"/annotations/{made['id']}/edit", **missed | bad).status_code == 400
    people.reviewer.send(f"/annotations/{made['id']}/edit", **missed, note="By the door")
    assert "By the door" in people.viewer.page(video.get_absolute_url())
    assert "1 annotation" in people.editor.page(f"/videos/{video.pk}/delete")

    Annotation.objects.update(author=people.owner.user)
    assert people.reviewer.send(f"/annotations/{made['id']}/delete").status_code == 403
    people.reviewer.send(f"/videos/{video.pk}/comments", text="Gone again", frame=3)
    people.reviewer.send(f"/comments/{Comment.objects.get().pk}/delete")
    assert people.editor.send(f"/annotations/{made['id']}/delete").status_code == 200
    assert "annotation" not in people.editor.page(f"/videos/{video.pk}/delete")


def test_mark_all_read_leaves_what_arrived_after_the_page_was_shown(alarm, people):
    people.editor.post(f"/alarms/{alarm.pk}/comments", text="@owner First")
    form = form_on(people.owner.browser, "/notifications", "/read")
    people.editor.post(f"/alarms/{alarm.pk}/comments", text="@owner Second")
    form.submit()
    assert [note.comment.text for note in Notification.objects.filter(is_read=False)] == ["@owner Second"]

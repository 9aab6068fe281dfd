"""Each kind of email, against a real mail server that is slow, refuses it or is not to be trusted."""

import threading
from datetime import timedelta

import pytest
import trustme
from django.test import Client
from django.utils import timezone

from portal.morning import mailing
from portal.review import notifications
from portal.teams import smtp
from tests.support.certificates import new_authority, server_context
from tests.support.mail import MAIL_PASSWORD, MAIL_USER, mail_server
from tests.support.server import free_port, wait_until

pytestmark = pytest.mark.django_db(transaction=True)  # a reset link is sent by another thread


@pytest.fixture(autouse=True)
def _sends_email(settings):
    settings.SENDS_EMAIL = True
    settings.PUBLIC_URL = "https://xvad.example.org"
    settings.EMAIL_BACKEND = "portal.teams.smtp.EmailBackend"
    settings.EMAIL_HOST = "127.0.0.1"
    settings.EMAIL_PORT = free_port()


@pytest.fixture
def mailbox(settings):
    with mail_server(settings.EMAIL_PORT) as mailbox:
        yield mailbox


class Post:
    """Sends the viewer each kind of email, on a clock that tests can move."""

    def __init__(self, people, scene):
        self.people = people
        self.scene = scene
        self.now = timezone.now().replace(hour=8, minute=0)

    def wait(self, **duration):
        """Let time pass, and then do what a worker would."""
        self.now += timedelta(**duration)
        notifications.send_due()
        mailing.send_due()

    def summary(self):
        self.people.viewer.submit(f"/teams/{self.scene.team_id}/morning/email", at="07:00", time_zone="UTC")
        self.wait(days=1)

    def notification(self):
        notifications.notify([self.people.viewer.user], self.people.owner.user, self.scene.pk, "called", "/")
        self.wait(seconds=1)

    def reset(self):
        before = set(threading.enumerate())
        Client().post("/accounts/reset/", {"email": "viewer@example.org"})
        for thread in set(threading.enumerate()) - before:
            thread.join(60)

    def account_page(self):
        return self.people.viewer.page("/account")


@pytest.fixture
def post(people, scene, monkeypatch):
    post = Post(people, scene)
    monkeypatch.setattr(timezone, "now", lambda: post.now)
    return post


@pytest.mark.parametrize("kind", ["summary", "notification", "reset"])
def test_a_refusal_is_shown_until_an_email_of_that_kind_gets_through(post, mailbox, people, kind):
    mailbox.recipient_answer = "550 No <b>such</b> mailbox"
    getattr(post, kind)()
    assert "refused it (550 No &lt;b&gt;such&lt;/b&gt; mailbox)" in post.account_page()
    assert "refused" not in people.owner.page("/account")

    mailbox.recipient_answer = "250 OK"
    post.wait(hours=3)
    assert mailbox == []  # the refusal was final
    getattr(post, kind)()
    assert len(mailbox) == 1
    assert "refused" not in post.account_page()


def test_a_refused_summary_is_shown_on_the_morning_page_until_it_is_stopped(post, mailbox, people, team):
    mailbox.message_answer = "554 Looks like spam"
    post.summary()
    said = "Your morning summary of Site was not sent: the mail server refused it (554 Looks like spam)."
    assert said in people.viewer.page(f"/teams/{team.pk}/morning")
    assert said in people.viewer.get(f"/teams/{team.pk}/morning/email").json()["problem"]
    assert said not in people.viewer.submit(f"/teams/{team.pk}/morning/email", stop="")


@pytest.mark.parametrize("kind", ["summary", "notification"])
def test_a_passing_refusal_is_tried_eight_times(post, mailbox, kind):
    mailbox.message_answer = "451 Try later"
    getattr(post, kind)()
    assert "It will be tried again" in post.account_page()
    post.wait(seconds=59)
    assert len(mailbox) == 1
    for _ in range(9):
        post.wait(minutes=65)
    assert len(mailbox) == 8
    assert "(451 Try later). If this goes on" in post.account_page()


@pytest.mark.parametrize("kind", ["summary", "notification"])
def test_an_email_that_is_never_acknowledged_is_not_sent_again(post, mailbox, monkeypatch, kind):
    monkeypatch.setattr(smtp, "ACKNOWLEDGEMENT_SECONDS", 0.2)
    mailbox.delay = lambda message: 60
    getattr(post, kind)()
    wait_until(lambda: mailbox, 30)
    post.wait(hours=3)
    assert len(mailbox) == 1
    assert "may not have arrived" in post.account_page()


@pytest.mark.parametrize("kind", ["summary", "notification"])
def test_a_second_worker_leaves_an_email_to_the_one_that_is_waiting_for_its_answer(
    post, mailbox, monkeypatch, kind
):
    def send_slowly(backend, messages):
        monkeypatch.setattr(smtp.EmailBackend, "send_messages", send_messages)
        post.wait(minutes=10)
        return send_messages(backend, messages)

    send_messages = smtp.EmailBackend.send_messages
    monkeypatch.setattr(smtp.EmailBackend, "send_messages", send_slowly)
    getattr(post, kind)()
    post.wait(hours=3)
    assert len(mailbox) == 1


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_an_untrusted_certificate_and_a_wrong_password_are_told_and_tried_again(
    post, settings, tmp_path, monkeypatch, scheme
):
    authority, trusted = new_authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", trusted)
    settings.EMAIL_USE_TLS = scheme == "smtp+tls"
    settings.EMAIL_USE_SSL = scheme == "smtp+ssl"
    settings.EMAIL_HOST_USER = MAIL_USER
    settings.EMAIL_HOST_PASSWORD = "not the password"
    with mail_server(settings.EMAIL_PORT, scheme, server_context(trustme.CA())):
        post.notification()
    assert "certificate verify failed" in post.account_page()

    with mail_server(settings.EMAIL_PORT, scheme, server_context(authority)) as mailbox:
        post.wait(minutes=1)
        assert "user name or password" in post.account_page()
        settings.EMAIL_HOST_PASSWORD = MAIL_PASSWORD
        post.wait(minutes=2)
    assert len(mailbox) == 1

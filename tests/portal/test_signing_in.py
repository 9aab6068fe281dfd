"""Password reset, two-factor sign-in, and sign-in behind a proxy."""

import re

from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client

from portal.teams.accounts import end_two_factor
from tests.support.server import PASSWORD, wait_until
from tests.support.two_factor import app_code

NEW = "another long password"


def sign_in(password=PASSWORD, email="viewer@example.org", **headers):
    client = Client(headers=headers)
    client.answer = client.post("/accounts/login/", {"login": email, "password": password}, follow=True)
    return client


def is_in(client):
    return client.get("/account").status_code == 200


def test_a_reset_link_works_once_and_ends_sessions_and_tokens(people, settings, mailoutbox):
    assert "sends no email" in Client().get("/accounts/reset/").text
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://xvad.example.org"
    pages = [
        Client().post("/accounts/reset/", {"email": f"{who}@example.org"}, follow=True).text
        for who in ("nobody", "viewer")
    ]
    assert pages[0] == pages[1]
    (mail,) = wait_until(lambda: mailoutbox, 5)
    link, client = re.search(r"https://xvad.example.org(/\S+)", mail.body)[1], Client()
    assert people.viewer.get("/scenes").status_code == 200
    done = client.post(client.get(link).url, {"password1": NEW, "password2": NEW}, follow=True)
    refused = people.viewer.get("/scenes")
    assert (refused.status_code, people.owner.get("/scenes").status_code) == (401, 200)
    assert "password is reset" in refused.json()["detail"]
    assert "The reset ended 1 API token." in done.text
    assert "Ended by a password reset" in sign_in(NEW).get("/account").text
    assert [is_in(each) for each in (client, people.viewer.browser, sign_in(), sign_in(NEW))] == [
        False,
        False,
        False,
        True,
    ]
    assert "has been used" in Client().get(link, follow=True).text


def test_two_factor_takes_a_fresh_code_or_a_recovery_code_once(people, django_capture_on_commit_callbacks):
    client = sign_in()
    asked = client.get("/accounts/2fa/app/activate/").url
    secret = re.search(
        r'id="key" readonly value="(\w+)"', client.post(asked, {"password": PASSWORD}, follow=True).text
    )[1]
    with django_capture_on_commit_callbacks(execute=True):
        shown = client.post("/accounts/2fa/app/activate/", {"code": app_code(secret)}, follow=True).text
    recovery = re.findall(r"<code>(\d+)</code>", shown)
    assert len(recovery) == 10

    def admits(given):
        waiting = sign_in()
        assert not is_in(waiting)
        waiting.post("/accounts/2fa/authenticate/", {"code": given})
        return is_in(waiting)

    fresh = app_code(secret, 1)
    assert [*map(admits, (app_code(secret, 9), fresh, fresh, recovery[0], recovery[0]))] == [
        False,
        True,
        False,
        True,
        False,
    ]
    assert "turned on two-factor" in people.owner.page(
        f"/teams/{people.owner.user.memberships.get().team_id}/audit"
    )
    end_two_factor(people.viewer.user)
    assert is_in(sign_in())


def test_the_code_page_has_a_way_out(people):
    TOTP.activate(people.viewer.user, generate_totp_secret())
    client = sign_in()
    (cancel,) = re.findall(r'<form id="cancel" method="post" action="(.+?)"', client.answer.text)
    assert "No account?" in client.post(cancel, follow=True).text
    assert client.get("/accounts/2fa/authenticate/").url == "/accounts/login/"
    assert not is_in(client)


def test_behind_a_proxy_one_guesser_locks_out_nobody_else(people, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    for number in range(11):
        sign_in("wrong", f"{number}@example.org", x_forwarded_for=f"192.0.2.{number}, 192.0.2.99")
    assert not is_in(sign_in(x_forwarded_for="192.0.2.99"))
    assert is_in(sign_in(x_forwarded_for="192.0.2.100"))


def test_another_host_header_buys_no_more_guesses(people):
    for port in range(8000, 8005):
        sign_in("wrong", host=f"localhost:{port}")
    assert not is_in(sign_in(host="localhost:9000"))

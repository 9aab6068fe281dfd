"""Two-factor keys and webhook secrets in the database, with the right encryption key and without it."""

import base64
import re
import zlib
from datetime import timedelta
from ipaddress import ip_network
from types import SimpleNamespace

import pytest
from allauth.mfa.models import Authenticator
from click.testing import CliRunner
from django.contrib.sessions.models import Session
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from portal.hooks import sending
from portal.hooks.models import Delivery, Webhook
from tests.portal.test_signing_in import is_in, sign_in
from tests.support.receiver import receiver
from tests.support.server import PASSWORD
from tests.support.two_factor import app_code
from xvad_cli import server

ACTIVATE = "/accounts/2fa/app/activate/"
PORTALS_KEY = "the key that the portal was started with"
WRONG_KEYS = {"missing": "", "wrong": "a key that some other machine has generated"}


@pytest.fixture(autouse=True)
def _own_key(settings, tmp_path):
    """The key is in the variable, and the data folder has none."""
    settings.ENCRYPTION_KEY = PORTALS_KEY
    settings.DATA = tmp_path


@pytest.fixture(params=WRONG_KEYS.values(), ids=WRONG_KEYS)
def wrong_key(request):
    return request.param


def begin_two_factor(email="viewer@example.org"):
    """Return a browser that is on the page with the QR code, and the key that it shows."""
    client = sign_in(email=email)
    page = client.post(client.get(ACTIVATE).url, {"password": PASSWORD}, follow=True).text
    return client, re.search(r'id="key" readonly value="(\w+)"', page)[1]


@pytest.fixture
def two_factor(people):
    client, key = begin_two_factor()
    page = client.post(ACTIVATE, {"code": app_code(key)}, follow=True).text
    return SimpleNamespace(key=key, recovery=re.findall(r"<code>(\d+)</code>", page))


@pytest.fixture
def hook(settings, people, team):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with receiver() as heard:
        added = people.owner.post(f"/teams/{team.pk}/webhooks", url=heard.url).json()
        yield SimpleNamespace(**added, heard=heard)


def test_the_database_holds_no_readable_secret(two_factor, hook):
    stored = str([*Authenticator.objects.values(), *Webhook.objects.values()])
    assert two_factor.key not in stored
    assert hook.secret.removeprefix("whsec_") not in stored
    assert not re.search("[0-9a-f]{80}", stored)  # the seed of the recovery codes


def test_the_session_table_holds_no_readable_key_that_is_being_set_up(people):
    client, key = begin_two_factor()
    payload = Session.objects.get(pk=client.session.session_key).session_data.partition(":")[0]
    content = base64.urlsafe_b64decode(payload.removeprefix(".") + "==")
    assert key.encode() not in (zlib.decompress(content) if payload.startswith(".") else content)


def test_without_the_key_no_code_signs_in_and_the_page_says_why(two_factor, settings, wrong_key):
    settings.ENCRYPTION_KEY = wrong_key
    client = sign_in()
    for code in (app_code(two_factor.key, 1), two_factor.recovery[0]):
        answer = client.post("/accounts/2fa/authenticate/", {"code": code})
        assert not is_in(client)
        assert (answer.status_code, "XVAD_ENCRYPTION_KEY" in answer.text) == (503, True)

    settings.ENCRYPTION_KEY = PORTALS_KEY
    client.post("/accounts/2fa/authenticate/", {"code": two_factor.recovery[0]})
    assert is_in(client)


def test_nothing_is_encrypted_with_a_wrong_key(hook, people, team, settings, wrong_key):
    settings.ENCRYPTION_KEY = wrong_key
    refused = people.owner.post(f"/teams/{team.pk}/webhooks", url=hook.url)
    assert (refused.status_code, Webhook.objects.count()) == (400, 1)
    assert "XVAD_ENCRYPTION_KEY" in refused.json()["detail"]
    client, key = begin_two_factor()
    assert client.post(ACTIVATE, {"code": app_code(key)}).status_code == 503
    assert not Authenticator.objects.exists()
    assert not list(settings.DATA.rglob("encryption-key"))


def test_an_empty_key_file_is_not_taken_for_a_key(people, team, settings):
    settings.ENCRYPTION_KEY = ""
    (settings.DATA / "db").mkdir()
    (settings.DATA / "db" / "encryption-key").write_text("\n")
    refused = people.owner.post(f"/teams/{team.pk}/webhooks", url="http://localhost:9/")
    assert "too short to be a key" in refused.json()["detail"]
    assert not Webhook.objects.exists()


def test_a_worker_without_the_key_spends_no_attempt_and_says_why(hook, people, settings, wrong_key, caplog):
    people.owner.post(f"/webhooks/{hook.id}/test")
    due = timezone.now() - timedelta(minutes=1)
    Delivery.objects.update(next_at=due)
    settings.ENCRYPTION_KEY = wrong_key
    sending.send_due()
    sending.send_due()
    delivery = Delivery.objects.get()
    assert (hook.heard.seen, delivery.attempts, delivery.next_at) == ([], 0, due)
    assert "XVAD_ENCRYPTION_KEY" in people.owner.page(f"/webhooks/{hook.id}")
    assert caplog.text.count("Webhooks are waiting") == 1

    settings.ENCRYPTION_KEY = PORTALS_KEY
    sending.send_due()
    ((headers, body),) = hook.heard.seen
    assert Verifier(hook.secret).verify(body, headers)["type"] == "test"


def test_a_lost_keys_secrets_are_given_up_only_when_an_administrator_agrees(
    two_factor, hook, people, team, settings, monkeypatch
):
    def forget_secrets(answer):
        return CliRunner().invoke(server.forget_secrets, input=answer).stdout

    monkeypatch.setattr("xvad_cli.startup.open_installation", lambda data: None)
    assert "nothing was changed" in forget_secrets("y")
    settings.ENCRYPTION_KEY = ""
    listed = forget_secrets("n")
    assert "viewer@example.org" in listed
    assert hook.url in listed
    assert (is_in(sign_in()), Webhook.objects.count()) == (False, 1)

    forget_secrets("y")
    assert (is_in(sign_in()), Webhook.objects.count()) == (True, 0)
    assert "had two-factor sign-in turned off" in people.owner.page(f"/teams/{team.pk}/audit")
    assert people.owner.post(f"/teams/{team.pk}/webhooks", url=hook.url).status_code == 201

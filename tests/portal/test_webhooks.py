from ipaddress import ip_address, ip_network

import pytest
import trustme
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from portal.hooks import addresses, sending
from portal.hooks.models import Delivery
from portal.jobs.requests import request_fit, request_score
from portal.review.models import Alarm
from portal.teams.members import set_role
from portal.teams.models import Role, Team
from tests.portal.helpers import run_jobs
from tests.support.certificates import new_authority, server_context
from tests.support.receiver import receiver


@pytest.fixture
def heard(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with receiver() as server:
        yield server


@pytest.fixture
def hook(heard, people, team):
    return people.owner.post(f"/teams/{team.pk}/webhooks", url=heard.url).json()


def send_now():
    Delivery.objects.exclude(next_at=None).update(next_at=timezone.now())
    sending.send_due()


def test_alarms_verdicts_and_jobs_arrive_signed_and_a_refit_repeats_no_alarm(stocked, hook, heard, people):
    people.stranger.post(f"/teams/{Team.objects.get(name='Elsewhere').pk}/webhooks", url=heard.url)
    request_score(stocked, None)
    run_jobs()
    alarms = list(Alarm.objects.order_by("start_frame"))
    people.reviewer.judge(alarms[0], "confirmed")
    request_fit(stocked, None)
    run_jobs()
    sending.send_due()
    messages = [Verifier(hook["secret"]).verify(body, headers) for headers, body in heard.seen]
    jobs = ["job.finished"]
    assert [m["type"] for m in messages] == [
        *jobs,
        *["alarm.created"] * len(alarms),
        *jobs,
        "verdict.given",
        *jobs * 2,
    ]
    assert [m["data"]["id"] for m in messages[1:-4]] == [alarm.pk for alarm in alarms] != []
    assert (messages[-3]["data"]["verdict"], messages[-3]["data"]["by"]) == (
        "confirmed",
        "reviewer@example.org",
    )
    assert hook["secret"] not in people.owner.get(f"/teams/{stocked.team_id}/webhooks").text


def test_a_redirect_is_a_failure_which_is_retried_and_logged(hook, heard, people):
    heard.status = 307
    delivery = people.owner.post(f"/webhooks/{hook['id']}/test").json()["id"]
    sending.send_due()
    sending.send_due()
    assert len(heard.seen) == 1
    for _ in range(12):
        send_now()
    assert len(heard.seen) == 9
    assert "Redirects are not followed. 9 attempts." in people.owner.page(f"/webhooks/{hook['id']}")
    heard.status = 200
    people.owner.submit(f"/deliveries/{delivery}/resend")
    send_now()
    assert people.owner.get(f"/webhooks/{hook['id']}/deliveries").json()["items"][0]["state"] == "delivered"
    assert len({headers["webhook-id"] for headers, _ in heard.seen}) == 1


def test_a_removed_owners_webhook_hears_nothing_until_another_resumes_it(scored, alarm, hook, heard, people):
    people.owner.post(f"/webhooks/{hook['id']}/test")
    set_role(scored.team, people.editor.user, Role.OWNER, None)
    set_role(scored.team, people.owner.user, None, None)
    people.reviewer.judge(alarm, "normal")
    sending.send_due()
    assert heard.seen == []
    assert "Paused" in people.editor.page(f"/teams/{scored.team_id}/webhooks")
    assert "Paused" not in people.editor.submit(f"/webhooks/{hook['id']}/resume")
    sending.send_due()
    assert len(heard.seen) == 1


@pytest.fixture
def authority(settings, tmp_path, monkeypatch):
    """Give a certificate authority that this process trusts."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    authority, path = new_authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", path)
    sending._tls.cache_clear()
    yield authority
    sending._tls.cache_clear()


def send_test_to(url, people, team):
    hook = people.owner.post(f"/teams/{team.pk}/webhooks", url=url).json()
    people.owner.post(f"/webhooks/{hook['id']}/test")
    sending.send_due()
    return hook


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_message_reaches_an_https_receiver_whose_certificate_is_trusted(authority, people, team, host):
    with receiver(server_context(authority, host)) as heard:
        hook = send_test_to(heard.url.replace("127.0.0.1", host), people, team)
    ((headers, body),) = heard.seen
    assert Verifier(hook["secret"]).verify(body, headers)["type"] == "test"
    assert Delivery.objects.get().delivered


@pytest.mark.parametrize("fault", ["unknown authority", "another name"])
def test_an_https_receiver_whose_certificate_is_not_trusted_is_sent_nothing(authority, people, team, fault):
    contexts = {
        "unknown authority": server_context(trustme.CA()),
        "another name": server_context(authority, "elsewhere.example"),
    }
    with receiver(contexts[fault]) as heard:
        hook = send_test_to(heard.url, people, team)
    assert (heard.seen, Delivery.objects.get().state) == ([], "waiting")
    assert "Its certificate is not trusted" in people.owner.page(f"/webhooks/{hook['id']}")


def test_an_answer_that_never_ends_is_cut_off(hook, heard, people, monkeypatch):
    heard.status = None
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.3)
    people.owner.post(f"/webhooks/{hook['id']}/test")
    sending.send_due()
    assert Delivery.objects.get().answer.startswith("It gave no answer")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_not_reached_unless_it_is_allowed(heard, people, team, settings, host):
    settings.WEBHOOK_NETWORKS = []
    added = people.owner.post(f"/teams/{team.pk}/webhooks", url=heard.url.replace("127.0.0.1", host)).json()
    if "id" in added:
        people.owner.post(f"/webhooks/{added['id']}/test")
        sending.send_due()
    assert "not a public address" in (added.get("detail") or Delivery.objects.get().answer)
    assert heard.seen == []


def test_which_addresses_are_public():
    """Only classified: nothing is sent to these."""
    private = (
        "10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 169.254.0.1 192.0.0.100 0.0.0.0 224.0.0.1 ::1 fd00::1"
    )
    private += " fe80::1 fec0::1 ::a00:1 64:ff9b::a00:1 2002:a00:1::1"
    assert not [text for text in private.split() if addresses.is_allowed(ip_address(text))]
    assert all(addresses.is_allowed(ip_address(text)) for text in ("11.0.0.1", "2a00::1", "64:ff9b::b00:1"))

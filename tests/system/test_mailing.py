"""A real portal and worker, sending each kind of email to a real mail server, with TLS and a sign-in."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import httpx
import pytest

from tests.released import RELEASES
from tests.support.certificates import new_authority, server_context
from tests.support.mail import MAIL_PASSWORD, MAIL_USER, mail_server
from tests.support.server import Api, free_port, installation, wait_until

NEW_PASSWORD = "another long password"


def query(server, statement, *values):
    with closing(sqlite3.connect(server.data / "db" / "xvad.sqlite3", timeout=30)) as database, database:
        return database.execute(statement, values).fetchall()


def submit(browser, path, **fields):
    page = browser.get(path)
    return browser.post(page.url, data=fields | {"csrfmiddlewaretoken": browser.cookies["xvad_csrf"]})


@pytest.mark.parametrize(("scheme", "summary_seconds"), [("smtp+tls", 15), ("smtp+ssl", 0)])
def test_each_kind_of_email_arrives_once_over_tls(tmp_path, scheme, summary_seconds):
    authority, trusted = new_authority(tmp_path)
    port = free_port()
    variables = {
        "DATABASE_URL": "",
        "REDIS_URL": "",
        "EMAIL_URL": f"{scheme}://{quote(MAIL_USER)}:{quote(MAIL_PASSWORD, safe='')}@127.0.0.1:{port}",
        "SSL_CERT_FILE": trusted,
        "XVAD_DETR_WEIGHTS": str(tmp_path / "absent"),
    }
    shutil.copytree(RELEASES[-1] / "data", tmp_path / "data")  # for its people and its video
    token = json.loads((RELEASES[-1] / "contents.json").read_text())["token"]

    def arrived(words):
        return wait_until(lambda: [mail for mail in mailbox if words in mail.get_content()], 60)[0]

    with (
        mail_server(port, scheme, server_context(authority)) as mailbox,
        installation(tmp_path, **variables) as server,
    ):
        server.env["XVAD_URL"] = server.url
        owner = Api(server.start().url, token)
        mailbox.delay = lambda mail: summary_seconds if "/morning" in mail.get_content() else 0
        chosen = datetime.now(UTC) - timedelta(hours=1)
        wish = {"at": f"{chosen:%H:%M}", "time_zone": "UTC"}
        owner.send("PUT", "/teams/1/morning/email", json=wish).raise_for_status()
        query(server, "UPDATE morning_subscription SET due_at = ?1, try_at = ?1", f"{chosen:%F %T}")
        summary = arrived("/morning")

        owner.post("/videos/1/comments", text="By the gate, @reviewer", frame=0)
        mention = arrived("By the gate")
        assert not (summary_seconds and summary.acknowledged), "the summary held the mention up"
        wait_until(lambda: query(server, "SELECT 1 FROM morning_subscription WHERE attempts = 0"), 40)
        assert summary.acknowledged
        assert owner.get("/teams/1/morning/email")["problem"] is None

        with httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False, timeout=60) as browser:
            submit(browser, "/accounts/reset/", email="owner@example.org")
            reset = arrived("choose a new password")
            link = re.search(r"http\S+", reset.get_content())[0]
            done = submit(browser, link, password1=NEW_PASSWORD, password2=NEW_PASSWORD)
        assert "The reset ended 1 API token" in done.text
        assert owner.send("GET", "/scenes").status_code == 401

    assert list(mailbox) == [summary, mention, reset]
    assert [mail["To"].partition("@")[0] for mail in mailbox] == ["owner", "reviewer", "owner"]
    assert all(mail.encrypted and mail.signed_in for mail in mailbox)

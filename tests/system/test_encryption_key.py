"""The readable secrets of release 0.1.0, through an upgrade, a wrong key, backups and new machines."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from standardwebhooks import Webhook as Verifier

from tests.support.receiver import receiver
from tests.support.server import Api, installation, sign_in, wait_until
from tests.support.two_factor import app_code

RELEASE = Path(__file__).parents[1] / "released" / "0.1.0"
EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": ""}
OTHER_KEY = "a key that some other machine has been given"
APP_KEY = "TESTKEY2" * 4
RECOVERY_SEED = "5eed" * 20
RECOVERY_CODE = "91193544"  # the first that release 0.1.0 computes from that seed
WEBHOOK_SECRET = "whsec_" + "only4tests" * 4


@pytest.fixture
def heard():
    with receiver() as server:
        yield server


@pytest.fixture
def old(tmp_path, heard):
    """Give the release's installation, with the rows that it wrote for two-factor sign-in and a webhook."""
    shutil.copytree(RELEASE / "data", tmp_path / "old" / "data")
    with installation(tmp_path / "old", **EMBEDDED, XVAD_ENCRYPTION_KEY="") as server:
        with closing(sqlite3.connect(server.data / "db" / "xvad.sqlite3")) as database, database:
            database.executemany(
                "INSERT INTO mfa_authenticator (user_id, type, data, created_at)"
                " VALUES (1, ?, ?, '2026-12-01')",
                [
                    ("totp", json.dumps({"secret": APP_KEY})),
                    ("recovery_codes", json.dumps({"seed": RECOVERY_SEED, "used_mask": 0})),
                ],
            )
            database.execute(
                "INSERT INTO hooks_webhook (team_id, keeper_id, events, url, secret)"
                " VALUES (1, 1, '[]', ?, ?)",
                [heard.url, WEBHOOK_SECRET],
            )
            database.execute("INSERT INTO django_session VALUES ('setting-up', ?, '2099-01-01')", [APP_KEY])
        yield server


def readable_secrets(server):
    """Return the secrets that are anywhere in SQLite's files, even in pages that it no longer uses."""
    content = b"".join(path.read_bytes() for path in (server.data / "db").glob("xvad.sqlite3*"))
    return [secret for secret in (APP_KEY, RECOVERY_SEED, WEBHOOK_SECRET) if secret.encode() in content]


def check_sign_in(server, code):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as browser:
        assert sign_in(browser, "owner@example.org").headers["Location"] == "/accounts/2fa/authenticate/"
        browser.post("/accounts/2fa/authenticate/", data={"code": code})
        assert browser.get("/account").status_code == 200


def test_an_upgrade_encrypts_and_a_backup_carries_the_secrets_to_another_key(old, heard, tmp_path):
    key_file = old.data / "db" / "encryption-key"
    old.env["XVAD_ENCRYPTION_KEY"] = OTHER_KEY
    old.run("watched", check=True)  # which migrates first, as a worker elsewhere might
    assert len(readable_secrets(old)) == 3
    assert not key_file.exists()

    old.env["XVAD_ENCRYPTION_KEY"] = ""
    old.start("--no-worker")
    assert readable_secrets(old) == []
    assert key_file.stat().st_mode & 0o077 == 0
    check_sign_in(old, app_code(APP_KEY))
    old.stop()
    old.run("backup", tmp_path / "backup.zip", check=True)

    key_file.unlink()
    refused = old.run("serve", "--port", old.port)
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1), refused.stderr
    assert "XVAD_ENCRYPTION_KEY" in refused.stderr
    assert not key_file.exists()
    keyless = old.run("backup", tmp_path / "keyless.zip")
    assert (keyless.returncode, "so the backup lacks it" in keyless.stderr) == (1, True)

    variables = {"XVAD_ENCRYPTION_KEY": OTHER_KEY, "XVAD_WEBHOOK_NETWORKS": "127.0.0.1"}
    with installation(tmp_path / "new", **variables) as new:
        new.run("restore", tmp_path / "backup.zip", check=True)
        check_sign_in(new.start(), RECOVERY_CODE)
        Api(new.url, json.loads((RELEASE / "contents.json").read_text())["token"]).post("/webhooks/1/test")
        ((headers, body),) = wait_until(lambda: heard.seen, 60)
    assert Verifier(WEBHOOK_SECRET).verify(body, headers)["type"] == "test"


def test_the_releases_backup_is_encrypted_and_moves_on_to_a_machine_with_no_key(old, tmp_path):
    old.run("backup", tmp_path / "released.zip", check=True)  # before any migration, so as the release would
    with installation(tmp_path / "second") as second:
        second.run("restore", tmp_path / "released.zip", check=True)
        second.start("--no-worker").stop()
        second.run("backup", tmp_path / "backup.zip", check=True)
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        assert APP_KEY.encode() not in backup.read("rows/mfa.authenticator.jsonl")

    with installation(tmp_path / "third", **EMBEDDED) as third:
        third.run("restore", tmp_path / "backup.zip", check=True)
        check_sign_in(third.start("--no-worker"), app_code(APP_KEY))
    # Workers elsewhere can keep the key that they were given.
    assert len({(each.data / "db" / "encryption-key").read_text() for each in (second, third)}) == 1

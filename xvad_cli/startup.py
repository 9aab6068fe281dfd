"""Checks that say what is misconfigured, before any server process starts."""

import http.client
import logging
import os
import socket
import time
from collections.abc import Callable
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, connection
from filelock import FileLock

from portal.boot import migrate, start_django
from xvad_cli.supervisor import Supervisor
from xvad_engine.errors import InputError

READY_SECONDS = 120


def open_installation(data: Path | None, prepare: Callable[[], object] = migrate) -> None:
    if data is not None:
        os.environ["XVAD_DATA"] = str(data.absolute())  # children inherit it
    try:
        start_django()
        _open_bucket()
        prepare()
    except ImproperlyConfigured as error:
        raise InputError("Settings", str(error).rstrip("."), "See docs/configuration.md") from None
    except OperationalError as error:
        remedy = (
            "Check DATABASE_URL and the server" if os.environ.get("DATABASE_URL") else "Check the data folder"
        )
        raise InputError("The database", str(error).strip().splitlines()[0], remedy) from None


def connect() -> None:
    connection.ensure_connection()


def encrypt_secrets() -> None:
    """Encrypt any secrets that are still readable, and refuse to go on with a missing or wrong key."""
    from portal.encryption import keys, stored

    try:
        stored.encrypt_remaining()
    except keys.WrongKeyError as error:
        subject, cause, remedy = error.args
        raise InputError(subject, cause, f"{remedy}. If it is lost, run `xvad forget-secrets`") from None


def warn_of_wrong_key() -> None:
    """Say so if a worker lacks the key. It can still do everything but send webhooks."""
    from portal.encryption import keys, stored

    try:
        stored.checked_key()
    except keys.WrongKeyError as error:
        logging.getLogger(__name__).warning("This worker will send no webhooks. %s", error)


def _open_bucket() -> None:
    from django.conf import settings

    from portal.storage import storage

    try:
        if settings.BUCKET:
            next(storage.sizes("check"), None)
    except Exception as error:
        remedy = "Check XVAD_S3_BUCKET, the AWS_ variables and the server"
        raise InputError(
            f"The bucket {settings.BUCKET}", str(error).splitlines()[0].rstrip("."), remedy
        ) from None


def open_broker() -> None:
    from django.conf import settings

    from portal.jobs import broker

    # Two processes that create the SQLite transport's tables at once collide.
    with FileLock(settings.DATA / "db" / "migrate.lock"):
        if not broker.answers():
            raise InputError(
                "The broker", "it can't be reached", "Check REDIS_URL, and that Redis is running"
            )


def check_port(host: str, port: int) -> str:
    """The host's address. The web server would share a port with another copy of itself, without a word."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        cause = f"X-VAD can't listen there ({str(error.strerror).partition(' (')[0]})"
        raise InputError(f"{host}:{port}", cause, "Stop what is using it, or choose another --port") from None
    return str(address[0])


def wait_until_ready(supervisor: Supervisor, host: str, port: int) -> None:
    deadline = time.monotonic() + READY_SECONDS
    while time.monotonic() < deadline and supervisor.all_running():
        web = http.client.HTTPConnection(host, port, timeout=5)
        try:
            web.request("GET", "/healthz", headers={"Host": "localhost"})
            if web.getresponse().status == 200:
                return
        except (OSError, http.client.HTTPException):
            pass
        finally:
            web.close()
        time.sleep(0.1)
    raise InputError("The portal", "it did not start", "See the messages above")

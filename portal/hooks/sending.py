"""Sending deliveries, signed as the Standard Webhooks specification says."""

import base64
import hmac
import logging
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from datetime import timedelta
from functools import cache
from http.client import HTTPConnection, HTTPException

from django.db.models import F, QuerySet
from django.utils import timezone
from urllib3.util import Url

from portal.encryption.keys import WrongKeyError
from portal.encryption.stored import decrypt
from portal.hooks import addresses
from portal.hooks.models import Delivery, Webhook
from xvad_engine.errors import InputError

WAITS = [timedelta(seconds=s) for s in (5, 60, 300, 1800, 7200, 18_000, 36_000, 36_000)]
TIMEOUT_SECONDS = 10
KEPT_FOR = timedelta(days=30)
LEFT_TO_OTHERS = timedelta(seconds=10)  # by a worker that lacks the key, before it says so
NO_KEY = "It is waiting for a worker that has the portal's encryption key (XVAD_ENCRYPTION_KEY)."

logger = logging.getLogger(__name__)


def send_due() -> None:
    """Any number of workers may call this at once. One dead receiver costs the others one wait a round."""
    due = Delivery.objects.filter(next_at__lte=timezone.now())
    for webhook in Webhook.active().filter(pk__in=due.values("webhook")):
        waiting = due.filter(webhook=webhook)
        try:
            secret = decrypt(webhook.secret)
        except WrongKeyError as error:
            _report_wrong_key(waiting, error)
            continue
        for delivery in waiting.select_related("webhook").order_by("pk")[:100]:
            if not _attempt(delivery, secret):
                break


def prune() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _report_wrong_key(due: QuerySet[Delivery], error: WrongKeyError) -> None:
    """Say once why deliveries are waiting. Their attempts and their times stay as they are."""
    overdue = due.filter(next_at__lte=timezone.now() - LEFT_TO_OTHERS).exclude(answer=NO_KEY)
    if overdue.exists():
        overdue.update(answer=NO_KEY)
        logger.warning("Webhooks are waiting. %s", error)


def _attempt(delivery: Delivery, secret: str) -> bool:
    row = Delivery.objects.filter(pk=delivery.pk)
    # If this worker dies, another tries when that time comes.
    if not row.filter(next_at=delivery.next_at).update(
        next_at=timezone.now() + timedelta(minutes=1), attempts=F("attempts") + 1
    ):
        return True
    status = 0
    try:
        url = addresses.parse(delivery.webhook.url)
        status = _post(url, _headers(delivery, secret), delivery.body.encode())
        answer = f"It answered {status}.{' Redirects are not followed.' * (300 <= status < 400)}"
    except InputError as error:
        answer = str(error)
    except ssl.SSLCertVerificationError as error:
        answer = f"Its certificate is not trusted, so nothing was sent: {error.verify_message.rstrip('.')}."
    except (OSError, HTTPException, ValueError) as error:
        answer = f"It gave no answer: {getattr(error, 'strerror', None) or type(error).__name__}."
    delivered = 200 <= status < 300
    again = (
        None if delivered or delivery.attempts >= len(WAITS) else timezone.now() + WAITS[delivery.attempts]
    )
    row.update(delivered=delivered, answer=answer, next_at=again)
    return delivered


def _headers(delivery: Delivery, secret: str) -> dict[str, str]:
    name, now = f"msg_{delivery.token.hex}", str(int(time.time()))
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signature = base64.b64encode(
        hmac.digest(key, f"{name}.{now}.{delivery.body}".encode(), "sha256")
    ).decode()
    signed = {"webhook-id": name, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
    return signed | {"Content-Type": "application/json", "User-Agent": "X-VAD"}


def _post(url: Url, headers: dict[str, str], body: bytes) -> int:
    """Its status. Nothing else of the answer is read, so nothing of it can leak."""
    secure, host = url.scheme == "https", (url.host or "").strip("[]")
    with (
        _connect(addresses.resolve(url), url.port or (443 if secure else 80)) as plain,
        plain.dup() as handle,
    ):

        def cut_off() -> None:  # a socket's own timeout starts again with every byte
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        (deadline := threading.Timer(TIMEOUT_SECONDS, cut_off)).start()
        try:
            with closing(HTTPConnection(host)) as connection:
                connection.sock = _tls().wrap_socket(plain, server_hostname=host) if secure else plain
                connection.request("POST", url.request_uri, body, headers | {"Host": url.netloc or ""})
                return connection.getresponse().status
        finally:
            deadline.cancel()


def _connect(candidates: list[str], port: int) -> socket.socket:
    *earlier, last = candidates[:3]
    for address in earlier:
        with suppress(OSError):
            return socket.create_connection((address, port), TIMEOUT_SECONDS)
    return socket.create_connection((last, port), TIMEOUT_SECONDS)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()

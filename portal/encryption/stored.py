"""The secrets that X-VAD must be able to read back, so that they are encrypted and not hashed.

The right key is the one that decrypts all of them, and nothing is encrypted with any other. Only the portal
and a restore encrypt. A migration does not, as it may run on a worker's machine, which lacks the key.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db import connection, transaction

from portal.encryption import keys

# Each place is a model, its column, and the secret's name in that column if it holds JSON.
PLACES = (
    ("hooks.Webhook", "secret", None),
    ("mfa.Authenticator", "data", "secret"),  # an authenticator app's key
    ("mfa.Authenticator", "data", "seed"),  # from which the recovery codes are computed
)


@dataclass(frozen=True)
class StoredSecret:
    """One secret as its row holds it. No other column is read, as a backup's schema may be older."""

    model: Any
    pk: int
    column: str
    name: str | None
    content: Any

    @property
    def text(self) -> str:
        return self.content[self.name] if self.name else self.content

    def replace(self, text: str) -> None:
        content = self.content | {self.name: text} if self.name else text
        self.model.objects.filter(pk=self.pk).update(**{self.column: content})


def stored_secrets(*, lock: bool = False) -> Iterator[StoredSecret]:
    for label, column, name in PLACES:
        model = apps.get_model(label)
        rows = model.objects.select_for_update() if lock else model.objects.all()
        for pk, content in rows.order_by("pk").values_list("pk", column):
            if name is None or name in content:
                yield StoredSecret(model, pk, column, name, content)


def checked_key() -> str | None:
    """Return this machine's key, if it has one. Raise WrongKeyError if that can't decrypt every secret."""
    key = keys.find_key()
    for secret in stored_secrets():
        keys.decrypt_with(key, secret.text)
    return key


def _key_to_encrypt_with() -> str:
    """Return the right key. One is generated only while nothing has been encrypted."""
    checked_key()
    return keys.find_or_keep_key()


def encrypt(text: str) -> str:
    return keys.encrypt_with(_key_to_encrypt_with(), text)


def decrypt(stored: str) -> str:
    return keys.decrypt_with(keys.find_key(), stored)


def encrypt_remaining() -> None:
    """Check or generate the key, and encrypt what release 0.1.0 left readable."""
    with transaction.atomic():
        # The lock makes a second portal wait, and then check its key against what this one wrote.
        readable = [secret for secret in stored_secrets(lock=True) if not keys.is_encrypted(secret.text)]
        key = _key_to_encrypt_with()
        for secret in readable:
            secret.replace(keys.encrypt_with(key, secret.text))
    if readable and connection.vendor == "sqlite":
        # Otherwise the old texts would stay in the file's free pages, and in its log.
        connection.cursor().execute("VACUUM")
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def adopt(backup_key: str) -> None:
    """Encrypt restored secrets with this machine's key. A machine that has none takes the backup's."""
    key = keys.find_or_keep_key(backup_key)
    for secret in stored_secrets():
        secret.replace(keys.encrypt_with(key, keys.decrypt_with(backup_key, secret.text)))

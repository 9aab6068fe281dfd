"""The encryption key: where this process finds it, and how a text is encrypted with it."""

import base64
import hashlib
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from portal.data_folder import keep_key
from xvad_engine.errors import InputError

PREFIX = "encrypted:"


class WrongKeyError(InputError):
    """This process lacks the key that the database's secrets are encrypted with."""

    @classmethod
    def for_key(cls, key: str | None) -> "WrongKeyError":
        problem = "this machine has another" if key else "this machine has none"
        return cls(
            "The encryption key",
            f"two-factor keys and webhook secrets are encrypted with one, and {problem}",
            "Set XVAD_ENCRYPTION_KEY to the portal's key, by default db/encryption-key in its data folder",
        )


def key_file() -> Path:
    return settings.DATA / "db" / "encryption-key"


def find_key() -> str | None:
    """Return the key from the variable or else from the data folder, where it may appear at any time."""
    if settings.ENCRYPTION_KEY:
        return settings.ENCRYPTION_KEY
    return key_file().read_text().strip() if key_file().exists() else None


def find_or_keep_key(new_key: str | None = None) -> str:
    """Return this machine's key. If it has none, store `new_key`, or a random one, in the data folder."""
    key = find_key() or keep_key(key_file(), new_key).strip()
    if len(key) < settings.SHORTEST_KEY:
        raise InputError(
            key_file(), "it is too short to be a key", "Copy the key there again, or remove the file"
        )
    return key


def cipher(key: str) -> Fernet:
    """Return a cipher for any long, random text."""
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode(errors="replace")).digest()))


def is_encrypted(stored: str) -> bool:
    return stored.startswith(PREFIX)


def encrypt_with(key: str, text: str) -> str:
    return PREFIX + cipher(key).encrypt(text.encode()).decode()


def decrypt_with(key: str | None, stored: str) -> str:
    """Return a stored secret's text. One from release 0.1.0 is unencrypted until the portal starts."""
    if not is_encrypted(stored):
        return stored
    try:
        return cipher(key or "").decrypt(stored.removeprefix(PREFIX)).decode()
    except InvalidToken:
        raise WrongKeyError.for_key(key) from None


def can_decrypt(key: str | None, stored: str) -> bool:
    try:
        decrypt_with(key, stored)
    except WrongKeyError:
        return False
    return True

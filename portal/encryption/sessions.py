"""Encrypting what is kept for a browser, with the secret key that already signs it."""

from typing import Any

from django.conf import settings
from django.core.signing import JSONSerializer

from portal.encryption.keys import cipher


class EncryptedSerializer(JSONSerializer):
    """A session can hold a two-factor key that is being set up, a reset link or an invitation link."""

    def dumps(self, obj: Any) -> bytes:
        return cipher(settings.SECRET_KEY).encrypt(super().dumps(obj))

    def loads(self, data: bytes) -> Any:
        return super().loads(cipher(settings.SECRET_KEY).decrypt(data))

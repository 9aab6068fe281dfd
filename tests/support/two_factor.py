import time

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value


def app_code(key, steps=0):
    """Return what an authenticator app shows now, or so many half minutes from now."""
    return format_hotp_value(hotp_value(key, int(time.time()) // 30 + steps))

import asyncio
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

MAIL_USER = "portal@example.org"
MAIL_PASSWORD = "p@ss/word+1"


class Mailbox(list):
    """The messages that a server has been given, and how it answers the next."""

    recipient_answer = "250 OK"
    message_answer = "250 OK"

    def delay(self, message):
        """Return for how many seconds to keep the sender waiting for its answer."""
        return 0

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.recipient_answer

    async def handle_DATA(self, server, session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.default)
        message.encrypted = server.transport.get_extra_info("ssl_object") is not None
        message.signed_in = bool(session.authenticated)
        message.acknowledged = False
        self.append(message)
        await asyncio.sleep(self.delay(message))  # this is cancelled if the sender hangs up
        message.acknowledged = True
        return self.message_answer


def _check_password(server, session, envelope, mechanism, given):
    correct = (given.login.decode(), given.password.decode()) == (MAIL_USER, MAIL_PASSWORD)
    return AuthResult(success=correct, handled=False)


@contextmanager
def mail_server(port, scheme="smtp", tls=None):
    """Run a real SMTP server on loopback, and give its Mailbox. With TLS, it also checks a password."""
    sign_in = {"authenticator": _check_password}
    options = {
        "smtp": {},
        "smtp+tls": {**sign_in, "tls_context": tls, "require_starttls": True, "auth_required": True},
        # aiosmtpd counts only STARTTLS as TLS, and warns if it must demand a sign-in without that.
        "smtp+ssl": {**sign_in, "ssl_context": tls, "auth_require_tls": False},
    }
    mailbox = Mailbox()
    controller = Controller(mailbox, "127.0.0.1", port, ready_timeout=30, **options[scheme])
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()

from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


@contextmanager
def mail_server(port):
    """A real SMTP server on loopback. Gives the list of messages that it has received."""
    received = []

    class Keeper:
        async def handle_DATA(self, server, session, envelope):
            received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    controller = Controller(Keeper(), "127.0.0.1", port)
    controller.start()
    try:
        yield received
    finally:
        controller.stop()

"""Django's SMTP backend, made to tell a message that was not sent from one that was not acknowledged."""

import smtplib
from typing import Any

from django.core.mail.backends import smtp

# RFC 5321, section 4.5.3.2.6: a server may check a message at length, and giving up early causes duplicates.
ACKNOWLEDGEMENT_SECONDS = 600
END_OF_MESSAGE = b"\r\n.\r\n"


class UnacknowledgedError(smtplib.SMTPException):
    """The server was given the whole message and did not answer, so it may well deliver it."""


class PatientSMTP(smtplib.SMTP):
    """Waits longer for the answer to a whole message than for any other."""

    _handed_over = False

    def send(self, s: Any) -> None:
        super().send(s)
        self._handed_over = isinstance(s, bytes) and s.endswith(END_OF_MESSAGE)
        if self.sock:
            self.sock.settimeout(ACKNOWLEDGEMENT_SECONDS if self._handed_over else self.timeout)

    def data(self, msg: Any) -> tuple[int, bytes]:
        try:
            return super().data(msg)
        except smtplib.SMTPServerDisconnected as error:  # smtplib also raises this for a timeout
            if self._handed_over:
                raise UnacknowledgedError(str(error)) from error
            raise


class PatientSMTPOverSSL(PatientSMTP, smtplib.SMTP_SSL):
    """The same, with TLS from the start."""


class EmailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[PatientSMTP]:
        return PatientSMTPOverSSL if self.use_ssl else PatientSMTP

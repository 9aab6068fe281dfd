"""Faults in the processes that decode."""

from contextlib import contextmanager

from xvad_engine import apart


@contextmanager
def next_helper_gets(monkeypatch, sign, task="sample"):
    """The next one to be given this task."""
    send, unsent = apart._Helper.send, [sign]

    def send_and_signal(helper, request):
        if request[1] == task and unsent:
            helper.process.send_signal(unsent.pop())
        send(helper, request)

    with monkeypatch.context() as patches:
        patches.setattr(apart._Helper, "send", send_and_signal)
        yield

"""On a server's PYTHONPATH, this holds a job at a named point for as long as a file in $TRAPS says to."""

import os
import signal
import sys
import time
from pathlib import Path


def spring(name):
    trap = Path(os.environ["TRAPS"], name)
    if not trap.exists():
        return
    if trap.read_text() == "fatal":
        os.kill(os.getppid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)
    trap.write_text(str(os.getpid()))
    sprung = trap.rename(trap.with_suffix(".sprung"))
    while sprung.exists():
        time.sleep(0.05)


def before(owner, function, name, when=lambda *_: True):
    usual = getattr(owner, function)

    def trapped(*args, **options):
        if when(*args):
            spring(name)
        return usual(*args, **options)

    setattr(owner, function, trapped)


def start_with_traps():
    start()
    from portal.jobs.work import alarms, attempt, fit

    before(
        attempt.Attempt,
        "save",
        "extracting",
        lambda _, name, *__: "/features/" in name and name.endswith("/1.npz"),
    )
    before(fit, "with_lessons", "fitting")
    before(fit, "publish", "publishing-a-fit")
    before(alarms, "group", "publishing-alarms")


if "portal.jobs.child" in sys.orig_argv:
    from portal import boot

    start, boot.start_django = boot.start_django, start_with_traps

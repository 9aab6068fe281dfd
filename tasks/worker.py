"""One lane's Celery worker: `python -m tasks.worker LANE DEVICE`."""

import os
import signal
import socket
import sys
import threading
import warnings

from portal.boot import start_django
from portal.processes import end_with_parent
from xvad_engine.devices import VARIABLE

POLL_SECONDS = 0.1


def main(lane: str, device: str) -> None:
    os.environ[VARIABLE] = device  # for the runner's child
    stop = threading.Event()
    end_with_parent(stop.set)
    start_django()

    from celery.exceptions import SecurityWarning
    from celery.signals import setup_logging, worker_ready
    from kombu.transport.sqlalchemy import Transport

    from portal.jobs.models import Lane
    from portal.jobs.runner import Runner
    from tasks.app import create_app
    from tasks.upkeep import do_chores, keep_up

    Transport.polling_interval = POLL_SECONDS  # not an option: the transport hands its options to SQLAlchemy
    runner = Runner(lane, has_gpu=device != "cpu")
    if lane == Lane.ANALYSIS:
        runner.warm_up()
    threading.Thread(target=keep_up, args=(runner, stop), daemon=True).start()

    if lane == Lane.COPIES:
        do_chores(stop)

    def take_over_signals(**_: object) -> None:
        # Celery would finish the job first, which can take hours.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stop.set())

    worker_ready.connect(take_over_signals, weak=False)
    setup_logging.connect(lambda **_: None, weak=False)  # Django has set it up
    # `xvad` warns about root itself. Celery's warning recommends an option that `xvad` doesn't have.
    warnings.simplefilter("ignore", SecurityWarning)
    # The solo pool never forks. The runner's child does the work, on every core.
    create_app(runner).Worker(
        hostname=f"{lane}-{os.getpid()}@{socket.gethostname()}",
        queues=[lane],
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    main(*sys.argv[1:])

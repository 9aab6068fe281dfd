"""The web server's process: `python -m portal.web HOST PORT`."""

import atexit
import multiprocessing
import os
import sys
from collections.abc import Callable

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from portal.processes import PARENT, end_with_parent

THREADS = 24  # an upload holds one for as long as it lasts


def application() -> Callable[..., object]:
    from django.core.handlers.wsgi import WSGIHandler
    from django.urls import reverse

    from portal import scratch
    from portal.boot import start_django
    from portal.chunked import reading_chunked_bodies

    end_with_parent()
    # Granian's threads abort the process, noisily, if they wake while Python is being taken down.
    atexit.register(os._exit, 0)
    start_django()
    scratch.claim()
    reverse("home")  # imports every view now, not during the first request
    return reading_chunked_bodies(WSGIHandler())


if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    end_with_parent()
    os.environ[PARENT] = str(os.getpid())  # for the process that Granian starts
    Granian(
        "portal.web:application",
        factory=True,
        address=sys.argv[1],
        port=int(sys.argv[2]),
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        websockets=False,
        log_level=LogLevels.error,
        workers_kill_timeout=2,
    ).serve()

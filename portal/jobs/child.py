"""The process that does jobs: `python -m portal.jobs.child LANE`.

It reads `[job id, lease]` lines, and answers with progress and then `done`.
"""

import json
import os
import sys
import tempfile

import psutil

from portal import scratch
from portal.boot import start_django
from portal.processes import end_with_parent
from xvad_engine.devices import VARIABLE


def main(lane: str) -> None:
    def orphaned() -> None:
        os._exit(1)

    def answer(line: object) -> None:
        try:
            print(line, file=answers)
        except BrokenPipeError:
            orphaned()

    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # whatever a library prints must not be read as an answer
    start_django()
    tempfile.tempdir = str(scratch.claim())
    end_with_parent(orphaned)

    from django.db import close_old_connections

    from portal.jobs.models import Job, Lane
    from portal.jobs.runner import DONE
    from portal.jobs.work import perform

    # Copies and labels, and SEA-RAFT on a CPU, take only what time the other jobs leave.
    if lane != Lane.ANALYSIS and os.environ.get(VARIABLE) == "cpu":
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    for line in sys.stdin:
        job_id, lease = json.loads(line)
        close_old_connections()
        if job := Job.objects.filter(pk=job_id, lease=lease).first():
            perform(job, answer)
        answer(DONE)
    orphaned()


if __name__ == "__main__":
    main(*sys.argv[1:])

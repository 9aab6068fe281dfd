"""Running jobs in a child process, which is killed if the job is cancelled or hangs."""

import json
import logging
import queue
import subprocess
import threading
import time
from contextlib import suppress

from django.db import Error, close_old_connections

from portal import scratch
from portal.jobs import lifecycle, workers
from portal.jobs.models import Job, JobQuerySet, Lane
from portal.processes import kill_tree, spawn
from xvad_engine.inventory import models_at_hand

HEARTBEAT_SECONDS = 0.5
STALL_SECONDS = 300  # with no frame decoded and no step finished
GRACE_SECONDS = 2  # for a job that has just ended to send its messages
DONE, DEAD = "done", "dead"

logger = logging.getLogger(__name__)


class Child:
    """Kept between jobs, because importing the engine takes longer than a short video does."""

    def __init__(self, lane: str) -> None:
        pipe = subprocess.PIPE
        self.process = spawn("portal.jobs.child", lane, stdin=pipe, stdout=pipe)
        self.lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def start(self, job: Job) -> None:
        assert self.process.stdin
        with suppress(OSError):  # if it has died, `_listen` says so
            print(json.dumps([job.pk, str(job.lease)]), file=self.process.stdin, flush=True)

    def kill(self) -> None:
        kill_tree(self.process)
        scratch.sweep()

    def _listen(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.lines.put(line.strip())
        self.lines.put(DEAD)


class Runner:
    """One job at a time. It holds the lease on the child's behalf."""

    def __init__(self, lane: str, *, has_gpu: bool = False) -> None:
        self.lane, self._has_gpu = lane, has_gpu
        self.job: Job | None = None
        self._child: Child | None = None
        self._stopping = False

    def warm_up(self) -> Child:
        if self._child is not None and self._child.process.poll() is not None:
            self._kill()
        self._child = self._child or Child(self.lane)
        return self._child

    def may_take(self) -> JobQuerySet:
        return workers.for_worker(
            self.lane, models_at_hand() if self.lane == Lane.GPU else [], has_gpu=self._has_gpu
        )

    def run(self) -> None:
        """Every job that is ready, in its turn. A message only says that there is one."""
        close_old_connections()
        while not self._stopping and (ready := self.may_take().in_turn().first()):
            self.run_one(ready.pk)

    def run_one(self, job_id: int) -> None:
        self.job = job = lifecycle.claim(job_id)
        if job is None:
            return
        finished = False
        try:
            finished = self._watch(job, self.warm_up())
        finally:
            if not finished:
                self._kill()
            self.job = None

    def stop(self) -> None:
        """From another thread: give the job back, so that the next worker starts on it at once."""
        self._stopping, job = True, self.job
        self._kill()
        if job is not None:
            lifecycle.release(job)

    def _watch(self, job: Job, child: Child) -> bool:
        """Whether the child finished the job by itself."""
        child.start(job)
        progress, heard, held = job.progress, time.monotonic(), time.monotonic()
        while True:
            beat = time.monotonic() + HEARTBEAT_SECONDS
            with suppress(queue.Empty):
                while line := child.lines.get(timeout=max(0, beat - time.monotonic())):
                    if line in (DONE, DEAD):
                        if not self._stopping:
                            lifecycle.crashed(job, "its process died")  # nothing, if the job ended properly
                        return line == DONE
                    progress, heard = job.progress + float(line) * (1 - job.progress), time.monotonic()

            if self._renew(job, progress):
                held = time.monotonic()
            elif time.monotonic() - held > GRACE_SECONDS:
                return False
            if time.monotonic() - heard > STALL_SECONDS:
                lifecycle.crashed(job, "it hung")
                return False

    def _renew(self, job: Job, progress: float) -> bool:
        try:
            return lifecycle.renew(job, progress)
        except Error as error:
            logger.warning("The database doesn't answer: %s", error, extra={"job": job.pk})
            close_old_connections()
            return True  # the work goes on; publishing checks the lease again

    def _kill(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.kill()

"""One try at a job: how it reports, reads and writes."""

import io
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from django.core.files import File

from portal.jobs import lifecycle
from portal.jobs.models import Fault, Job, State
from portal.scenes.models import Video
from portal.scenes.stored import footage_of
from portal.storage import open_stored, storage
from xvad_engine.observer import Observer
from xvad_engine.video.encode import jpeg
from xvad_engine.video.frames import Frame, Moment

REPORT_SECONDS = 0.2


class _Aside(Observer):
    """For a side task: a decoder may pass over an hour of frames to reach the one that it wants."""

    def __init__(self, attempt: "Attempt") -> None:
        self._attempt = attempt

    def progress(self, fraction: float) -> None:
        self._attempt.alive()

    def note(self, message: str) -> None:
        self._attempt.note(message)


class Attempt(Observer):
    def __init__(self, job: Job, report: Callable[[float], None]) -> None:
        self.job = job
        self._report = report
        self._fraction = 0.0
        self._reported_at = 0.0
        self.aside = _Aside(self)

    @property
    def video(self) -> Video:
        assert self.job.video is not None
        return self.job.video

    def progress(self, fraction: float) -> None:
        self._fraction = 0.99 * fraction  # 1 means finished
        self.alive()

    def alive(self) -> None:
        if time.monotonic() - self._reported_at > REPORT_SECONDS:
            self._reported_at = time.monotonic()
            self._report(self._fraction)

    @contextmanager
    def patiently(self) -> Iterator[None]:
        """For a step with no progress to report and no decoder in it, which must not be taken for a hang."""
        over = threading.Event()

        def tick() -> None:
            while not over.wait(1):
                self.alive()

        ticker = threading.Thread(target=tick)
        ticker.start()
        try:
            yield
        finally:
            over.set()
            ticker.join()

    def note(self, message: str) -> None:
        if message not in self.job.notes:
            self.job.notes.append(message)

    def open(self, name: str) -> IO[bytes]:
        self.alive()
        return open_stored(name)

    def frames_at(self, video: Video, moments: Iterable[Moment]) -> Iterator[Frame]:
        return footage_of(video).frames_at(moments, self.aside)

    def write(self, name: str, write: Callable[[IO[bytes]], object], video: Video | None = None) -> None:
        content = io.BytesIO()
        write(content)
        self.save(name, content, video)

    def store_still(self, video: Video, frame: Frame) -> None:
        self.save(video.still_file(frame.moment.frame), io.BytesIO(jpeg(frame)), video)

    def save(self, name: str, content: IO[bytes], video: Video | None = None) -> None:
        """Store a file, in `video`'s folder if given. Any attempt gives a name the same content."""
        self.alive()
        if not lifecycle.holds(self.job):
            raise lifecycle.LeaseLostError
        storage.save(name, File(content))
        if video is not None and not Video.everything.filter(pk=video.pk).exists():
            storage.remove(video.folder)  # it was removed while we wrote

    def stop_like(self, need: Job) -> None:
        """End as a job that this one can't do without has ended."""
        with lifecycle.publishing(self.job):
            if need.state == State.CANCELLED:
                lifecycle.cancel(self.job)
            else:
                lifecycle.fail(self.job, need.error, Fault(need.fault))

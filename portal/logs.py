"""Log lines, plain or as JSON. Those written for a job carry its id."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pythonjsonlogger.json import JsonFormatter

_job: ContextVar[int | None] = ContextVar("job", default=None)


@contextmanager
def for_job(job_id: int) -> Iterator[None]:
    token = _job.set(job_id)
    try:
        yield
    finally:
        _job.reset(token)


class NameJob(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        vars(record).setdefault("job", _job.get())
        return True


class Plain(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        job = f" (job {number})" if (number := vars(record).get("job")) else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}{job}: {record.message}"


def as_json() -> logging.Formatter:
    names = {"levelname": "level", "name": "logger"}
    return JsonFormatter(["levelname", "name", "message", "process"], rename_fields=names, timestamp="time")

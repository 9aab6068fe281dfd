"""Nudging workers. A lost message costs only time: the reconciler sends it again."""

import logging
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from typing import Any

from celery import Celery
from django.conf import settings
from kombu import Queue

from portal.jobs.models import Lane

TASK = "xvad.run_job"
SQLITE = "sqla+sqlite:///"

logger = logging.getLogger(__name__)
_sending = threading.Lock()  # the SQLite transport's sessions are not thread-safe


def celery_config() -> dict[str, Any]:
    embedded = settings.BROKER_URL.startswith(SQLITE)
    # The SQLite transport closes no session, so a limited pool could run dry before they are collected.
    sqlite = {"connect_args": {"timeout": 30}, "max_overflow": -1}
    return {
        "broker_url": settings.BROKER_URL,
        "broker_transport_options": sqlite
        if embedded
        else {"socket_connect_timeout": 2, "socket_timeout": 10},
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "task_queues": [Queue(lane) for lane in Lane.values],
        "task_default_queue": Lane.ANALYSIS.value,
        "task_ignore_result": True,
        # Together these stop a busy worker from holding a message that an idle one could take.
        "task_acks_late": True,
        "worker_prefetch_multiplier": 1,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
        "worker_redirect_stdouts": False,
    }


@cache
def _client() -> Celery:
    return Celery("xvad", set_as_current=False, fixups=[], config_source=celery_config())


def _connect() -> Any:
    return _client().connection_for_write().ensure_connection(max_retries=0)


def nudge(jobs: Iterable[tuple[int, str]]) -> None:
    """Tell workers about these (id, lane) pairs."""
    try:
        with _sending, _connect() as connection:
            for job_id, lane in jobs:
                _client().send_task(TASK, [job_id], queue=lane, connection=connection, retry=False)
    except Exception as error:
        logger.warning("The broker can't be reached, so jobs will start late: %s", error)


def answers() -> bool:
    """Finds out by declaring the queues, since the SQLite transport connects to nothing until it is used."""
    try:
        with _sending, _connect() as connection:
            for queue in _client().conf.task_queues:
                queue(connection.default_channel).declare()
    except Exception:
        return False
    return True


def prune() -> None:
    """The SQLite transport keeps every message it has delivered."""
    if settings.BROKER_URL.startswith(SQLITE):
        with (
            closing(sqlite3.connect(settings.BROKER_URL.removeprefix(SQLITE), timeout=30)) as database,
            database,
        ):
            database.execute("DELETE FROM kombu_message WHERE NOT visible")

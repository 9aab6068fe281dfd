"""A worker's row in the database: its device, its models, and that it is still there."""

import logging
import uuid
from contextlib import suppress

from django.db import Error, close_old_connections

from portal.jobs import workers
from portal.jobs.models import Lane
from xvad_engine.devices import find_device_apart
from xvad_engine.inventory import models_at_hand


class Presence:
    def __init__(self) -> None:
        self._id = uuid.uuid4().hex
        self.device = find_device_apart()

    @property
    def commands(self) -> list[tuple[str, ...]]:
        """A process for each queue. Only the `gpu` queue's ever touches the device."""
        return [
            ("tasks.worker", lane, self.device.name if lane == Lane.GPU else "cpu") for lane in Lane.values
        ]

    def report(self) -> None:
        try:
            close_old_connections()
            workers.report_in(self._id, self.device.name, self.device.title, models_at_hand())
        except (Error, OSError) as error:
            logging.getLogger(__name__).warning("The worker can't report in just now: %s", error)

    def __enter__(self) -> "Presence":
        self.report()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Error):
            workers.sign_off(self._id)

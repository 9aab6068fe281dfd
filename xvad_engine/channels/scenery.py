"""The camera and the background of one video, which need no more of normal than its views."""

import cv2
import numpy as np

from xvad_engine.channels import stillness
from xvad_engine.channels.camera import CameraWatch, Trouble
from xvad_engine.channels.views import Views
from xvad_engine.features.chunk import Sample


class Scenery:
    def __init__(self, views: Views) -> None:
        self._views = views
        self.camera = CameraWatch(views)
        self._dwell: stillness.Dwell | None = None
        self._glanced_at, self._broken = 0.0, False
        self.dwell = np.zeros(views.images.shape[1:3], np.float32)

    def step(self, sample: Sample) -> Trouble | None:
        """Gives trouble with the camera once it is over."""
        over, sight = self.camera.step(sample), self.camera.sight
        self._broken |= sample.opens_run
        if sample.glance is None or sight is None or self.camera.trouble:
            return None
        glance, known = sample.glance, self._views.recognisable
        if known and any(sight.match.sway):
            back = np.array([[1, 0, -sight.match.sway[0]], [0, 1, -sight.match.sway[1]]], np.float32)
            glance = cv2.warpAffine(glance, back, glance.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        relit = over is not None and over.cause in ("infrared", "colour", "light")
        if self._dwell is None or relit:
            self._dwell = stillness.Dwell(glance, None if relit else self._views.images[sight.match.view])
        elif self._broken:
            self._dwell = self._dwell.after_gap(glance)
        else:
            self._dwell.step(glance, sample.interval if over else sample.moment.time - self._glanced_at)
        self._glanced_at, self.dwell = sample.moment.time, self._dwell.seconds
        self._broken = False
        return over

"""Every channel's normal, from training footage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from xvad_engine.channels import appearance
from xvad_engine.channels.blocks import Blocks
from xvad_engine.channels.camera import Trouble
from xvad_engine.channels.motion import TrafficCounter
from xvad_engine.channels.reservoir import Reservoir
from xvad_engine.channels.scenery import Scenery
from xvad_engine.channels.stillness import StayCounter
from xvad_engine.channels.views import Views
from xvad_engine.channels.watch import Normal
from xvad_engine.features.chunk import Sample
from xvad_engine.features.settings import Size

EXAMPLES = 60_000
EXAMPLE = np.dtype([("cell", "<u2"), ("velocity", "<f2", 2), ("origin", "<i4"), ("barred", "u1")])


@dataclass(frozen=True)
class Lesson:
    normal: Normal
    examples: np.ndarray  # of motion, to show as the nearest normal
    troubles: list[tuple[int, Trouble]]  # what was left out, by segment


def learn(
    segments: Iterable[Iterable[Sample]], blocks: Sequence[Blocks], views: Views, cells: Size
) -> Lesson:
    traffic, stays = TrafficCounter(cells), StayCounter(views.images.shape[1:3])
    looks, examples = Reservoir(appearance.MEMORY, appearance.LOOK), Reservoir(EXAMPLES, EXAMPLE)
    origin, troubles = -1, []
    for number, (samples, own) in enumerate(zip(segments, blocks, strict=True)):
        scenery = Scenery(views)
        for sample in samples:
            origin += 1
            if over := scenery.step(sample):
                troubles.append((number, over))
            if scenery.camera.trouble:
                continue
            time, moving, patches = sample.moment.time, sample.motion, sample.patches
            barred = own.barred(time)
            if len(moving):
                traffic.add(moving, sample.interval, barred)
                plain = moving[moving["weight"] > 0.3]
                examples.add(cell=plain["cell"], velocity=plain["velocity"], origin=origin, barred=barred)
            if sample.glance is not None:
                stays.add(scenery.dwell, time, origin)
                looks.add(
                    vector=patches["vector"],
                    patch=patches["patch"],
                    grain=patches["grain"],
                    origin=origin,
                    fold=own.fold(time),
                    barred=own.barred(time, looks=True),
                )
        stays.end_video()
        if scenery.camera.trouble:
            troubles.append((number, scenery.camera.trouble))
    normal = Normal(views, traffic.finish(views.images[0]), appearance.Looks(looks.rows()), stays.finish())
    return Lesson(normal, examples.rows(), troubles)

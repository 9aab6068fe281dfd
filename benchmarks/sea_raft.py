"""SEA-RAFT's speed on whichever device is found, beside the paper's figures for an A100.

python -m benchmarks.sea_raft

Needs only PyTorch, NumPy, SciPy, Numba and OpenCV. The weights are synthetic, which costs the same
arithmetic as the released ones, and frames are generated beforehand, so nothing is decoded.
"""

import argparse
import time
from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np

from benchmarks.common import machine
from tests.support.sea_raft import plain_flow, synthetic_weights
from xvad_engine.demo.drawing import Figure, draw_figure, street
from xvad_engine.devices import find_device
from xvad_engine.features.extract import Extractor
from xvad_engine.features.settings import CELLS, DESCRIPTORS, Settings, choose_settings
from xvad_engine.flow.sea_raft.estimator import Networks, SeaRaftFlow
from xvad_engine.flow.sea_raft.network import build
from xvad_engine.options import Flow
from xvad_engine.reference.fitting import MAX_MEMORY
from xvad_engine.reference.model import ALARM_THRESHOLD, Memory, PaperModel
from xvad_engine.reference.training import Segment
from xvad_engine.search import Searcher
from xvad_engine.stream import Stream
from xvad_engine.video.frames import MOMENT_DTYPE, Frame, Moment

# Pairs a second in batches (Appendix A.4), and frames a second one at a time (§5.3)
PAPER = {(360, 240): (None, 20.0), (640, 360): (59.0, 19.8), (1024, 576): (17.5, 12.1)}


def clip(size: tuple[int, int], frames: int) -> list[np.ndarray]:
    background, walkers = (
        street(),
        [Figure(-n, 100, 330 + 20 * n, (40, 90, 170), (40, 40, 40)) for n in range(9)],
    )
    images = []
    for index in range(frames):
        image = background.copy()
        for walker in walkers:
            draw_figure(image, walker, index / 25)
        images.append(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    return images


def fullest_model(settings: Settings) -> PaperModel:
    """Every cell with the largest memory that the paper allows."""
    vectors = np.random.default_rng(0).normal(size=(DESCRIPTORS, MAX_MEMORY)).astype(np.float32)
    memory = Memory(
        vectors, np.zeros(MAX_MEMORY, np.int32), np.linspace(0, 1000, MAX_MEMORY, dtype=np.float32)
    )
    scaling = np.zeros((CELLS, DESCRIPTORS)), np.ones((CELLS, DESCRIPTORS))
    origins = (Segment("generated", ""),), np.zeros(1, MOMENT_DTYPE), np.array([1])
    return PaperModel(settings, ALARM_THRESHOLD, *origins, *scaling, dict.fromkeys(range(CELLS), memory))


def rate(work: Callable[[list[np.ndarray]], object], images: list[np.ndarray], warm_up: int) -> float:
    """Pairs a second. Each kind of work ends with its results on the host, so nothing is left in flight."""
    work(images[:warm_up])
    began = time.perf_counter()
    work(images)
    return (len(images) - 1) / (time.perf_counter() - began)


def measure(networks: Networks, plain: object, size: tuple[int, int], pairs: int) -> None:
    device, settings = networks.device, choose_settings([size], Flow("sea-raft"))
    images, searcher = clip(size, pairs + 1), Searcher(fullest_model(settings))

    def plainly(given: list[np.ndarray]) -> list[np.ndarray]:
        return [plain_flow(plain, *pair, device.name) for pair in pairwise(given)]

    def extract(given: list[np.ndarray]) -> None:
        frames = (Frame(Moment(index, index / 25), image) for index, image in enumerate(given))
        list(Extractor("clip", settings, SeaRaftFlow(networks, size)).run(frames))

    def stream(given: list[np.ndarray]) -> None:
        scoring = Stream(searcher, SeaRaftFlow(networks, size))
        for index, image in enumerate(given):
            scoring.push(image, index / 25)

    estimator = SeaRaftFlow(networks, size)
    (tuned,) = estimator.flows([(images[0], images[1])])
    error = np.linalg.norm(
        (tuned.cpu().numpy() if device.on_tensors else tuned) - plainly(images[:2])[0], axis=-1
    )
    slow, fast, single = (rate(work, images, 2 * estimator.batch) for work in (plainly, extract, stream))
    batched, one_by_one = PAPER.get(size, (None, None))
    print(f"{size[0]}×{size[1]}, {pairs} pairs, batches of {estimator.batch}")
    print(f"  {'half' if estimator.in_half else 'single'} precision, {error.mean():.3f} px from plain")
    print(f"  plain flow, pair by pair   {slow:7.2f} pairs/s")
    print(
        f"  tuned flow and H13         {fast:7.2f} pairs/s   {fast / slow:.2f}x plain; paper {batched or '-'}"
    )
    print(f"  frame by frame, scored     {single:7.2f} frames/s  paper {one_by_one or '-'}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--size", action="append", help="such as 640x360; repeatable")
    parser.add_argument("--pairs", type=int)
    parser.add_argument("--single", action="store_true", help="as on a device that gains nothing from half")
    given, device = parser.parse_args(), find_device()
    sizes = [tuple(map(int, size.split("x"))) for size in given.size or []] or list(PAPER)[
        : None if device.is_gpu else 1
    ]
    plain = build("synthetic", synthetic_weights())
    networks = Networks(plain, device)
    if given.single:
        networks.half = None
    print(f"{machine()}, {device.title}")
    for size in sizes:
        measure(networks, plain.to(device.name), size, given.pairs or (256 if device.is_gpu else 24))


if __name__ == "__main__":
    main()

"""Promised against measured false alarms, on hours of a generated street whose walkers' speeds vary widely.

.venv/bin/python -m benchmarks.false_alarms [TRAINING_HOURS TEST_HOURS]
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from tests.support.planted import Street
from xvad_engine import Reference
from xvad_engine.features.chunk import Features
from xvad_engine.features.extract import Extractor
from xvad_engine.features.settings import choose_settings
from xvad_engine.observer import Observer
from xvad_engine.parallel import cores
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.model import Model
from xvad_engine.reference.training import Segment, Training
from xvad_engine.search import Searcher
from xvad_engine.video.frames import Frame, Moment

FPS, CLIP_SECONDS = 6, 600
SETTINGS = choose_settings([Street.size], method="full")


def features(seed: int) -> list[Features]:
    images = Street().frames(seed, CLIP_SECONDS, spacing=14, fps=FPS, hurry=0.22)
    frames = (Frame(Moment(n, n / FPS), image) for n, image in enumerate(images))
    return list(Extractor("", SETTINGS).run(frames))


def alarms(models: list[Model], seed: int) -> list[int]:
    clip, searches = features(seed), [Searcher(model).start() for model in models]
    return [sum(len(search.add(chunk)[1]) for chunk in clip) + len(search.finish()) for search in searches]


def main(training_hours: float = 1, test_hours: float = 4) -> None:
    training_clips, test_clips = (
        round(3600 * hours / CLIP_SECONDS) for hours in (training_hours, test_hours)
    )
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "XVAD_DEVICE": "cpu"}
    with ProcessPoolExecutor(max(1, 3 * cores() // 4), get_context("spawn")) as pool:
        clips = pool.map(features, range(training_clips))
        training = [Training(Segment(str(n), str(n)), clip.__iter__) for n, clip in enumerate(clips)]
        reference = Reference(fit_model(SETTINGS, training, Observer()))
        models = {asked: reference.with_false_alarms(asked).model for asked in (None, 3, 10, 30)}
        found = pool.map(partial(alarms, list(models.values())), range(1000, 1000 + test_clips))
        counts = dict(zip(models, map(sum, zip(*found, strict=True)), strict=True))
    print(f"{training_hours:g} h to fit and {test_hours:g} h to search, at {FPS} frames a second")
    print("| Asked | Threshold | Promised an hour | Alarms | Measured an hour |")
    for asked, model in models.items():
        promised, count = model.tail.per_hour(model.threshold), counts[asked]
        row = asked or "default", model.threshold, round(promised, 1), count, round(count / test_hours, 1)
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))

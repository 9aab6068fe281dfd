"""Promised against measured false alarms, on hours of a generated street whose walkers' speeds vary widely.

.venv/bin/python -m benchmarks.false_alarms [TRAINING_HOURS TEST_HOURS]
"""

import sys
from collections.abc import Iterator

from tests.support.planted import Street
from xvad_engine import Reference
from xvad_engine.features.chunk import Features
from xvad_engine.features.extract import Extractor
from xvad_engine.features.settings import choose_settings
from xvad_engine.observer import Observer
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.training import Segment, Training
from xvad_engine.search import Searcher
from xvad_engine.video.footage import Frame, Moment

FPS, CLIP_SECONDS = 6, 600
SETTINGS = choose_settings([Street.size], method="full")


def features(seed: int) -> Iterator[Features]:
    images = Street().frames(seed, CLIP_SECONDS, spacing=14, fps=FPS, hurry=0.22)
    return Extractor("", SETTINGS).run(Frame(Moment(n, n / FPS), image) for n, image in enumerate(images))


def main(training_hours: float = 1, test_hours: float = 3) -> None:
    clips = [list(features(seed)) for seed in range(round(3600 * training_hours / CLIP_SECONDS))]
    training = [Training(Segment(str(n), str(n)), clip.__iter__) for n, clip in enumerate(clips)]
    reference = Reference(fit_model(SETTINGS, training, Observer()))
    models = {asked: reference.with_false_alarms(asked).model for asked in (None, 1, 10, 30)}
    counts = dict.fromkeys(models, 0)
    for seed in range(round(3600 * test_hours / CLIP_SECONDS)):
        clip = list(features(1000 + seed))
        for asked, model in models.items():
            search = Searcher(model).start()
            counts[asked] += sum(len(search.add(chunk)[1]) for chunk in clip) + len(search.finish())
    print(f"{training_hours:g} h to fit and {test_hours:g} h to search, at {FPS} frames a second")
    print("| Asked | Threshold | Promised an hour | Alarms | Measured an hour |")
    for asked, model in models.items():
        promised, count = model.tail.per_hour(model.threshold), counts[asked]
        row = asked or "default", model.threshold, round(promised, 1), count, round(count / test_hours, 1)
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))

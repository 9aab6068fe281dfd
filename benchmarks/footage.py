"""`python -m benchmarks.footage`: how far each way of saving a clip moves its alarms, over many clips."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import xvad_engine
from tests.support import variants
from tests.support.planted import Street
from xvad_engine.observer import Listener

CAUSES = "speed", "speed", "speed", "speed", "kind", "kind", "direction", "direction", None, None
WITHIN = 0.201


def alarms(reference: xvad_engine.Reference, variant: variants.Variant) -> list[tuple[float, float]]:
    with TemporaryDirectory() as scratch:
        found = reference.score(variant.write(Path(scratch)), fps=variant.fps, observer=Listener())
    return [(event.start_time, event.end_time) for event in found.events]


def main() -> None:
    with TemporaryDirectory() as scratch:
        reference = xvad_engine.fit(Street().film(Path(scratch, "ordinary.mp4"), 1, 70))
    counts: Counter[str] = Counter()
    for seed, cause in enumerate(CAUSES, 30):
        variants.clip = variants.Clip(seed, cause)
        clean = alarms(reference, variants.plain("a.mp4"))
        print(f"Clip {seed}, {cause or 'nothing'} planted: {clean}", flush=True)
        for name, variant in variants.VARIANTS.items():
            found, expected = alarms(reference, variant), variant.moved(np.array(clean))
            if len(found) != len(clean):
                outcome = "more alarms" if len(found) > len(clean) else "fewer alarms"
            else:
                outcome = "the same" if np.allclose(found, expected, 0, WITHIN) else "moved by over 0.2 s"
            counts[outcome] += 1
            if outcome != "the same":
                print(f"  {name}: {outcome}, {np.round(found, 2).tolist()}", flush=True)
    print(", ".join(f"{outcome}: {count}" for outcome, count in counts.most_common()))


if __name__ == "__main__":
    main()

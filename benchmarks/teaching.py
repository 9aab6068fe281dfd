"""How many alarms of its kind one lesson removes, and whether a real anomaly stays.

.venv/bin/python -m benchmarks.teaching

Every alarm of a harmless kind is taught in turn, each to the untaught reference.
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import xvad_engine
from benchmarks.common import SHARED, machine
from tests.support.planted import Gravel, Street
from xvad_engine.explain.records import Alarm, lesson_of
from xvad_engine.features.extract import Extractor
from xvad_engine.observer import Observer
from xvad_engine.reference.amending import with_lessons
from xvad_engine.reference.training import Training
from xvad_engine.trail import Extent
from xvad_engine.video.find import one_video

# Model-labelled from their peak frames, which lie in these spans. Ped2's other alarms are cyclists.
NOT_CYCLISTS = {"Test004": (35, 120, "truck"), "Test007": (0, 179, "skater"), "Test012": (0, 179, "skater")}
# A harmless activity, its seeds (which share a lane where the activity is tied to one), and a real anomaly.
GENERATED = (
    ("speed", range(30, 36), "kind"),
    ("direction", range(31, 43, 2), "speed"),
    ("place", range(30, 36), "kind"),
    ("kind", (31, 34, 35, 38, 39, 43), "speed"),
)
SECONDS = 16  # for a walker to cross

Found = list[tuple[str, Alarm]]


class Footage:
    def __init__(self, reference: xvad_engine.Reference, paths: list[Path]) -> None:
        self._reference, settings = reference, reference.model.settings
        self._features = {
            path.stem: list(Extractor(path.name, settings).run(one_video(path).frames(Observer())))
            for path in paths
        }
        self.alarms = self._search(reference)

    def _search(self, reference: xvad_engine.Reference) -> Found:
        return [(stem, alarm) for stem, own in self._features.items() for alarm in reference.search(own)[1]]

    def left_after(self, stem: str, alarm: Alarm) -> tuple[Found, float]:
        """Of the alarms, those that still overlap one; and the seconds that the lesson took."""
        began = time.perf_counter()
        model = with_lessons(
            self._reference.model, [Training(lesson_of(alarm, stem, stem), self._features[stem].__getitem__)]
        )
        seconds, after = time.perf_counter() - began, self._search(xvad_engine.Reference(model))
        return [(s, a) for s, a in self.alarms if any(s == t and _same(a, b) for t, b in after)], seconds


def _same(one: Alarm, other: Alarm) -> bool:
    first, second = (Extent(alarm.start_frame, alarm.end_frame, alarm.trail) for alarm in (one, other))
    return first.frames_with(second) >= min(first.frames, second.frames) / 3


def report(name: str, footage: Footage, harmless: Found, others: dict[str, Found]) -> None:
    if len(harmless) < 2:
        return print(f"| {name} | {len(harmless)} | too few alarms to measure |")
    shares, stayed, times = [], dict.fromkeys(others, 0), []
    for taught in harmless:
        left, seconds = footage.left_after(*taught)
        shares.append(statistics.mean(each not in left for each in harmless if each != taught))
        times.append(seconds)
        for kind, alarms in others.items():
            stayed[kind] += any(each in left for each in alarms)
    removed = f"{statistics.median(shares):.0%} | {min(shares):.0%} | {sum(s >= 0.8 for s in shares)}"
    kept = "; ".join(
        f"{kind}: {count}" if others[kind] else f"{kind}: no alarm" for kind, count in stayed.items()
    )
    print(f"| {name} | {len(harmless)} | {removed} | {kept} | {1000 * max(times):.0f} ms |", flush=True)


def ped2() -> None:
    def kind(stem: str, alarm: Alarm) -> str:
        first, last, name = NOT_CYCLISTS.get(stem, (0, -1, ""))
        return name if first <= alarm.peak_frame <= last else "cyclist"

    folder = SHARED / "footage" / "ped2"
    footage = Footage(xvad_engine.fit(folder / "train"), sorted((folder / "test").iterdir()))
    kinds = {name: [a for a in footage.alarms if kind(*a) == name] for name in ("cyclist", "truck", "skater")}
    report("Ped2, cyclists", footage, kinds.pop("cyclist"), kinds)


def generated(folder: Path) -> None:
    for world in (Street(), Gravel()):
        reference = xvad_engine.fit(world.film(folder / "ordinary.mp4", 1, 70))
        for harmless, seeds, anomaly in GENERATED:
            plants = {f"harmless-{seed}": (seed, world.plant(harmless, seed)) for seed in seeds}
            plants["real"] = 51, world.plant(anomaly, 51)
            paths = [
                world.film(folder / f"{name}.mp4", seed, SECONDS, plant, spacing=5)
                for name, (seed, plant) in plants.items()
            ]
            footage = Footage(reference, paths)
            own, real = (
                [a for a in footage.alarms if (a[0] == "real") == is_real] for is_real in (False, True)
            )
            report(f"{type(world).__name__}, {harmless}", footage, own, {anomaly: real})


if __name__ == "__main__":
    print(machine())
    print("| Kind | Alarms | Others removed: median | Least | Lessons at 80% | The other stays | Time |")
    ped2()
    with TemporaryDirectory() as scratch:
        generated(Path(scratch))

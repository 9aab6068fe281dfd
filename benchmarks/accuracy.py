"""Accuracy on each shared scene, with one configuration and the default sensitivity.

.venv/bin/python -m benchmarks.accuracy [METHOD]...
"""

import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import SHARED, fit_and_score, machine
from xvad_engine import Reference, evaluate
from xvad_engine.observer import Observer
from xvad_engine.options import METHODS
from xvad_engine.results.folder import ResultFolder
from xvad_engine.video.find import one_video

LABELS = {"ped2": "UCSDped2.m", "ped1": "labels.csv", "avenue": "labels"}
COLUMNS = (
    "Scene",
    "Method",
    "Micro AUROC",
    "Macro AUROC",
    "TPR",
    "FPR",
    "Happenings",
    "Alarms",
    "Fit",
    "Score",
)


def on_the_mask(reference: Reference, scene: Path) -> float:
    """Of the labelled frames that alarm, the share whose top cell touches the mask."""
    touches = []
    for stem, masks in np.load(scene / "masks.npz").items():
        stream = reference.stream()
        for frame in one_video(scene / "test" / f"{stem}.mp4").frames(Observer()):
            mask = masks[frame.moment.frame]
            if stream.push(frame.image, frame.moment.time).alarm and mask.any():
                why = stream.explain()
                box = np.array(why.cell_box(why.top_cells[0])) * (mask.shape[::-1] * 2)
                left, top, right, bottom = box.round().astype(int)
                touches.append(mask[top:bottom, left:right].any())
    return float(np.mean(touches))


def main(methods: list[str]) -> None:
    print(machine())
    print(f"| {' | '.join(COLUMNS)} |")
    for name, method in product(LABELS, methods):
        scene = SHARED / "footage" / name
        with TemporaryDirectory() as scratch:
            out, labels = Path(scratch, "out"), scene / LABELS[name]
            fit, score = fit_and_score(scene, Path(scratch), method, "--no-reports")
            figures = evaluate(out, labels)
            rates = " | ".join(f"{figures[key]:.1%}" for key in ("micro_auroc", "macro_auroc", "tpr", "fpr"))
            counts = (
                f"{figures['happenings_caught']} of {figures['happenings']} | {len(ResultFolder(out).alarms)}"
            )
            print(f"| {name} | {method} | {rates} | {counts} | {fit:.1f} s | {score:.1f} s |", flush=True)
            if (scene / "masks.npz").exists():
                share = on_the_mask(Reference.load(Path(scratch, "scene.xvad")), scene)
                print(f"  top cell on the mask: {share:.1%}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(METHODS))

"""The paper's main experiment on a data set as it was downloaded, beside the published figures.

python -m benchmarks.reproduce_paper {ped2,avenue,corridor} FOLDER [--flow dis]

FOLDER may hold the data set at any depth. For Avenue, unpack its ground truth in there too.
"""

import argparse
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from xvad_cli.console import Console
from xvad_engine import InputError, Reference, evaluate, fit
from xvad_engine.flow.interface import device_for
from xvad_engine.results.batch import Batch
from xvad_engine.video.find import find_footage
from xvad_engine.video.footage import Footage
from xvad_engine.weights import SEA_RAFT

FIGURES = {"micro_auroc": "Micro AUROC", "macro_auroc": "Macro AUROC", "tpr": "TPR", "fpr": "FPR"}


@dataclass(frozen=True)
class Published:
    """§5.1 and §5.4."""

    size: tuple[int, int]
    fps: float
    videos: tuple[int, int]  # training, test
    frames: tuple[int, int]
    figures: tuple[float, float, float, float]
    labels: str  # a pattern
    suffixes: tuple[str, ...]  # of the released footage; a folder of frames has none


DATA_SETS = {
    "ped2": Published(
        (360, 240), 10, (16, 12), (2550, 2010), (85.78, 89.22, 87.69, 41.46), "UCSDped2.m", ("",)
    ),
    "avenue": Published(
        (640, 360), 25, (16, 21), (15328, 15324), (84.42, 86.29, 90.78, 46.32), "*_label.mat", (".avi",)
    ),
    "corridor": Published(
        (1024, 576), 30, (208, 150), (301999, 181567), (75.43, 74.34, 62.73, 26.53), "*.npy", (".avi",)
    ),
}


def split(root: Path, published: Published, console: Console) -> dict[str, list[Footage]]:
    """Each video belongs to the nearest folder above it whose name starts with "train" or "test"."""
    parts: dict[str, list[Footage]] = {"train": [], "test": []}
    for footage in find_footage([root], published.fps, console):
        above = [folder.name.lower() for folder in Path(footage.path).relative_to(root).parents]
        if part := next((part for name in above for part in parts if name.startswith(part)), None):
            parts[part].append(footage)
    if not all(parts.values()):
        raise InputError(root, "it lacks a training or a test folder", "Name the folder that holds both")
    return parts


def deviations(published: Published, reference: Reference, parts: dict, frames: tuple[int, int]) -> list[str]:
    settings, found = reference.model.settings, []
    if settings.flow != "sea-raft":
        found.append("DIS flow, gated by frame difference, in place of SEA-RAFT")
    else:
        found.append(
            f"SEA-RAFT on the {device_for('sea-raft').title}, in half precision where that stays in 0.05 px"
        )
        if os.environ.get(SEA_RAFT.variable):
            found.append(
                f"local weights (SHA-256 {settings.flow_weights[:12]}…), which may not be the released ones"
            )
    if settings.analysed != published.size:
        found.append(f"a working size of {settings.analysed}, not {published.size}")
    if raised := sum(map(bool, settings.activity)):
        found.append(f"Equation 5 is above its floor in {raised} cells; in the paper, in none")
    for part, videos, expected, counted in zip(
        parts, published.videos, published.frames, frames, strict=True
    ):
        if (len(parts[part]), counted) != (videos, expected):
            found.append(
                f"{len(parts[part])} of {videos} {part} videos, with {counted:,} of {expected:,} frames"
            )
    if any(
        Path(footage.path).suffix.lower() not in published.suffixes
        for part in parts.values()
        for footage in part
    ):
        found.append("the footage is not in its released format, so it has been re-encoded")
    return found


def reproduce(published: Published, root: Path, flow: str, scratch: Path, console: Console) -> None:
    root = (
        next(root.rglob("UCSDped2"), root) if published is DATA_SETS["ped2"] else root
    )  # UCSD ships Ped1 too
    parts = split(root, published, console)
    (scratch / "labels").mkdir()
    for path in root.rglob(published.labels):
        shutil.copy(path, scratch / "labels" / path.name)
    if not any((scratch / "labels").iterdir()):
        raise InputError(root, f"no labels ({published.labels}) are in it", "Unpack the ground truth there")

    paths = [footage.path for footage in parts["train"]]
    reference = fit(
        paths, method="paper", flow=flow, fps=published.fps, width=published.size[0], observer=console
    )
    results = [result for _, result in Batch(scratch / "out", console).score(reference, parts["test"])]
    measured = evaluate(scratch / "out", scratch / "labels", observer=console)
    frames = (
        len(reference.model.moments) + len(reference.model.segments),
        sum(len(result.scores) + 1 - result.black_lead for result in results),
    )
    console.clear()
    print(f"{'':12}{'Measured':>10}{'Published':>11}")
    for (key, title), theirs in zip(FIGURES.items(), published.figures, strict=True):
        print(f"{title:12}{'-' if measured[key] is None else f'{measured[key]:.2%}':>10}{theirs:>10.2f}%")
    print("Deviations:", *deviations(published, reference, parts, frames), sep="\n- ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_set", choices=DATA_SETS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--flow", choices=("sea-raft", "dis"), default="sea-raft")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch, Console() as console:
        try:
            reproduce(DATA_SETS[given.data_set], given.folder.absolute(), given.flow, Path(scratch), console)
        except InputError as error:
            console.skip(error)


if __name__ == "__main__":
    main()

"""That the scripts run where they promise to. No timing is asserted."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from tests.support.footage import decode, encode

ABSENT = [
    "av",
    "click",
    "django",
    "huggingface_hub",
    "jinja2",
    "msgspec",
    "natsort",
    "psutil",
    "safetensors",
    "transformers",
]


def python(*args):
    done = subprocess.run(
        [sys.executable, *map(str, args)], cwd=Path(__file__).parent.parent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_sea_raft_benchmark_needs_only_the_numerical_libraries():
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({ABSENT})); import benchmarks.sea_raft as b; b.main()"
    )
    assert "frame by frame, scored" in python("-c", script, "--size", "128x128", "--pairs", 2)


def write_ped2(root, name, images, flags):
    part = "Test" if flags else "Train"
    for data_set in ("UCSDped1", "UCSDped2"):
        folder = root / "UCSD_Anomaly_Dataset.v1p2" / data_set / part / f"{part}00{name}"
        folder.mkdir(parents=True)
        for index, image in enumerate(images, 1):
            cv2.imwrite(str(folder / f"{index:03}.tif"), cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
    if flags:
        shutil.copytree(folder, f"{folder}_gt")
        (folder.parent / "UCSDped2.m").write_text("TestVideoFile{end+1}.gt_frame = [63:96];")


def write_avenue(root, name, images, flags):
    folder = root / "Avenue Dataset" / ("testing_videos" if flags else "training_videos")
    folder.mkdir(parents=True, exist_ok=True)
    encode(folder / f"0{name}.avi", images)
    if flags:
        masks, labels = np.empty((1, len(flags)), object), root / "ground_truth_demo" / "testing_label_mask"
        masks[0] = [np.eye(2) * flag for flag in flags]
        labels.mkdir(parents=True)
        savemat(labels / f"{name}_label.mat", {"volLabel": masks})


def write_corridor(root, name, images, flags):
    folder = root / ("Test" if flags else "Train") / f"000{2 if flags else 0}0{name}"
    folder.mkdir(parents=True)
    encode(folder / f"{folder.name}.avi", [images[0] * 0, *images])
    if flags:
        np.save(folder / f"{folder.name}.npy", [0, *flags])


@pytest.mark.parametrize("data_set", ["ped2", "avenue", "corridor"])
def test_reproducing_the_paper_reads_each_layout_and_lists_deviations(street, tmp_path, data_set):
    write = globals()[f"write_{data_set}"]
    for number, path in enumerate(street.train[:2], 1):
        write(tmp_path, number, decode(path), None)
    write(tmp_path, 1, decode(street.test, 150), [62 <= frame < 96 for frame in range(150)])
    printed = python("-m", "benchmarks.reproduce_paper", data_set, tmp_path, "--flow", "dis")
    assert float(re.search(r"Micro AUROC +([\d.]+)%", printed)[1]) > 80
    for deviation in (
        "in place of SEA-RAFT",
        "a working size of (256, 144)",
        "train videos, with 480 of",
        "test videos, with 150 of",
    ):
        assert deviation in printed
    assert "re-encoded" not in printed

"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import time
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
XVAD = (sys.executable, "-m", "xvad_cli")


def timed(*command: object) -> tuple[float, str]:
    """A whole process's wall-clock seconds, and what it printed."""
    began = time.perf_counter()
    done = subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True)
    return time.perf_counter() - began, done.stdout


def fit_and_score(scene: Path, scratch: Path, method: str, *score_options: str) -> tuple[float, float]:
    """Seconds for each. The scores go to `scratch / "out"`."""
    reference = scratch / "scene.xvad"
    fit, _ = timed(*XVAD, "fit", scene / "train", "-o", reference, "--method", method, "--flow", "dis")
    score, _ = timed(*XVAD, "score", reference, scene / "test", "-o", scratch / "out", *score_options)
    return fit, score


def machine() -> str:
    return f"{os.cpu_count()} cores, {sys.platform} {platform.machine()}, Python {platform.python_version()}"

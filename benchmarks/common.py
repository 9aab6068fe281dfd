"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
XVAD = (sys.executable, "-m", "xvad_cli")


Row = tuple[str, str, str, str]  # the work, its target, what was measured, and from what


def seconds(work: Callable[..., object], *args: object, **options: object) -> float:
    began = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - began


def signed_in(playwright, url: str):
    from tests.support.browser import find_chromium
    from tests.support.server import PASSWORD

    page = playwright.chromium.launch(executable_path=find_chromium()).new_page(base_url=url)
    page.goto("/")
    page.get_by_label("Email").fill("owner@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    return page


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

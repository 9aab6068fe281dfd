"""Ped2 fit and score against the plain NumPy baseline, as whole processes.

.venv/bin/python -m benchmarks.against_baseline
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import SHARED, fit_and_score, machine, timed

TARGET = 3  # times as fast, by the paper's method


def main() -> int:
    ped2 = SHARED / "footage" / "ped2"
    with TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["NUMBA_CACHE_DIR"] = str(scratch / "kernels")
        first = sum(fit_and_score(ped2, scratch, "paper", "--no-reports"))
        baseline, _ = timed(
            sys.executable, SHARED / "baseline.py", ped2 / "train", ped2 / "test", scratch / "base"
        )
        times = {method: fit_and_score(ped2, scratch, method, "--no-reports") for method in ("paper", "full")}
    print(machine())
    print(f"baseline.py       {baseline:5.1f} s")
    print(f"paper, first run  {first:5.1f} s  {baseline / first:.1f}x  (compiles the kernels)")
    for method, (fit, score) in times.items():
        both = fit + score
        print(f"{method:18}{both:5.1f} s  {baseline / both:.1f}x  (fit {fit:.1f}, score {score:.1f})")
    return int(baseline / sum(times["paper"]) < TARGET)


if __name__ == "__main__":
    sys.exit(main())

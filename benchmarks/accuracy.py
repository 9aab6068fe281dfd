"""Frame-level accuracy on each shared scene, with one configuration.

.venv/bin/python -m benchmarks.accuracy
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import SHARED, fit_and_score, machine
from xvad_engine import evaluate

LABELS = {"ped2": "UCSDped2.m", "ped1": "labels.csv", "avenue": "labels"}


def main() -> None:
    print(machine())
    print("| Scene | Micro AUROC | Macro AUROC | TPR | FPR | Fit | Score |")
    for name, labels in LABELS.items():
        scene = SHARED / "footage" / name
        with TemporaryDirectory() as scratch:
            fit, score = fit_and_score(scene, Path(scratch), "--no-reports")
            figures = evaluate(Path(scratch, "out"), scene / labels)
        rates = " | ".join(f"{figures[key]:.1%}" for key in ("micro_auroc", "macro_auroc", "tpr", "fpr"))
        print(f"| {name} | {rates} | {fit:.1f} s | {score:.1f} s |", flush=True)


if __name__ == "__main__":
    main()

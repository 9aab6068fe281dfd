"""Every speed target, as one table.

.ci/services .venv/bin/python -m benchmarks.speed [GROUP]... [--keep FOLDER]

The groups are `ped2`, `footage`, `jobs`, `pages` and `site`, and take about half an hour on two cores.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import machine
from benchmarks.recordings import Recorder
from benchmarks.speed import commands, jobs, pages, site

GROUPS = {
    "ped2": commands.ped2,
    "footage": commands.footage,
    "jobs": jobs.measure,
    "pages": pages.measure,
    "site": site.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--keep", type=Path, help="where to keep the generated footage for the next run")
    asked = parser.parse_args()
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ[name] = os.environ[f"XVAD_TEST_{name}"]
    print(f"{machine()}\n| Work | Target | Measured | From |")
    with TemporaryDirectory() as scratch:
        recorder = Recorder(asked.keep or Path(scratch))
        for group in asked.groups or GROUPS:
            (folder := Path(scratch, group)).mkdir()
            for row in GROUPS[group](folder, recorder):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

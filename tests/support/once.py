"""Files that are slow to make, and are made once for all the runs that `./run test` starts."""

import os
import shutil
from pathlib import Path

from filelock import FileLock

VARIABLE = "XVAD_TEST_SHARED"


def made_once(name, make):
    """The folder that `make` has filled."""
    folder = Path(os.environ.get(VARIABLE) or os.environ["XVAD_DATA"], name)
    with FileLock(folder.with_suffix(".lock")):
        if not (done := folder.with_suffix(".done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            done.touch()
    return folder

"""`./run test`: every test on the embedded set-up, and the portal's again on Postgres and Redis."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from tests.support.browser import find_chromium
from tests.support.once import VARIABLE

SERVICES = ("XVAD_TEST_DATABASE_URL", "XVAD_TEST_REDIS_URL")
NONE_SELECTED = 5

running = []


def pytest(args, *, services=False, alone=True):
    env = {name: value for name, value in os.environ.items() if services or name not in SERVICES}
    if alone:
        return subprocess.run([sys.executable, "-m", "pytest", *args], env=env).returncode
    # The libraries' idle threads otherwise spin against the other runs.
    env |= {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--durations=10", *args]
    # Linux shares the cores by session, and each process of a server has one. A browser would starve.
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as run:
        running.append(run)
        print(run.communicate()[0], flush=True)
    return run.returncode


def interrupt(*_):
    for run in running:
        run.send_signal(signal.SIGINT)
    os._exit(130)


def everything(has_services):
    """Two runs at a time, and beside them the faults', which spend most of theirs waiting."""
    faults = "tests/system/test_faults.py"
    busy, waiting = (
        [(["-m", "not portal"], False), (["-m", "portal", "--ignore", faults], False)],
        [([faults], False)],
    )
    if has_services:
        busy += [
            (["-m", "both_setups", part, "--ignore", faults], True)
            for part in ("tests/system", "tests/portal")
        ]
        waiting += [([faults], True)]
    print(f"Running the tests in {len(busy + waiting)} parts. Each reports when it ends.", flush=True)
    signal.signal(signal.SIGINT, interrupt)
    with ThreadPoolExecutor(2) as two, ThreadPoolExecutor(1) as one:
        runs = [
            pool.submit(pytest, args, services=services, alone=False)
            for pool, parts in ((two, busy), (one, waiting))
            for args, services in parts
        ]
    return max(abs(run.result()) for run in runs)


def chosen(args, has_services):
    status = pytest(args)
    again = pytest(["-m", "both_setups", *args], services=True) if has_services else 0
    return status or (0 if again == NONE_SELECTED else again)


def main(args):
    if args == ["--version"]:
        return pytest(args)
    if find_chromium() is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    has_services = all(os.environ.get(name) for name in SERVICES)
    with TemporaryDirectory(prefix="xvad-shared-") as os.environ[VARIABLE]:
        status = chosen(args, has_services) if args else everything(has_services)
    if not has_services:
        print(f"Not run on Postgres and Redis: set {' and '.join(SERVICES)}.")
    return status or int(bool(os.environ.get("CI")) and not has_services)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

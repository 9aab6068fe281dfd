"""`./run test`: every test on the embedded set-up, and the portal's again on Postgres and Redis."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.browser import find_chromium

SERVICES = ("XVAD_TEST_DATABASE_URL", "XVAD_TEST_REDIS_URL")
NONE_SELECTED = 5


def pytest(args, *, services=False, alone=True):
    env = {name: value for name, value in os.environ.items() if services or name not in SERVICES}
    if alone:
        return subprocess.run([sys.executable, "-m", "pytest", *args], env=env).returncode
    env["OMP_WAIT_POLICY"] = "PASSIVE"  # PyTorch's threads otherwise spin against the other run
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--durations=10", *args]
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(done.stdout, flush=True)
    return done.returncode


def everything(has_services):
    """Three runs at a time, the longest first, since the portal's spend much of theirs waiting."""
    faults = "tests/system/test_faults.py"
    runs = [(["-m", "not portal"], False), (["-m", "portal", "--ignore", faults], False), ([faults], False)]
    if has_services:  # all but the faults' share one Redis, so those that start workers are in one run
        parts = [faults], ["tests/system", "--ignore", faults], ["tests/portal"]
        runs += [(["-m", "both_setups", *part], True) for part in parts]
    print(
        f"Running the tests in {len(runs)} parts. Each reports when it ends, some minutes from now.",
        flush=True,
    )
    with ThreadPoolExecutor(3) as pool:
        return max(map(abs, pool.map(lambda run: pytest(run[0], services=run[1], alone=False), runs)))


def chosen(args, has_services):
    status = pytest(args)
    again = pytest(["-m", "both_setups", *args], services=True) if has_services else 0
    return status or (0 if again == NONE_SELECTED else again)


def main(args):
    if find_chromium() is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    if args == ["--version"]:
        return pytest(args)
    has_services = all(os.environ.get(name) for name in SERVICES)
    status = chosen(args, has_services) if args else everything(has_services)
    if not has_services:
        print(f"Not run on Postgres and Redis: set {' and '.join(SERVICES)}.")
    return status or int(bool(os.environ.get("CI")) and not has_services)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

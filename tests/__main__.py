"""`./run test`: every test on the embedded set-up, then the portal's again on Postgres and Redis."""

import os
import subprocess
import sys

from tests.support.browser import find_chromium

SERVICES = ("XVAD_TEST_DATABASE_URL", "XVAD_TEST_REDIS_URL")


def pytest(*args, without=()):
    env = {name: value for name, value in os.environ.items() if name not in without}
    return subprocess.run([sys.executable, "-m", "pytest", *args], env=env).returncode


def main(args):
    if find_chromium() is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    if args == ["--version"]:
        return pytest(*args)
    status = pytest(*args, without=SERVICES)
    if not all(os.environ.get(name) for name in SERVICES):
        print(f"Not run on Postgres and Redis: set {' and '.join(SERVICES)}.")
        return status or int(bool(os.environ.get("CI")))
    again = pytest("-m", "both_setups", *args)
    none_selected = again == 5 and args
    return status or (0 if none_selected else again)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

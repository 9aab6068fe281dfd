"""The ways to install X-VAD, each from a fresh clone of the working tree."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.support.commands import xvad
from tests.support.server import installation

ROOT = Path(__file__).parent.parent
PACKAGES = sysconfig.get_path(
    "purelib"
)  # lent to each new environment, since PyTorch takes minutes to install
LENDING_PYTHON = """#!/bin/sh
{python} "$@" || exit
[ "$2" != venv ] || echo {packages} >"$(echo "$4"/lib/*/site-packages)/lent.pth"
"""


def run(*command, **options):
    return subprocess.run(
        [*map(str, command)], check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installing") / "a clone"
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=Tests",
        "-c",
        "user.email=tests@example.org",
        "commit",
        "-qm",
        "Snapshot",
        cwd=folder,
    )
    return folder


@pytest.fixture(scope="module")
def first_run(clone, tmp_path_factory):
    python = tmp_path_factory.mktemp("python") / "python"
    python.write_text(
        LENDING_PYTHON.format(python=shlex.quote(sys.executable), packages=shlex.quote(PACKAGES))
    )
    python.chmod(0o755)
    env = os.environ | {"PYTHON": str(python)}
    return subprocess.run(
        [clone / "run", "--version"], capture_output=True, text=True, check=True, cwd="/", env=env
    )


def check_portal(folder, command, *, demo):
    (folder / "portal.py").write_text("raise SystemExit('the folder of the caller is on the import path')")
    with installation(folder, command, XVAD_DETR_WEIGHTS=str(folder / "absent")) as server:
        api = server.add_user("owner@example.org")
        server.start(*["--demo"] * demo)
        page = httpx.get(server.url, follow_redirects=True, trust_env=False).text
        assets = [*re.findall(r'"(/static/[^"]+)"', page), "/static/vendor/plotly/plotly-basic.min.js"]
        assert len(assets) > 5
        assert {httpx.get(server.url + path, trust_env=False).status_code for path in assets} == {200}
        if not demo:
            return
        (scene,) = api.get("/scenes")["items"]
        for _ in ("the demo's footage", "then its scores"):
            assert api.finish(api.get(f"/scenes/{scene['id']}/jobs")["items"][0])["state"] == "succeeded"
        assert api.get(f"/scenes/{scene['id']}/alarms")["count"] >= 2


def test_run_sets_itself_up_once_and_works_in_the_callers_folder(
    clone, first_run, reference_file, street, tmp_path
):
    assert re.fullmatch(r"xvad, version \S+\n", first_run.stdout)
    assert "Installing" in first_run.stderr
    command = [os.path.relpath(clone / "run", tmp_path)]
    done = xvad(
        "score",
        reference_file,
        street.test,
        "-o",
        "out",
        "--labeller",
        "none",
        command=command,
        cwd=tmp_path,
        check=True,
    )
    assert done.stderr == ""
    assert (tmp_path / "out" / "report.html").exists()
    assert run("git", "status", "--porcelain", cwd=clone) == ""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_serves_from_outside_the_checkout(clone, tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    if source == "wheel":
        run(python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ".", cwd=clone)
    target = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{clone.as_uri()}"
    run(python, "-m", "pip", "install", "-q", "--no-deps", target)
    (packages / "lent.pth").write_text(PACKAGES)

    assert run(python, "-c", "import portal; print(portal.__file__)", cwd=tmp_path).startswith(str(packages))
    check_portal(tmp_path, [tmp_path / "venv" / "bin" / "xvad"], demo=source == "wheel")

"""The compose file's commands as plain processes: behind its proxy, sharing files only through S3."""

import json
import os
import shutil
import ssl
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import cv2
import httpx
import pytest

from tests.support.bucket import BUCKET, KEYS, seaweed
from tests.support.footage import decode
from tests.support.metrics import read_metrics
from tests.support.receiver import receiver
from tests.support.server import free_port, installation, sign_in, wait_until
from tests.support.services import Service, require

ROOT = Path(__file__).parents[2]
QUIET_PROXY = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"

pytestmark = pytest.mark.skipif(
    not os.environ["DATABASE_URL"], reason="several machines need Postgres and Redis"
)


def compose_services(folder, host):
    shutil.copytree(ROOT / "docker", folder, ignore=shutil.ignore_patterns(".env"))
    example = (folder / "example.env").read_text()
    (folder / ".env").write_text(
        example.replace("xvad.example.org", host)
        .replace("PASSWORD=", "PASSWORD=a")
        .replace("# XVAD_TLS", "XVAD_TLS")
    )
    command = ["docker-compose", "--profile", "gpu", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=folder))["services"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    require("caddy", "docker-compose")
    folder, port = tmp_path_factory.mktemp("deployed"), free_port()
    services = compose_services(folder / "docker", f"localhost:{port}")
    with ExitStack() as stack:
        s3 = stack.enter_context(seaweed(folder / "s3"))
        variables = KEYS | {
            **{
                "AWS_ENDPOINT_URL": s3.meta.endpoint_url,
                "XVAD_S3_BUCKET": BUCKET,
                "XVAD_LOG": "json",
                "XVAD_METRICS_TOKEN": "scrape",
            },
            **{"XVAD_URL": services["web"]["environment"]["XVAD_URL"], "XVAD_WEBHOOK_NETWORKS": "127.0.0.1"},
        }
        web = stack.enter_context(installation(folder / "web", **variables))
        web.start(*services["web"]["command"][1:], "--host", "127.0.0.1")
        key = (web.data / "db" / "encryption-key").read_text()
        apart = web.env | {"XVAD_DATA": str(folder / "worker"), "XVAD_ENCRYPTION_KEY": key}
        log = folder / "worker.log"
        worker = stack.enter_context(
            subprocess.Popen(
                [*web.command, *services["worker"]["command"]],
                env=apart,
                stderr=stack.enter_context(log.open("w")),
            )
        )
        stack.callback(worker.terminate)
        (folder / "Caddyfile").write_text(QUIET_PROXY + (ROOT / "docker" / "Caddyfile").read_text())
        proxying = services["proxy"]["environment"] | {
            "XVAD_UPSTREAM": f"127.0.0.1:{web.port}",
            "HOME": str(folder),
            "PATH": os.environ["PATH"],
        }
        stack.enter_context(Service(port, "caddy", "run", cwd=folder, env=proxying))
        wait_until(lambda: [*folder.rglob("localhost.crt")], 30)
        trust = ssl.create_default_context(cafile=next(folder.rglob("root.crt")))
        browser = stack.enter_context(
            httpx.Client(base_url=variables["XVAD_URL"], verify=trust, trust_env=False, timeout=60)
        )
        yield SimpleNamespace(
            web=web,
            api=web.add_user("owner@example.org"),
            browser=browser,
            s3=s3,
            services=services,
            log=log,
            folder=folder,
        )


def test_one_service_builds_the_image_and_the_workers_wait_for_it(tmp_path):
    require("docker-compose")
    services = compose_services(tmp_path / "docker", "localhost")

    assert [name for name, service in services.items() if "build" in service] == ["web"]
    for name in ("worker", "gpu-worker"):
        assert services[name]["image"] == services["web"]["image"]
        assert services[name]["pull_policy"] == "never"  # or a stranger's image of that name could be run
        assert services[name]["volumes"] == services["web"]["volumes"]
        assert "web" in services[name]["depends_on"]


def test_https_is_strict_and_the_checks_pass(site):
    answer = sign_in(site.browser, "owner@example.org")
    assert "Secure" in next(c for c in answer.headers.get_list("set-cookie") if c.startswith("xvad_session"))
    assert answer.headers["Strict-Transport-Security"] == "max-age=31536000"
    plain = httpx.get(site.web.url, headers={"X-Forwarded-Proto": "http"}, trust_env=False)
    assert (plain.status_code, plain.headers["Location"]) == (301, f"{site.web.env['XVAD_URL']}/")

    assert all(service["healthcheck"]["test"] for service in site.services.values())
    assert [name for name, service in site.services.items() if "ports" in service] == ["proxy"]
    script = site.services["web"]["healthcheck"]["test"][-1].replace("8000", str(site.web.port))
    for command in (["-c", script], [ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]):
        subprocess.run([sys.executable, *command], env=site.web.env, check=True)
    site.web.run(*site.services["worker"]["healthcheck"]["test"][2:], check=True)


def test_a_worker_elsewhere_scores_through_the_bucket(site, street, result, tmp_path):
    api, content = site.api, street.test.read_bytes()
    with zipfile.ZipFile(pictures := tmp_path / "pictures.zip", "w") as archive:
        for number, image in enumerate(decode(street.test, 20)):
            archive.writestr(f"{number}.png", cv2.imencode(".png", image)[1].tobytes())
    with receiver() as heard:
        api.post("/teams/1/webhooks", url=heard.url, events=["job.finished"])
        scene = api.scene_with(street.train, [street.test])
        with pictures.open("rb") as file:
            api.send(
                "POST", f"/scenes/{scene}/videos", files={"file": file}, data={"purpose": "test", "fps": 12}
            ).raise_for_status()
        job = api.finish(api.post(f"/scenes/{scene}/score"))
        assert job["state"] == "succeeded", job
        wait_until(lambda: len(heard.seen) == 2, 30)
    assert api.scores(scene)["saturday"] == "".join(result.trace.csv())
    assert not [path for path in site.folder.glob("**/media/**/*") if path.is_file()]

    if "xvad_session" not in site.browser.cookies:
        sign_in(site.browser, "owner@example.org")
    video = f"/videos/{api.get('/alarms')['items'][0]['video']}"
    assert (
        site.browser.get(f"{video}/play", headers={"Range": "bytes=1000-1999"}).content == content[1000:2000]
    )
    assert site.browser.get(f"{video}/original").content == content
    assert site.browser.get(f"{video}/frames/300/loop.json?x=0.5&y=0.5&zoom=0.5").status_code == 200

    lines = [json.loads(line) for line in site.log.read_text().splitlines() if line.startswith("{")]
    assert [line["outcome"] for line in lines if line["job"] == job["id"] and "outcome" in line] == [
        "succeeded"
    ]
    assert site.browser.get("/metrics").status_code == 401
    metrics = read_metrics(site.web)
    assert (
        metrics["xvad_jobs_total", "search", "succeeded"],
        metrics["xvad_job_seconds_count", "extract"],
    ) == (2, 3)
    assert (metrics["xvad_workers",], metrics["xvad_queue_depth", "analysis"]) == (1, 0)

    site.web.run("backup", backup := tmp_path / "backup.zip", check=True)
    with installation(tmp_path / "laptop", DATABASE_URL="", REDIS_URL="") as laptop:
        laptop.run("restore", backup, check=True)
        assert next(laptop.data.rglob("original.zip")).stat().st_size
        assert content in [path.read_bytes() for path in laptop.data.rglob("original.mp4")]
    for path in (f"/scenes/{scene}", "/teams/1/bin"):
        api.send("DELETE", path).raise_for_status()
    wait_until(lambda: not site.s3.list_objects_v2(Bucket=BUCKET, Prefix="teams/")["KeyCount"], 30)

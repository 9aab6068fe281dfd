"""`python -m benchmarks.upload`: 5 GB from a browser through nginx and HTTPS, with a drop and a reload.

Needs `nginx` and `openssl`, and 5 GB of disk.
"""

import hashlib
import os
import struct
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.common import machine
from tests.support.browser import find_chromium
from tests.support.footage import encode, numbered
from tests.support.server import PASSWORD, free_port, installation

BYTES = 5 * 10**9
NGINX = """daemon off; master_process off; pid {0}/pid; error_log {0}/errors; events {{}}
http {{ access_log off; client_body_temp_path {0}/bodies; server {{
    listen 127.0.0.1:{1} ssl; ssl_certificate {0}/cert; ssl_certificate_key {0}/key; client_max_body_size 64m;
    location / {{ proxy_pass {2}; proxy_request_buffering off; }} }} }}"""


def padded_video(path: Path) -> Path:
    encode(path, numbered(50))
    with path.open("ab") as file:
        file.write(struct.pack(">I4sQ", 1, b"free", BYTES - file.tell()))
        file.truncate(BYTES)
    return path


def reach(page: Page, share: float) -> None:
    while page.locator(".uploads progress").evaluate("(bar) => bar.value") < share:
        page.wait_for_timeout(50)


def main() -> None:
    os.environ.setdefault("DATABASE_URL", "")
    with TemporaryDirectory() as name, installation(Path(name)) as server, sync_playwright() as playwright:
        folder, port = Path(name), free_port()
        url = server.env["XVAD_URL"] = f"https://127.0.0.1:{port}"
        api = server.start().add_user("owner@example.org")
        scene, video = api.scene_with([], []), padded_video(folder / "day.mp4")
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert"
        subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
        (folder / "nginx.conf").write_text(NGINX.format(folder, port, server.url))
        proxy = subprocess.Popen(nginx := ["nginx", "-c", str(folder / "nginx.conf")])
        try:
            page = playwright.chromium.launch(executable_path=find_chromium()).new_page(
                ignore_https_errors=True
            )
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(f"{url}/scenes/{scene}/footage")
            page.get_by_label("Email").fill("owner@example.org")
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in").click()
            page.wait_for_url("**/footage")
            (web,) = server.descendants("spawn_main")
            memory, began = [web.memory_info().rss], time.perf_counter()

            page.get_by_label("Upload footage to search").set_input_files(video)
            reach(page, 0.3)
            memory.append(web.memory_info().rss)
            proxy.kill()
            proxy.wait()
            proxy = subprocess.Popen(nginx)
            reach(page, 0.6)
            memory.append(web.memory_info().rss)
            page.reload()
            print(page.locator(".uploads .name").inner_text())
            page.get_by_label("Upload footage to search").set_input_files(video)
            expect(page.locator("#test-videos li")).to_contain_text("day.mp4", timeout=600_000)
            took = time.perf_counter() - began
            memory.append(web.memory_info().rss)
        finally:
            proxy.kill()
        with video.open("rb") as file:
            whole = hashlib.file_digest(file, "sha256").hexdigest() == api.get("/videos/1")["sha256"]
        print(f"{machine()}: {took:.0f} s, and the hash is {'right' if whole else 'WRONG'}")
        print("The web process, at 0, 30, 60 and 100%:", ", ".join(f"{size / 1e6:.0f} MB" for size in memory))


if __name__ == "__main__":
    main()

"""A real S3 server, and a proxy that makes it as strict as some other stores are."""

import base64
import hashlib
import os
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import httpx
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.server import free_port, wait_until
from tests.support.services import Service, require

BUCKET = "xvad"
KEYS = {
    "AWS_ACCESS_KEY_ID": "tests",
    "AWS_SECRET_ACCESS_KEY": "only-for-tests",
    "AWS_DEFAULT_REGION": "us-east-1",
}
OPTIONS = (
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    "-master.telemetry=false",
    "-master.volumeSizeLimitMB=64",
    "-volume.max=50",
    "-s3",
    "-s3.port.iceberg=0",
)


@contextmanager
def seaweed(folder):
    """Run SeaweedFS with an empty bucket, and give a boto3 client of it."""
    require("weed")
    folder.mkdir(exist_ok=True)
    parts = "master", "volume", "filer", "s3"
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    command = "weed", "server", f"-dir={folder}", *OPTIONS, *(f"-{name}={ports[name]}" for name in ports)
    client = boto3.client(
        "s3",
        endpoint_url=f"http://127.0.0.1:{ports['s3.port']}",
        aws_access_key_id=KEYS["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=KEYS["AWS_SECRET_ACCESS_KEY"],
        region_name=KEYS["AWS_DEFAULT_REGION"],
    )

    def has_bucket():
        with suppress(BotoCoreError, ClientError):
            return client.create_bucket(Bucket=BUCKET)

    with Service(ports["s3.port"], *command, env=os.environ | KEYS, cwd=folder):
        wait_until(has_bucket, 60)
        yield client


class _StrictHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        md5 = base64.b64encode(hashlib.md5(body).digest()).decode()
        is_batch_delete = self.path.endswith("?delete")
        if is_batch_delete and self.headers.get_all("Content-MD5") != [md5]:
            self._answer(400, b"<Error><Code>MissingContentMD5</Code></Error>")
        elif is_batch_delete and (
            kept := next((key for key in self.server.kept if key.encode() in body), "")
        ):
            error = f"<Error><Key>{kept}</Key><Code>AccessDenied</Code><Message>Locked</Message></Error>"
            self._answer(200, f"<DeleteResult>{error}</DeleteResult>".encode())
        elif self.command == "PUT" and self.server.is_read_only:
            self._answer(403, b"<Error><Code>AccessDenied</Code></Error>")
        else:
            answer = self.server.store.request(
                self.command, self.path, headers=self.headers.items(), content=body
            )
            self._answer(answer.status_code, answer.content)

    do_GET = do_PUT = do_POST

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def strict_proxy(endpoint):
    """Pass requests on to an S3 server, but refuse a batch delete that lacks a true `Content-MD5`.

    It also refuses to delete the keys in its `kept`, and to store anything while it `is_read_only`.
    """
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), _StrictHandler) as server,
        httpx.Client(base_url=endpoint, trust_env=False, timeout=60) as store,
    ):
        server.store = store
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.kept = []
        server.is_read_only = False
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()

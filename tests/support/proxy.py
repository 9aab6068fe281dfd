import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

FRAMING = {"connection", "content-encoding", "content-length", "transfer-encoding"}


@contextmanager
def rewriting_proxy(url, rewrite):
    """Give the address of a proxy to `url` that answers with the body that `rewrite(response)` returns."""

    class Forwarder(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = httpx.Request(self.command, url + self.path, headers=self.headers.items(), content=sent)
            response = client.send(request)
            body = rewrite(response)
            self.send_response_only(response.status_code)
            for name, value in response.headers.multi_items():
                if name not in FRAMING:
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def handle(self):
            with suppress(ConnectionError):  # browsers hang up on a video when they have enough of it
                super().handle()

    with (
        httpx.Client(timeout=60, trust_env=False) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

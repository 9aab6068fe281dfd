import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def receiver():
    """A real HTTP server on loopback. It keeps what it is sent in `seen`, and answers with `status`."""

    class Keeper(BaseHTTPRequestHandler):
        def do_POST(self):
            server.seen.append(
                (dict(self.headers), self.rfile.read(int(self.headers.get("Content-Length", 0))))
            )
            if server.status is None:  # an answer that never ends
                while not server.over.wait(0.05):
                    self.wfile.write(b"H")
                return
            self.send_response(server.status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Keeper) as server:
        server.seen, server.status, server.over = [], 204, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()

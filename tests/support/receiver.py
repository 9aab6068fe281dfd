import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def receiver(tls=None):
    """Run a real HTTP or HTTPS server on loopback. It keeps requests in `seen`, and answers `status`."""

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
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()

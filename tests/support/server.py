import contextlib
import functools
import http.server
import threading


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.refusals:
            self.send_error(self.server.refusals.pop(0))
        elif self.server.token and self.headers["Authorization"] != f"Bearer {self.server.token}":
            self.send_error(401)
        else:
            super().do_GET()

    def log_request(self, *_):
        self.server.requests.append(self.path)

    def log_error(self, *_):
        pass


@contextlib.contextmanager
def serving(folder):
    """Serves a folder on loopback. The server has the members `url` and `requests`.

    It first answers with the statuses in `refusals`, and asks for its `token` if that is set.
    """
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.refusals, server.token = [], None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

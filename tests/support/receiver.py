"""A webhook receiver that can be absent, slow or failing."""

import http.server
import json
import ssl
import threading
import time

from support.processes import free_port


class Receiver:
    """It is absent until it is entered. `answers` are statuses or delays for the next requests."""

    def __init__(self, answers=(), certificate=None):
        self.port, self.answers, self.certificate = free_port(), list(answers), certificate
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.port}/hook"
        self.taken = []

    def __enter__(self):
        receiver = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                answer = receiver.answers.pop(0) if receiver.answers else 200
                if isinstance(answer, float):
                    return time.sleep(answer)
                if answer == 200:
                    receiver.taken.append((self.path, self.headers, body))
                self.send_response(answer)
                self.send_header("Content-Length", "0")
                return self.end_headers()

            def log_message(self, *_):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self.certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*self.certificate)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def messages(self):
        return [json.loads(body) for _, _, body in self.taken]

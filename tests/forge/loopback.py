"""An HTTP server on loopback, which hands each request to a function."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    path: str  # with its query
    headers: dict  # by their names in lower case
    body: bytes


class Server:
    """`answer` returns a status, headers and a body, or None to hang up."""

    def __init__(self, answer):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                if reply := answer(Request(self.command, self.path, headers, body)):
                    status, headers, body = reply
                    with suppress(OSError):  # the client may have been killed
                        self.send_response(status)
                        for name, value in {**headers, "Content-Length": len(body)}.items():
                            self.send_header(name, value)
                        self.end_headers()
                        self.wfile.write(body)

            do_GET = do_POST = do_PATCH = respond

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

"""A loopback server that answers any request with exactly the status, headers and body that a test gives."""

import gzip
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict
    body: str


@dataclass(frozen=True)
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    lead: str = ""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Request(self.command, self.path, dict(self.headers), body)
        with self.server.lock:
            self.server.requests.append(request)
            response = self.server.behave(request)
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        data = (response.lead + text).encode()
        if response.headers.get("Content-Encoding") == "gzip":
            data = gzip.compress(data)
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)} | response.headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_CONNECT = answer

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Set `behave` to a function from a Request to a Response."""

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.behave = lambda _: Response({}, 404)
        self.requests = []
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client may hang up at any time."""

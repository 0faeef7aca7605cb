"""An HTTP server on loopback that records its requests and can inject faults."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: object
    arrived: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))


@dataclass
class Reply:
    body: object = ""
    """Text, bytes, or something to send as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    truncated: bool = False
    endless_headers: bool = False
    """Send a header line now and then, and never finish."""


class Server:
    """`answer(request)` gives a `Reply` or its body. `fault(request)` may give one in its place."""

    def __init__(self, answer, host="127.0.0.1", path=""):
        self.requests = []
        self.answer, self.fault = answer, lambda request: None
        self.latency = 0
        self.max_concurrency = 0
        self._concurrency, self._lock = 0, threading.Lock()
        self._httpd = _Httpd((host, 0), _Handler)
        self._httpd.owner = self
        self.url = f"http://{host}:{self._httpd.server_port}{path}"
        threading.Thread(target=self._httpd.serve_forever, args=(0.01,), daemon=True).start()

    def queue_faults(self, *replies):
        """Return `replies` to the next requests, in order, and remove any other fault."""
        queued = list(replies)
        self.fault = lambda request: queued.pop(0) if queued else None

    def handle_request(self, request):
        with self._lock:
            self.requests.append(request)
            self._concurrency += 1
            self.max_concurrency = max(self.max_concurrency, self._concurrency)
        try:
            reply = self.fault(request) or self.answer(request)
            reply = reply if isinstance(reply, Reply) else Reply(reply)
            time.sleep(self.latency + reply.delay)
            return reply
        finally:
            with self._lock:
                self._concurrency -= 1

    def close(self):
        self._httpd.shutdown()
        self._httpd.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Httpd(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):  # Tests kill their clients.
            length = int(self.headers.get("Content-Length", 0))
            sent = self.rfile.read(length)
            if len(sent) == length:
                request = Request(self.command, self.path, self.headers, json.loads(sent or "null"), time.monotonic())
                self._send_reply(self.server.owner.handle_request(request))

    def do_POST(self):
        self.do_GET()

    def _send_reply(self, reply):
        is_text = isinstance(reply.body, str | bytes)
        body = reply.body if is_text else json.dumps(reply.body)
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(reply.status)
        while reply.endless_headers:
            self.send_header("X-Padding", "x")
            self.flush_headers()
            time.sleep(0.05)
        default_headers = {"Content-Type": "text/html" if is_text else "application/json", "Content-Length": len(body)}
        for name, value in (default_headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply.truncated else body)

    def log_message(self, *_):
        pass

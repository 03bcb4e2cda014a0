"""A loopback web server with faults on demand, and an Apprise `json://` receiver."""

import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object
    status: int = 0


class Web:
    """`files` are served with ETags, `routes` by prefix, and `faults` overrule both."""

    def __init__(self):
        self.files, self.routes, self.faults, self.log = {}, {}, {}, []
        self.closing = threading.Event()
        web = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                with suppress(ConnectionError):
                    web.answer(self)

            do_GET = do_POST = do_DELETE = handle_any

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def answer(self, handler):
        parts, data = (urlsplit(handler.path), handler.rfile.read(int(handler.headers.get("Content-Length", 0))))
        query = {key: values[0] for key, values in parse_qs(parts.query).items()}
        request = Request(handler.command, unquote(parts.path), query, handler.headers, json.loads(data or "null"))
        self.log.append(request)
        fault = next((fault for prefix, fault in self.faults.items() if request.path.startswith(prefix)), None)
        if fault == "hang":
            self.closing.wait(60)
            return
        status, body, *headers = self.reply(request, fault)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        request.status = status
        handler.send_response(status)
        length = {} if fault == "endless" else {"Content-Length": str(10**11 if fault == "huge" else len(body))}
        for name, value in (length | dict(*headers)).items():
            handler.send_header(name, value)
        handler.end_headers()
        if fault in ("drip", "endless"):
            for _ in range(200):
                handler.wfile.write(b" " if fault == "drip" else b" " * 10**5)
                if self.closing.wait(0.1 if fault == "drip" else 0):
                    break
        else:
            handler.wfile.write(body[: len(body) // 2] if fault == "half" else body)

    def reply(self, request, fault):
        if fault == "down":
            return 503, b"<html><body>Service unavailable</body></html>"
        if fault == "throttle":
            return 429, {"title": "too many requests"}, {"Retry-After": "3600"}
        if request.path in self.files:
            tag = hashlib.sha256(self.files[request.path]).hexdigest()
            unchanged = request.headers.get("If-None-Match") == tag and not fault
            return (304, b"") if unchanged else (200, self.files[request.path], {"ETag": tag})
        route = next((route for prefix, route in self.routes.items() if request.path.startswith(prefix)), None)
        return route(request) if route else (404, b"")

    def asked(self, text):
        return [request for request in self.log if text in request.path]


class Receiver(Web):
    """It answers 400 to a message that it `refuses`."""

    def __init__(self):
        super().__init__()
        self.messages = []
        self.refuses = lambda message: False
        self.routes["/"] = self.take
        self.channel = self.url.replace("http", "json") + "/hook"

    def take(self, request):
        if self.refuses(request.body):
            return 400, {}
        self.messages.append(request.body)
        return 200, {}

    @property
    def titles(self):
        return [message["title"] for message in self.messages]

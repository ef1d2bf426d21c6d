"""A loopback HTTP server that answers with a plain function and remembers what it was asked."""

import ssl
import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl


@dataclass
class Hit:
    """A request. `target` is its path and query, as sent."""

    target: str
    method: str = "GET"
    headers: Message = field(default_factory=Message)
    body: bytes = b""
    at: float = field(default_factory=time.monotonic)
    status: int | None = None

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def cookies(self):
        jar = SimpleCookie(self.headers.get("Cookie", ""))
        return {name: morsel.value for name, morsel in jar.items()}


@dataclass
class Reply:
    """A response. A body that is an iterable of bytes is streamed, and may be endless."""

    body: str | bytes | Iterable[bytes] = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def redirect(location, status=302, headers=None):
    return Reply("", status, {"Location": location, **(headers or {})})


class Server(ThreadingHTTPServer):
    """Serves `handler(hit)`, which returns a Reply, HTML, or None for a 404.

    A dict of such answers by target will do for a handler. One that raises ConnectionError
    drops the connection; any other exception is raised again when the server stops.
    """

    request_queue_size = 128

    def __init__(self, handler, host="127.0.0.1", port=0, tls: ssl.SSLContext | None = None):
        super().__init__((host, port), _Connection)
        self.handler = handler
        self.hits = []
        self.errors = []
        self.stopped = False
        self.host = f"{host}:{self.server_address[1]}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, target="/"):
        return self.origin + target

    @property
    def targets(self):
        return [hit.target for hit in self.hits]

    def answer(self, hit):
        self.hits.append(hit)
        handler = self.handler
        reply = handler.get(hit.target) if isinstance(handler, dict) else handler(hit)
        if not isinstance(reply, Reply):
            reply = Reply("Not found", 404) if reply is None else Reply(reply)
        hit.status = reply.status
        return reply

    def stop(self):
        self.stopped = True
        self.shutdown()
        self.server_close()
        if self.errors:
            raise self.errors.pop()

    def server_bind(self):
        # HTTPServer's own would look up the address's name.
        TCPServer.server_bind(self)

    def handle_error(self, request, client_address):
        if not isinstance(error := sys.exception(), OSError):
            self.errors.append(error)

    def __exit__(self, *exc_info):
        self.stop()


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        if self.server.stopped:
            raise ConnectionAbortedError
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Hit(self.path, self.command, self.headers, sent))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        headers = {
            "Date": self.date_time_string(),
            "Content-Type": "text/html; charset=utf-8",
            **({"Content-Length": str(len(body))} if whole else {"Connection": "close"}),
            **reply.headers,
        }
        self.send_response_only(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            for chunk in [body] if whole else body:
                self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def log_message(self, *args):
        pass

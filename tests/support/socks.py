"""A SOCKS5 server on loopback, which leads each name that it knows to a loopback server."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

PASSWORD, NAME, HOST_UNREACHABLE = 2, 3, 4


class SocksServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, ports):
        """`ports` has the loopback port for each name."""
        super().__init__(("127.0.0.1", 0), _Session)
        self.ports, self.names, self.logins = ports, [], set()
        self.host = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


class _Session(socketserver.BaseRequestHandler):
    def read(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)

    def counted(self):
        return self.read(self.read(1)[0])

    def handle(self):
        self.read(1)
        method = PASSWORD if PASSWORD in self.counted() else 0
        self.request.sendall(bytes([5, method]))
        if method:
            self.read(1)
            self.server.logins.add((self.counted().decode(), self.counted().decode()))
            self.request.sendall(b"\1\0")
        name = (
            self.counted().decode() if self.read(4)[3] == NAME else socket.inet_ntoa(self.read(4))
        )
        self.read(2)
        self.server.names.append(name)
        port = self.server.ports.get(name)
        self.request.sendall(bytes([5, 0 if port else HOST_UNREACHABLE, 0, 1, *[0] * 6]))
        if port:
            with socket.create_connection(("127.0.0.1", port)) as site, suppress(OSError):
                self.relay({site: self.request, self.request: site})

    def relay(self, peers):
        while data := (source := select.select(peers, [], [])[0][0]).recv(65536):
            peers[source].sendall(data)

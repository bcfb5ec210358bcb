"""A TCP line to a port of loopback, which can go silent without closing, as Wi-Fi does."""

import socket
import threading
from contextlib import suppress
from socketserver import ThreadingTCPServer


class Line(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, far_port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self._far_port, self.carries = self.server_address[1], far_port, threading.Event()
        self.carries.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, near, _):
        with socket.create_connection(("127.0.0.1", self._far_port)) as far:
            threading.Thread(target=self._carry, args=(near, far), daemon=True).start()
            self._carry(far, near)

    def server_close(self):
        self.shutdown()
        super().server_close()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.carries.wait()
                sink.sendall(data)
            self.carries.wait()
            sink.shutdown(socket.SHUT_WR)

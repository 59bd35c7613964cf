"""A network between the browser and the daemon that a test can break."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Network:
    def __init__(self, daemon_url):
        self._daemon = ("127.0.0.1", urlsplit(daemon_url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._silenced = set()
        self._up = True
        self._lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.event_sockets = 0
        """How many were asked for while the network was up."""
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.cut()
        _close(self._listener)

    def cut(self):
        """End every connection, and refuse new ones."""
        with self._lock:
            self._up = False
            while self._sockets:
                _close(self._sockets.pop())

    def restore(self):
        self._up = True

    def silence(self):
        """Open connections stay open and carry nothing, as after a laptop's sleep."""
        self._silenced.update(self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                with self._lock:
                    if not self._up:
                        near.close()
                        continue
                    far = socket.create_connection(self._daemon)
                    self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in self._silenced:
                    self.event_sockets += data.startswith(b"GET /api/v1/events")
                    sink.sendall(data)
        _close(sink)


def _close(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()

"""The user's end of a terminal: a bare PTY, ttyd and Roost, each read by the same plain blocking code."""

import json
import multiprocessing
import os
import pty
import shutil
import socket
import subprocess
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import quote

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from tests.rig.roost import TOOLS, Roost
from tests.rig.waiting import until


class WebSocket:
    """With no thread or event loop of its own, whose delays would flatter the slower server."""

    def __init__(self, url: str, headers: dict[str, str] | None = None, **options: object) -> None:
        address = parse_uri(url)
        self._socket = socket.create_connection((address.host, address.port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = ClientProtocol(address, max_size=None, **options)
        self._frames: deque[Frame] = deque()
        request = self._protocol.connect()
        request.headers.update(headers or {})
        self._protocol.send_request(request)
        self._flush()
        while self._protocol.state.name == "CONNECTING":
            self._fill()

    def send(self, data: bytes) -> None:
        self._protocol.send_binary(data)
        self._flush()

    def receive(self, opcode: Opcode = Opcode.BINARY) -> bytes:
        while True:
            while not self._frames:
                self._fill()
            if (frame := self._frames.popleft()).opcode is opcode:
                return bytes(frame.data)

    def close(self) -> None:
        self._socket.close()

    def _fill(self) -> None:
        if not (data := self._socket.recv(1 << 18)):
            raise ConnectionError("The server closed the socket")
        self._protocol.receive_data(data)
        self._frames.extend(event for event in self._protocol.events_received() if isinstance(event, Frame))
        self._flush()

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._socket.sendall(data)


class End:
    """Runs a shell script in a raw terminal."""

    def send(self, data: bytes) -> None:
        raise NotImplementedError

    def receive(self) -> bytes:
        raise NotImplementedError

    def await_ready(self) -> None:
        seen = b""
        while b"ready" not in seen:
            seen += self.receive()

    def echo(self) -> None:
        self.send(b"k")
        while b"k" not in self.receive():
            pass


def _raw(script: str) -> str:
    return f"stty raw -echo; printf ready; {script}"


class BarePty(End):
    def __init__(self, roost: Roost, script: str) -> None:
        self._terminal, inner = pty.openpty()
        self._process = subprocess.Popen(
            ["sh", "-c", _raw(script)], stdin=inner, stdout=inner, stderr=inner, env=roost.env
        )
        os.close(inner)
        self.await_ready()

    def send(self, data: bytes) -> None:
        os.write(self._terminal, data)

    def receive(self) -> bytes:
        return os.read(self._terminal, 1 << 18)

    def close(self) -> None:
        os.close(self._terminal)
        self._process.wait()


class Ttyd(End):
    def __init__(self, url: str, script: str) -> None:
        self._socket = WebSocket(f"{url}?arg={quote(_raw(script))}", subprotocols=["tty"])
        self._socket.send(json.dumps({"columns": 120, "rows": 36}).encode())
        self.await_ready()

    def send(self, data: bytes) -> None:
        self._socket.send(b"0" + data)

    def receive(self) -> bytes:
        frame = self._socket.receive()
        return frame[1:] if frame[:1] == b"0" else b""

    def close(self) -> None:
        self._socket.close()


class Hosted(End):
    def __init__(self, roost: Roost, script: str) -> None:
        self._roost = roost
        self.session = roost.new("shell", "sh", "-c", _raw(script), ready=None)
        roost.wait_for_screen(self.session, "ready")
        self._socket = self.another_viewer()
        self.send, self.receive = self._socket.send, self._socket.receive
        self.await_ready()

    def another_viewer(self) -> WebSocket:
        client = self._roost.client
        return WebSocket(client.socket_url(f"sessions/{self.session}/terminal"), client.headers)

    def read_screen(self) -> None:
        self._roost.client.screen(self.session)

    def close(self) -> None:
        self._socket.close()
        self._roost.client.stop(self.session)


@contextmanager
def meanwhile(endless: Callable[[], None]) -> Iterator[None]:
    """Runs it in another process, so that it does not hold up the typist."""
    process = multiprocessing.get_context("fork").Process(target=endless)
    process.start()
    try:
        yield
        if not process.is_alive():
            raise AssertionError("The load ended before the measurement did")
    finally:
        process.kill()
        process.join()


@contextmanager
def ttyd_server(roost: Roost) -> Iterator[str]:
    """Its address. A client names the script to run, so it listens on loopback only."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listens() -> bool:
        with socket.socket() as attempt:
            return attempt.connect_ex(("127.0.0.1", port)) == 0

    program = shutil.which("ttyd") or TOOLS / "ttyd/bin/ttyd"
    argv = [program, "-i", "127.0.0.1", "-p", str(port), "-d", "0", "--writable", "--url-arg"]
    argv += ["--ping-interval", "3600", "sh", "-c"]  # an end that waits for its turn answers no ping
    with subprocess.Popen(argv, env=roost.env) as server:
        try:
            until(listens)
            yield f"ws://127.0.0.1:{port}/ws"
        finally:
            server.kill()

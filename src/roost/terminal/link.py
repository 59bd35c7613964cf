"""Starting a holder, and the daemon's connection to it."""

import asyncio
import json
import logging
import marshal
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import ClassVar, Self

import psutil

from roost.model.errors import Conflict, Invalid, Unavailable
from roost.system.files import write_private
from roost.system.python import base_interpreter
from roost.terminal import holder
from roost.terminal.folder import RuntimeFolder
from roost.terminal.screen import PROMPT_BYTES
from roost.terminal.spec import Spec, check_size

log = logging.getLogger(__name__)

HELLO_SECONDS = 15.0
_TYPING_SECONDS = 1.0


async def start_holder(folder: RuntimeFolder, spec: Spec) -> None:
    """Start a holder in this folder, and return once its program runs."""
    request = _encode(spec)
    if folder.holder_pid() is not None:
        raise Conflict("This session's program is already running.")
    try:
        folder.create()
        for stale in [folder.path / holder.PID_FILE, *folder.path.glob("*.sock")]:
            stale.unlink(missing_ok=True)
        script = folder.path.absolute() / "holder.pyc"
        write_private(script, _compiled_holder())
        starting = asyncio.get_running_loop().run_in_executor(None, _run_holder, script, request)
        try:
            result = await asyncio.shield(starting)
        except asyncio.CancelledError:
            end_holder(folder)
            starting.add_done_callback(lambda _: end_holder(folder))  # it may not have started yet
            raise
    except OSError as error:
        raise Unavailable(f"Cannot start a terminal in {folder.path}: {error.strerror}.") from error
    if result.stdout:
        raise Invalid(result.stdout.decode(errors="replace"))
    if result.stderr or result.returncode:
        end_holder(folder)
        raise Unavailable(f"The terminal holder failed: {result.stderr.decode(errors='replace').strip()}")


def end_holder(folder: RuntimeFolder) -> None:
    if pid := folder.holder_pid():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)


async def end_holder_and_wait(folder: RuntimeFolder) -> None:
    """End a holder that may not answer. If it outstays its grace, it is killed with all under it."""
    with suppress(psutil.NoSuchProcess):
        if (pid := folder.holder_pid()) is None:
            return
        process = psutil.Process(pid)
        process.terminate()
        process.resume()
        with suppress(TimeoutError):
            async with asyncio.timeout(holder.GRACE_SECONDS + 5):
                while folder.holder_pid():
                    await asyncio.sleep(0.05)
                return
        for stuck in (*process.children(recursive=True), process):
            with suppress(psutil.Error):
                stuck.kill()


@cache
def _compiled_holder() -> bytes:
    """The holder as a .pyc file. One that compiled itself would keep the compiler's 2 MB for life."""
    code = SourceFileLoader(holder.__name__, holder.__file__).get_code(holder.__name__)
    return MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def _run_holder(script: Path, request: bytes) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [base_interpreter(), "-I", "-S", script],
        input=request,
        capture_output=True,
        cwd=script.parent,
        env={name: value for name, value in os.environ.items() if name.endswith("LD_LIBRARY_PATH")},
        start_new_session=True,
    )


def _encode(spec: Spec) -> bytes:
    check_size(spec.cols, spec.rows)
    if not all(argv and argv[0] for argv in [spec.argv, *(each.argv for each in spec.companions)]):
        raise Invalid("The command is empty. Name a program to run.")
    if not os.path.isdir(spec.cwd):
        raise Invalid(f"The folder {spec.cwd} does not exist.")
    for channel in spec.channels:
        if channel.name == holder.SOCKET_NAME or not re.fullmatch(r"[\w-]{1,32}", channel.name, re.ASCII):
            raise Invalid(f"{channel.name!r} cannot name a channel.")
    cwd = os.path.abspath(spec.cwd)
    return marshal.dumps(
        {
            "argv": [os.fsencode(word) for word in spec.argv],
            "cwd": os.fsencode(cwd),
            "env": {os.fsencode(name): os.fsencode(value) for name, value in spec.env.items()},
            "cols": spec.cols,
            "rows": spec.rows,
            "pty": spec.pty,
            "channels": [
                (each.name, None if each.absent_reply is None else json.dumps(each.absent_reply))
                for each in spec.channels
            ],
            "companions": [
                (
                    [os.fsencode(word) for word in each.argv],
                    each.ready_path and os.fsencode(os.path.join(cwd, each.ready_path)),
                )
                for each in spec.companions
            ],
        }
    )


def _ignore(*_: object) -> None:
    pass


class Link:
    """Frames to and from a holder.

    It reads one chunk for each turn of the event loop. A transport would read on while there is more,
    and one session's flood would delay every other's echo. An echo takes several turns, so while
    another session is typed into, a turn passes on only a slice of the chunk.
    """

    _last_input: ClassVar[tuple[int, float]] = (0, float("-inf"))
    """Which link was sent input last, and when."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._loop = asyncio.get_running_loop()
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._rest = b""  # of an OUTPUT frame's payload
        self._flushed = asyncio.Event()
        self._flushed.set()
        self.on_frame: Callable[[int, bytes], None] = _ignore
        self.on_lost: Callable[[], None] = _ignore
        self.closed = False

    @classmethod
    async def attach(cls, folder: RuntimeFolder, output: int, side: int) -> tuple[Self, tuple[int, ...]]:
        """Ask for the stream from this place. Returns the link, paused, and the numbers of the HELLO."""
        link = cls(socket.socket(socket.AF_UNIX))
        try:
            return link, await link._greet(folder, holder.frame(holder.ATTACH, output, side))
        except BaseException:
            link._socket.close()
            raise

    async def _greet(self, folder: RuntimeFolder, request: bytes) -> tuple[int, ...]:
        self._socket.setblocking(False)
        try:
            async with asyncio.timeout(HELLO_SECONDS):
                await self._loop.sock_connect(self._socket, folder.socket_path(holder.SOCKET_NAME))
                await self._loop.sock_sendall(self._socket, request)
                kind, length = holder.HEADER.unpack(await self._receive(holder.HEADER.size))
                if kind == holder.BUSY:
                    raise Conflict("Another Roost daemon is attached to this session. Stop it first.")
                hello = holder.numbers(await self._receive(length))
        except OSError as error:
            raise Unavailable("This session's terminal holder does not answer.") from error
        if hello[0] > holder.VERSION:
            raise Conflict("A newer Roost started this session. Upgrade Roost to reach it.")
        return hello[1:]

    async def _receive(self, length: int) -> bytes:
        data = b""
        while len(data) < length:
            if not (more := await self._loop.sock_recv(self._socket, length - len(data))):
                raise ConnectionResetError
            data += more
        return data

    def resume(self) -> None:
        if not self.closed:
            self._loop.add_reader(self._socket.fileno(), self._read)

    def pause(self) -> None:
        if not self.closed:
            self._loop.remove_reader(self._socket.fileno())

    def _read(self) -> None:
        if self._rest:
            return
        data = holder.read(self._socket.fileno())
        if data == b"":
            on_lost = self.on_lost
            self.close()
            on_lost()
        elif data:
            self._incoming += data
            self._deliver()

    def _deliver(self) -> None:
        while not self.closed:
            received = (holder.OUTPUT, self._rest) if self._rest else holder.take_frame(self._incoming)
            if received is None:
                return
            (kind, payload), self._rest = received, b""
            end = holder.NUMBER.size + PROMPT_BYTES
            if kind == holder.OUTPUT and len(payload) > end and self.is_typing_elsewhere():
                following = holder.NUMBER.pack(holder.NUMBER.unpack_from(payload)[0] + PROMPT_BYTES)
                payload, self._rest = payload[:end], following + payload[end:]
            try:
                self.on_frame(kind, payload)
            except Exception:
                log.exception("Skipping a holder's frame of kind %d", kind)
            if self._rest:
                self._loop.call_soon(self._deliver)
                return

    def is_typing_elsewhere(self) -> bool:
        link, at = Link._last_input
        return link != id(self) and time.monotonic() - at < _TYPING_SECONDS

    def send(self, kind: int, *numbers: int, data: bytes = b"") -> None:
        if len(data) + 8 * len(numbers) > holder.FRAME_LIMIT:
            raise Invalid(f"A program can be sent at most {holder.FRAME_LIMIT >> 20} MiB at once.")
        if self.closed:
            return
        if kind == holder.INPUT:
            Link._last_input = (id(self), time.monotonic())
        self._outgoing += holder.frame(kind, *numbers, data=data)
        if self._flushed.is_set():
            holder.flush(self._socket.fileno(), self._outgoing)
            if self._outgoing:
                self._flushed.clear()
                self._loop.add_writer(self._socket.fileno(), self._write)

    def _write(self) -> None:
        holder.flush(self._socket.fileno(), self._outgoing)
        if not self._outgoing:
            self._loop.remove_writer(self._socket.fileno())
            self._flushed.set()

    async def flush(self) -> None:
        await self._flushed.wait()

    def close(self) -> None:
        if not self.closed:
            self.pause()
            self._loop.remove_writer(self._socket.fileno())
            self._socket.close()
            self._flushed.set()
            self.closed = True
            self.on_frame = self.on_lost = _ignore  # frees the runtime without waiting for a collection

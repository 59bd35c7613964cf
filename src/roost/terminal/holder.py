"""The process that owns a session's terminal, so that the program in it outlives the daemon.

It runs from a compiled copy in the runtime folder, so it is one file with only the standard
library. Every session pays for its imports, hence the bare `_socket`, `_signal`, `_collections` and `posix`.

Start: the spec arrives marshalled on stdin. The reason for a failure leaves on stdout; success closes
stdout in silence. SIGTERM ends the program and then the holder.

Protocol: frames of kind, length and payload on `holder.sock`. A holder may be older than its daemon:
never change a frame, add a kind. Both sides skip kinds that they do not know.
"""

import _socket
import fcntl
import marshal
import mmap
import select
import struct
import sys
import termios
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    import signal
    from collections import deque
    from typing import Any
else:
    import _signal as signal
    import posix as os
    from _collections import deque

VERSION = 1
SOCKET_NAME = "holder"
PID_FILE = "holder.pid"

HEADER = struct.Struct("!BI")
NUMBER = struct.Struct("!q")

# From the daemon. The payload is a row of NUMBERs, then bytes where named.
ATTACH = 1  # output offset and count of side records to resume from
INPUT = 2  # bytes
RESIZE = 3  # cols, rows
REPLY = 4  # connection, bytes
HANG_UP = 5  # connection
ACKNOWLEDGE = 6  # output offset and count of side records no longer needed; a bookmark of two numbers
SYNC = 7
STOP = 8

# From the holder.
HELLO = 64  # version, holder pid, pid, ring start, ring end, side count, the bookmark; open connections
BUSY = 65  # another daemon is attached
GROUPS = 66  # the process groups that must not outlive the holder
OUTPUT = 67  # offset, bytes
RESIZED = 68  # serial, cols, rows
SIDE = 69  # serial, connection, OPEN or LINE or CLOSE; channel, NUL, bytes
CAUGHT_UP = 70
SYNCED = 71  # whether input was refused since the last one
EXITED = 72  # code

OPEN, LINE, CLOSE = range(3)

MIB = 1 << 20
CHUNK = 64 * 1024
RING_LIMIT = 4 * MIB
RING_KEPT = CHUNK  # acknowledged output that stays, to rebuild a screen whose checkpoint is lost
UNSENT_LIMIT = 4 * CHUNK
INPUT_LIMIT = 4 * MIB
LINE_LIMIT = 16 * MIB
SPOOL_LIMIT = 64 * MIB
FRAME_LIMIT = 64 * MIB
CONNECTION_LIMIT = 200  # macOS allows 256 descriptors by default
LOG_LIMIT = 256 * 1024
FROZEN_SECONDS = 5.0
ANSWER_SECONDS = 0.5
GRACE_SECONDS = 3.0
READY_SECONDS = 60.0
IUTF8 = 0x4000  # the same on Linux and macOS; termios names it only from Python 3.13


def frame(kind: int, *numbers: int, data: bytes = b"") -> bytes:
    return struct.pack(f"!BI{len(numbers)}q", kind, 8 * len(numbers) + len(data), *numbers) + data


def numbers(payload: bytes, count: int | None = None) -> tuple[int, ...]:
    return struct.unpack_from(f"!{len(payload) // 8 if count is None else count}q", payload)


def take_frame(buffer: bytearray) -> tuple[int, bytes] | None:
    """Remove and return the first frame, if it is whole."""
    if len(buffer) < HEADER.size:
        return None
    kind, length = HEADER.unpack_from(buffer)
    if length > FRAME_LIMIT:
        raise ValueError(f"a frame of {length} bytes is over the limit")
    end = HEADER.size + length
    if len(buffer) < end:
        return None
    payload = bytes(memoryview(buffer)[HEADER.size : end])
    del buffer[:end]
    return kind, payload


def read(fd: int) -> bytes | None:
    """What is waiting: None if nothing is, and no bytes at the end."""
    try:
        return os.read(fd, CHUNK)
    except BlockingIOError:
        return None
    except OSError:
        return b""


def flush(fd: int, buffer: bytearray) -> int:
    """Write what fits. Bytes for a reader who has left are dropped; reading notices that they left."""
    try:
        count = os.write(fd, buffer)
    except BlockingIOError:
        return 0
    except OSError:
        count = len(buffer)
    del buffer[:count]
    return count


def listen(name: str) -> _socket.socket:
    server = _socket.socket(_socket.AF_UNIX)
    server.bind(f"{name}.sock")  # relative, so the folder's length does not matter
    os.chmod(f"{name}.sock", 0o600)
    server.listen(1024)
    server.setblocking(False)
    return server


def accept(server: _socket.socket) -> int | None:
    try:
        fd: int = server._accept()[0]  # type: ignore[attr-defined]
    except OSError:
        return None
    os.set_blocking(fd, False)
    return fd


def signal_group(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except OSError:
        return False
    return True


class LaunchError(Exception):
    """The reason why a program or a companion did not start."""


def spawn(argv: list[bytes], spec: "dict[str, Any]", stdio: tuple[int, int, int]) -> int:
    """Start a program in a session of its own. A terminal on its stdin becomes its controlling one."""
    failure, report = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            signal.set_wakeup_fd(-1)
            for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
                signal.signal(number, signal.SIG_DFL)
            os.setsid()
            for target, fd in enumerate(stdio):
                os.dup2(fd, target)
            if os.isatty(0):
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            os.chdir(spec["cwd"])
            from os import execvpe

            execvpe(argv[0], argv, spec["env"])
        except Exception as error:
            os.write(report, str(getattr(error, "strerror", error)).encode())
        finally:
            os._exit(127)
    os.close(report)
    reason = os.read(failure, 1000)
    os.close(failure)
    if reason:
        raise LaunchError(f"Cannot start {argv[0].decode(errors='replace')}: {reason.decode()}.")
    return pid


class Ring:
    """The newest output, by offset. Mapped blocks go back to the system as soon as they are trimmed."""

    BLOCK = 2 * CHUNK

    def __init__(self) -> None:
        self.start = self.end = 0
        self.blocks: dict[int, mmap.mmap] = {}
        self.spare: mmap.mmap | None = None  # a flood reuses the oldest block: new pages are slow

    def append(self, data: bytes) -> None:
        while data:
            index, at = divmod(self.end, self.BLOCK)
            if at == 0:
                self.blocks[index] = self.spare or mmap.mmap(-1, self.BLOCK, mmap.MAP_PRIVATE)
                self.spare = None
            part, data = data[: self.BLOCK - at], data[self.BLOCK - at :]
            self.blocks[index][at : at + len(part)] = part
            self.end += len(part)
        if self.end - self.start > RING_LIMIT:
            self.trim(self.end - RING_LIMIT, is_full=True)

    def trim(self, start: int, is_full: bool = False) -> None:
        if self.start < start <= self.end:
            for index in range(self.start // self.BLOCK, start // self.BLOCK):
                self.spare = self.blocks.pop(index)
            self.start, self.spare = start, self.spare if is_full else None

    def read(self, start: int, end: int) -> bytes:
        """The first part of a range."""
        index, at = divmod(start, self.BLOCK)
        return self.blocks[index][at : at + min(end - start, CHUNK)]


class Mark:
    """A frame that has its place in the stream after `offset` bytes of output."""

    __slots__ = ("frame", "offset", "order")

    def __init__(self, order: int, offset: int, frame: bytes) -> None:
        self.order, self.offset, self.frame = order, offset, frame


class Stream:
    """Everything that happened, in order, and how much of it the attached daemon has been sent."""

    def __init__(self) -> None:
        self.ring = Ring()
        self.sides: deque[Mark] = deque()
        self.resizes: deque[Mark] = deque(maxlen=1000)
        self.order = self.side_count = self.resize_count = self.spooled = 0
        self.followed = False
        self.sent = 0
        self.unsent: deque[Mark] = deque()
        self.unsent_size = 0

    def mark(self, data: bytes) -> Mark:
        self.order += 1
        mark = Mark(self.order, self.ring.end, data)
        if self.followed:
            self.unsent.append(mark)
            self.unsent_size += len(data)
            while self.unsent_size > 2 * SPOOL_LIMIT:
                self.unsent_size -= len(self.unsent.popleft().frame)
        return mark

    def add_side(self, channel: bytes, connection: int, kind: int, data: bytes = b"") -> None:
        self.side_count += 1
        record = frame(SIDE, self.side_count, connection, kind, data=channel + b"\0" + data)
        self.sides.append(self.mark(record))
        self.spooled += len(record)
        while self.spooled > SPOOL_LIMIT:
            self.spooled -= len(self.sides.popleft().frame)

    def add_resize(self, cols: int, rows: int) -> None:
        self.resize_count += 1
        self.resizes.append(self.mark(frame(RESIZED, self.resize_count, cols, rows)))

    def trim(self, output: int, side: int) -> None:
        self.ring.trim(output - RING_KEPT)
        while self.sides and self.side_count - len(self.sides) < side:
            self.spooled -= len(self.sides.popleft().frame)
        while len(self.resizes) > 1 and self.resizes[1].offset < self.ring.start:
            self.resizes.popleft()

    def follow(self, output: int, side: int, open_now: set[int]) -> set[int]:
        """Start sending from this place. Returns the connections that were open there."""
        sides = list(self.sides)[max(0, side - self.side_count + len(self.sides)) :]
        self.followed, self.sent = True, min(output, self.ring.end)
        self.unsent = deque(sorted([*sides, *self.resizes], key=lambda mark: mark.order))
        self.unsent_size = sum(len(mark.frame) for mark in self.unsent)
        for mark in reversed(sides):
            _, connection, kind = struct.unpack_from("!3q", mark.frame, HEADER.size)
            open_now = open_now - {connection} if kind == OPEN else open_now | {connection}
        return open_now

    def unfollow(self) -> None:
        self.followed, self.unsent_size = False, 0
        self.unsent.clear()

    def backlog(self) -> int:
        return self.ring.end - self.sent + self.unsent_size

    def fill(self, buffer: bytearray) -> None:
        self.sent = max(self.sent, self.ring.start)
        while len(buffer) < CHUNK:
            end = self.unsent[0].offset if self.unsent else self.ring.end
            if self.sent < end:
                data = self.ring.read(self.sent, end)
                buffer += frame(OUTPUT, self.sent, data=data)
                self.sent += len(data)
            elif self.unsent:
                self.unsent_size -= len(self.unsent[0].frame)
                buffer += self.unsent.popleft().frame
            else:
                return


class Connection:
    """One client of a side channel. Only a program's pipes have two different descriptors."""

    def __init__(self, channel: bytes, absent_reply: str | None, source: int, sink: int) -> None:
        self.channel, self.absent_reply, self.source, self.sink = channel, absent_reply, source, sink
        self.incoming, self.outgoing = bytearray(), bytearray()
        self.reading, self.hanging_up = True, False
        self.request = b""
        self.answer_by: float | None = None

    def answer_for_daemon(self) -> None:
        import json

        reply = json.loads(self.absent_reply or "{}")
        try:  # noqa: SIM105
            reply["id"] = json.loads(self.request)["id"]
        except (ValueError, LookupError, TypeError, RecursionError):
            pass
        self.outgoing += json.dumps(reply).encode() + b"\n"
        self.answer_by, self.hanging_up = None, True


class Companion:
    """A process that runs beside the program, and the end of its output."""

    def __init__(self, number: int, argv: list[bytes], spec: "dict[str, Any]") -> None:
        self.name, self.log, self.tail = argv[0].decode(errors="replace"), f"companion-{number}.log", b""
        self.output, sink = os.pipe()
        self.pid = spawn(argv, spec, (0, sink, sink))
        os.close(sink)
        os.set_blocking(self.output, False)

    def copy_output(self) -> None:
        data = read(self.output)
        if data == b"":
            os.close(self.output)
            self.output = -1
        elif data:
            self.tail = (self.tail + data)[-2000:]
            try:
                with open(os.open(self.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
                    if log.tell() > LOG_LIMIT:
                        log.truncate(0)
                    log.write(data)
            except OSError:
                pass  # a full disk must not stop the session

    def failure(self, what: str) -> LaunchError:
        if self.output >= 0:
            self.copy_output()
        return LaunchError(f"{self.name} {what}. {self.tail.decode(errors='replace').strip()}".strip())


class Holder:
    """The loop that serves the program's terminal, its side channels and the daemon."""

    def __init__(self) -> None:
        self.stream = Stream()
        self.servers: list[tuple[_socket.socket, bytes, str | None]] = []
        self.connections: dict[int, Connection] = {}
        self.connection_count = 0
        self.companions: list[Companion] = []

        self.pid = 0
        self.output = self.terminal = -1  # the same descriptor, unless the program runs on pipes
        self.input = bytearray()
        self.input_written = 0
        self.input_refused = False
        self.syncs: deque[int] = deque()
        self.code: int | None = None

        self.groups: set[int] = set()
        self.kill_at: float | None = None
        self.leaving = False

        self.callers: dict[int, bytearray] = {}  # on holder.sock; one of them may be the daemon
        self.daemon = -1
        self.to_daemon = bytearray()
        self.daemon_read_at = 0.0
        self.bookmark = (0, 0)

    # Starting

    def start(self, spec: "dict[str, Any]") -> None:
        # The lock lasts exactly as long as this process, which a pid alone cannot tell.
        lock = os.open(PID_FILE, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        os.write(lock, b"%d" % os.getpid())
        fcntl.flock(lock, fcntl.LOCK_EX)

        self.signals, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])

        self.server = listen(SOCKET_NAME)
        self.servers = [(listen(name), name.encode(), reply) for name, reply in spec["channels"]]
        for index, (argv, ready_path) in enumerate(spec["companions"]):
            companion = Companion(index, argv, spec)
            self.companions.append(companion)
            self.groups.add(companion.pid)
            deadline = time.monotonic() + READY_SECONDS
            while ready_path and not os.access(ready_path, os.F_OK):
                if companion.pid == 0 or self.leaving:
                    raise companion.failure("ended before it was ready")
                if time.monotonic() > deadline:
                    raise companion.failure(f"was not ready after {READY_SECONDS:.0f} seconds")
                self.step(0.02)
        self.start_program(spec)

    def start_program(self, spec: "dict[str, Any]") -> None:
        if spec["pty"]:
            # The far end stays open here too, so a program may close and reopen its terminal.
            output, far = os.openpty()
            self.terminal = output
            modes = termios.tcgetattr(far)
            modes[0] |= IUTF8
            termios.tcsetattr(far, termios.TCSANOW, modes)
            self.resize(spec["cols"], spec["rows"])
            self.pid = spawn(spec["argv"], spec, (far, far, far))
        else:
            (stdin, sink), (source, stdout), (output, stderr) = os.pipe(), os.pipe(), os.pipe()
            self.resize(spec["cols"], spec["rows"])
            self.pid = spawn(spec["argv"], spec, (stdin, stdout, stderr))
            for fd in (stdin, stdout, stderr):
                os.close(fd)
            for fd in (source, sink):
                os.set_blocking(fd, False)
            self.open(0, Connection(b"stdio", None, source, sink))
        os.set_blocking(output, False)
        self.output = output
        self.groups.add(self.pid)

    # The loop

    def run(self) -> None:
        while self.groups or not self.leaving:
            abandoned = not self.groups and self.daemon < 0
            if abandoned and not os.access(PID_FILE, os.F_OK):
                return  # the folder is gone, so no daemon will come for the exit status
            self.step(60.0 if abandoned else None)

    def step(self, timeout: float | None) -> None:
        now = time.monotonic()
        waits = [] if timeout is None else [timeout]
        readers = [self.signals, self.server.fileno(), *self.callers]
        readers += [companion.output for companion in self.companions if companion.output >= 0]
        writers = [self.daemon] if self.to_daemon else []
        if self.input:
            writers.append(self.terminal)
        if self.kill_at is not None:
            waits.append(0.02)  # no signal tells when a group is empty
        patience = self.daemon_read_at + FROZEN_SECONDS - now
        held_back = self.daemon >= 0 and self.stream.backlog() > UNSENT_LIMIT and patience > 0
        if held_back:
            waits.append(patience)
        elif self.output >= 0:
            readers.append(self.output)
        if len(self.connections) < CONNECTION_LIMIT:
            readers += [server.fileno() for server, _, _ in self.servers]
        for connection in self.connections.values():
            if connection.reading and not (held_back and self.stream.unsent_size > UNSENT_LIMIT):
                readers.append(connection.source)
            if connection.outgoing:
                writers.append(connection.sink)
            if connection.answer_by is not None:
                waits.append(max(0, connection.answer_by - now))

        # Not poll or kqueue: on macOS they do not work on terminals.
        ready = select.select(readers, writers, [], min(waits, default=None))[0]

        # A key and its echo are passed on before anything else is looked at.
        if self.output in ready:
            self.read_output(CHUNK, eager=False)
            self.write_daemon()
        for fd in ready:
            if fd in self.callers:
                self.read_caller(fd)
                self.write_input()
        self.serve_channels(ready)
        for companion in self.companions:
            if companion.output in ready:
                companion.copy_output()
        if self.server.fileno() in ready and (caller := accept(self.server)) is not None:
            self.callers[caller] = bytearray()
        if self.signals in ready:
            self.handle_signals()
        if self.kill_at is not None:
            self.watch_groups(self.kill_at)
        self.write_input()
        self.write_daemon()

    # The program

    def read_output(self, limit: int = 2 * CHUNK, eager: bool = True) -> None:
        """Read what the program has written. Unless eager, a short read is taken as all of it."""
        parts = []
        while self.output >= 0 and limit > 0 and (data := read(self.output)) is not None:
            if not data:
                self.output = -1
            parts.append(data if self.terminal >= 0 else data.replace(b"\n", b"\r\n"))
            limit -= len(data)
            if not eager and len(data) < 256:
                break
        self.stream.ring.append(b"".join(parts))

    def write_input(self) -> None:
        if self.input:
            self.input_written += flush(self.terminal, self.input)
        while self.syncs and (not self.input or self.syncs[0] <= self.input_written):
            self.syncs.popleft()
            self.read_output()
            self.stream.mark(frame(SYNCED, self.input_refused))
            self.input_refused = False

    def resize(self, cols: int, rows: int) -> None:
        if not (0 < cols <= 4096 and 0 < rows <= 4096):
            raise ValueError("not a terminal size")
        self.read_output()
        if self.terminal >= 0:
            fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))
        self.stream.add_resize(cols, rows)

    def handle_signals(self) -> None:
        if signal.SIGTERM in os.read(self.signals, 4096):
            self.leaving = True
            self.stop()
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if pid == 0:
                return
            if pid == self.pid:
                self.finish(os.waitstatus_to_exitcode(status))
            for companion in self.companions:
                if companion.pid == pid:
                    companion.pid = 0
                    if not signal_group(pid, 0):
                        self.groups.discard(pid)  # the number is free for a stranger now
                        self.stream.mark(frame(GROUPS, *self.groups))

    def stop(self) -> None:
        if self.kill_at is not None or not self.groups:
            return
        try:
            if (foreground := os.tcgetpgrp(self.terminal)) > 1:
                self.groups.add(foreground)
        except OSError:
            pass
        for group in self.groups:
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGCONT):
                signal_group(group, number)
        self.kill_at = time.monotonic() + GRACE_SECONDS

    def watch_groups(self, kill_at: float) -> None:
        overdue = time.monotonic() > kill_at
        alive = {group for group in self.groups if signal_group(group, signal.SIGKILL if overdue else 0)}
        self.groups = set() if overdue else alive
        if self.pid and self.code is None:
            self.groups.add(self.pid)
        if not self.groups:
            self.kill_at = None

    def finish(self, code: int) -> None:
        """The program has ended: take in its last words, and end what it leaves behind."""
        self.read_output(MIB)
        self.close_connections()
        for server, channel, _ in self.servers:
            for _ in range(1024):
                if not self.admit(server, channel, None):
                    break
                self.close_connections()
            server.close()
        self.servers = []
        self.stop()
        if self.terminal >= 0:
            os.close(self.terminal)
        self.output = self.terminal = -1
        self.input.clear()
        self.code = code
        if not self.leaving:  # else it was cut off, as by a shutdown, and its status says nothing
            self.stream.mark(frame(EXITED, code))

    # Side channels

    def serve_channels(self, ready: list[int]) -> None:
        # Oldest first, and a new one is not read until the next round: so a client that has written
        # and left is always heard before one that connected after it.
        for number, connection in list(self.connections.items()):
            if connection.source in ready:
                self.read_output()
                self.read_connection(number, connection)
            if connection.answer_by is not None and (
                self.daemon < 0 or time.monotonic() >= connection.answer_by
            ):
                connection.answer_for_daemon()
            if connection.outgoing:
                flush(connection.sink, connection.outgoing)
            if not connection.reading and connection.answer_by is None:
                self.close(number)
            elif connection.hanging_up and not connection.outgoing:
                if connection.sink == connection.source:
                    self.close(number)
                elif connection.sink >= 0:
                    os.close(connection.sink)  # the program reads the end of stdin and may still write
                    connection.sink = -1
        for server, channel, absent_reply in self.servers:
            if server.fileno() in ready:
                self.admit(server, channel, absent_reply)

    def admit(self, server: _socket.socket, channel: bytes, absent_reply: str | None) -> bool:
        if (fd := accept(server)) is None:
            return False
        self.connection_count += 1
        self.open(self.connection_count, Connection(channel, absent_reply, fd, fd))
        return True

    def open(self, number: int, connection: Connection) -> None:
        self.connections[number] = connection
        self.stream.add_side(connection.channel, number, OPEN)

    def read_connection(self, number: int, connection: Connection) -> None:
        for _ in range(16):  # more than a socket holds, and yet a turn for the others
            if not connection.reading or (data := read(connection.source)) is None:
                return
            if not data:
                connection.reading = False
                data = b"\n" if connection.incoming else b""
            *ends, rest = data.split(b"\n")
            if len(connection.incoming) + len(ends[0] if ends else rest) > LINE_LIMIT:
                connection.reading, connection.answer_by = False, None
                return
            for end in ends:
                line = bytes(connection.incoming) + end
                connection.incoming.clear()
                self.stream.add_side(connection.channel, number, LINE, line)
                if connection.absent_reply and connection.answer_by is None and not connection.hanging_up:
                    connection.request, connection.answer_by = line, time.monotonic() + ANSWER_SECONDS
            connection.incoming += rest

    def close(self, number: int) -> None:
        connection = self.connections.pop(number)
        for fd in {connection.source, connection.sink} - {-1}:
            os.close(fd)
        self.stream.add_side(connection.channel, number, CLOSE)

    def close_connections(self) -> None:
        for number, connection in list(self.connections.items()):
            self.read_connection(number, connection)
            self.close(number)

    # The daemon

    def read_caller(self, fd: int) -> None:
        while fd in self.callers and (data := read(fd)) is not None:
            buffer = self.callers[fd]
            buffer += data
            try:
                while fd in self.callers and (received := take_frame(buffer)):
                    if fd == self.daemon:
                        self.obey(*received)
                    elif received[0] == ATTACH:
                        self.attach(fd, *numbers(received[1], 2))
            except (ValueError, struct.error):
                data = b""
            if not data:
                self.drop_caller(fd)
            elif len(data) < CHUNK:
                return

    def drop_caller(self, fd: int) -> None:
        os.close(fd)
        del self.callers[fd]
        if fd == self.daemon:
            self.daemon = -1
            self.to_daemon.clear()
            self.syncs.clear()
            self.stream.unfollow()

    def attach(self, fd: int, output: int, side: int) -> None:
        for _ in range(2):  # a dead daemon's last frames, then its end
            self.read_caller(self.daemon)
        if self.daemon >= 0:
            flush(fd, bytearray(frame(BUSY)))
            self.drop_caller(fd)
            return
        stream, ring = self.stream, self.stream.ring
        self.read_output()
        connections = stream.follow(output, side, set(self.connections))
        self.daemon, self.daemon_read_at, self.input_refused = fd, time.monotonic(), False
        facts = (VERSION, os.getpid(), self.pid, ring.start, ring.end, stream.side_count, *self.bookmark)
        self.to_daemon += frame(HELLO, *facts, *connections) + frame(GROUPS, *self.groups)
        stream.mark(frame(CAUGHT_UP) if self.code is None else frame(EXITED, self.code))

    def obey(self, kind: int, payload: bytes) -> None:
        if kind == INPUT and self.terminal >= 0:
            if len(self.input) + len(payload) > INPUT_LIMIT:
                self.input_refused = True
            else:
                self.input += payload
        elif kind == RESIZE:
            self.resize(*numbers(payload, 2))
        elif kind in (REPLY, HANG_UP):
            connection = self.connections.get(numbers(payload, 1)[0])
            if connection and not connection.hanging_up:
                connection.answer_by, connection.hanging_up = None, kind == HANG_UP
                connection.outgoing += payload[NUMBER.size :]
                if len(connection.outgoing) > SPOOL_LIMIT:
                    connection.reading = False
        elif kind == ACKNOWLEDGE:
            output, side, first, second = numbers(payload, 4)
            self.stream.trim(output, side)
            self.bookmark = (first, second)
        elif kind == SYNC:
            self.syncs.append(self.input_written + len(self.input))
        elif kind == STOP:
            self.stop()

    def write_daemon(self) -> None:
        if self.daemon < 0:
            return
        if not self.to_daemon:
            self.daemon_read_at = time.monotonic()
        self.stream.fill(self.to_daemon)
        while self.to_daemon and flush(self.daemon, self.to_daemon):
            self.daemon_read_at = time.monotonic()
            self.stream.fill(self.to_daemon)


def main() -> None:
    spec = marshal.loads(sys.stdin.buffer.read())
    if os.fork():  # the daemon reaps the first process at once, and this one is nobody's child
        os._exit(0)
    null = os.open("/dev/null", os.O_RDWR)
    os.dup2(null, 0)
    holder = Holder()
    try:
        try:
            holder.start(spec)
        except (LaunchError, OSError) as error:
            os.write(1, str(error).encode(errors="replace"))
            return
        os.dup2(null, 1)
        os.dup2(null, 2)
        holder.run()
    finally:
        for group in holder.groups:
            signal_group(group, signal.SIGKILL)


if __name__ == "__main__":
    main()

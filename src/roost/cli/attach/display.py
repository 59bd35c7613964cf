"""Showing a hosted terminal's output: in this terminal, or as plain text in a pipe."""

import os
import re
import select
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from roost.cli.attach.modes import Modes
from roost.terminal.spec import MAX_COLS, MAX_ROWS

if TYPE_CHECKING:
    from roost.terminal.screen import Screen

Size = tuple[int, int]

_STDOUT = 1
_NAMES_A_ROW = re.compile(rb"\x1b\[(?:[\d;]*[Hfd]|\d[\d;]*r)")
_CUT_CHARACTER = re.compile(rb"(?:[\xc0-\xff]|[\xe0-\xff][\x80-\xbf]|[\xf0-\xff][\x80-\xbf]{2})\Z")
_REMEMBERED_BYTES = 256 * 1024
_NOT_TEXT = re.compile(
    rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^X][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])|[\x00-\x08\x0b-\x1f\x7f]"
)


def own_size(descriptor: int = _STDOUT) -> Size | None:
    """This terminal's size, or None in a pipe and in a terminal that was never given one."""
    try:
        cols, rows = os.get_terminal_size(descriptor)
    except OSError:
        return None
    return (min(cols, MAX_COLS), min(rows, MAX_ROWS)) if cols > 1 and rows else None


class TextDisplay:
    """Writes a program's output to a pipe, as plain text."""

    def show(self, output: bytes) -> None:
        _write(_NOT_TEXT.sub(b"", output))

    def redraw(self, snapshot: bytes, size: Size) -> None:
        if text := _screen(snapshot, size).contents().rstrip("\n"):
            _write(f"{text}\n".encode())

    def announce(self, report: bytes) -> None:
        pass

    def close(self, *, mid_screen: bool) -> None:
        pass


class TerminalDisplay:
    """Passes output on to this terminal, and leaves that as it was found.

    Writes a program's output to this terminal, and puts the terminal back afterwards.

    A launched program starts at the cursor, as it would without Roost, though on its own screen that is the
    top row. Only when it names a row is what lies above scrolled away, so that the two screens agree.
    """

    def __init__(self) -> None:
        self._modes = Modes()
        self._unaligned: bytearray | None = bytearray()  # all output so far, until the screens agree
        self._announcement = b""
        self._is_cut = self._in_string = False
        self._lock = threading.Lock()
        self._closed = False

    def show(self, output: bytes) -> None:
        with self._lock:
            if self._unaligned is not None:
                output = self._pass_until_aligned(output, self._unaligned)
            self._pass(output)
            self._announce()

    def redraw(self, snapshot: bytes, size: Size) -> None:
        own = own_size() or size
        if own != size:  # wrapped as the hosted screen will be once this terminal's size counts
            screen = _screen(snapshot, size)
            screen.resize(*own)
            snapshot = screen.snapshot()
        with self._lock:
            undoing = self._modes.undoing()
            self._restore()
            if self._unaligned is not None:
                self._align(bytes(self._unaligned) + undoing, own)
            self._pass(b"\x1b[H\x1b[J" + snapshot)

    def announce(self, report: bytes) -> None:
        """Write a sequence of Roost's own, but not amid a character or a sequence of the program's."""
        with self._lock:
            self._announcement = report
            self._announce()

    def close(self, *, mid_screen: bool) -> None:
        """Put the terminal back. With `mid_screen` the cursor may be amid what the program drew."""
        with self._lock, suppress(OSError):  # the terminal may be gone
            try:
                fresh_line = mid_screen and not self._modes.alternate
                self._restore()
                self._pass(self._announcement + (b"\r\n\x1b[J" if fresh_line else b""))
            finally:
                self._closed = True

    def _pass_until_aligned(self, output: bytes, so_far: bytearray) -> bytes:
        done = 0
        for found in _NAMES_A_ROW.finditer(output):
            self._pass(output[done : found.start()])
            done = found.start()
            if not self._modes.alternate:
                self._align(bytes(so_far) + output[:done], own_size())
                return output[done:]
        so_far += output
        self._pass(output[done:])
        if len(so_far) > _REMEMBERED_BYTES:
            if self._modes.alternate:  # what is drawn there moves nothing on the main screen
                del so_far[so_far.rfind(b"\x1b[?%dh" % self._modes.alternate) :]
                so_far += b"\x1b[?%dh" % self._modes.alternate
            else:
                self._align(bytes(so_far), own_size())
        return b""

    def _align(self, so_far: bytes, size: Size | None) -> None:
        """Scroll until both screens agree. Line feeds keep the user's lines, which clearing would lose."""
        self._unaligned = None
        if size and (below := size[1] - 1 - _screen(so_far, size).cursor[1]):
            self._pass(b"\n" * below + b"\x1b[%dA" % below)

    def _announce(self) -> None:
        if self._announcement and not (self._is_cut or self._in_string):
            report, self._announcement = self._announcement, b""
            self._pass(report)

    def _restore(self) -> None:
        self._pass(self._modes.undoing())
        self._modes = Modes()

    def _pass(self, output: bytes) -> None:
        if output and not self._closed:
            self._modes.follow(output)
            # The daemon sends a sequence whole, unless it is a very long string, such as for the clipboard.
            if (last := max(output.rfind(b"\x1b"), output.rfind(b"\x07"))) >= 0:
                self._in_string = output.startswith((b"\x1b]", b"\x1bP", b"\x1b_"), last)
            self._is_cut = _CUT_CHARACTER.search(output[-3:]) is not None
            _write(output)


def _screen(output: bytes, size: Size) -> "Screen":
    from roost.terminal.screen import Screen

    screen = Screen(*size)
    screen.feed(output)
    return screen


def _write(data: bytes) -> None:
    left = memoryview(data)
    while left:
        try:
            left = left[os.write(_STDOUT, left) :]
        except BlockingIOError:  # an earlier program left the terminal in this mode
            select.select([], [_STDOUT], [])

"""Plain output that the screen has yet to take. In a flood, most of it need never be taken.

Plain output is text, colours and the erasing of a line: what `cat`, a compiler or a test run prints. It asks
nothing, and leaves only a colour and lines behind. So once enough later lines are waiting to push a piece out
of the scrollback, all that counts of that piece is its last colour.
"""

import re
from collections import deque
from collections.abc import Iterator

LIMIT = 4 << 20
_PIECE_COST = 128

_OTHER_SEQUENCE = re.compile(rb"\x1b(?!\[[0-9;:]*+[mK])")
_OTHER_CONTROLS = b"\x05\x08\x0e\x0f"  # a query, a step that may lead up a line, and changes of character set
_RESETS = (b"\x1b[0m", b"\x1b[m")


def is_plain(data: bytes) -> bool:
    return not (_OTHER_SEQUENCE.search(data) or any(control in data for control in _OTHER_CONTROLS))


class Backlog:
    """A queue of pieces of plain output. Its methods give the bytes that the screen must take now."""

    def __init__(self) -> None:
        self.size = 0
        self._pieces: deque[tuple[bytes, int]] = deque()
        self._lines = 0

    def add(self, plain: bytes, kept_lines: int) -> Iterator[bytes]:
        """Queue a piece. After `kept_lines` new lines, not even the scrollback shows what came before."""
        # Until a carriage return, where a line starts still depends on the earlier ones.
        lines = plain.count(b"\n", start) if (start := plain.find(b"\r")) >= 0 else 0
        self._pieces.append((plain, lines))
        self.size += len(plain) + _PIECE_COST
        self._lines += lines
        while self._lines - self._pieces[0][1] >= kept_lines:
            yield _last_colour(self._pop())
        while self.size > LIMIT:
            yield self._pop()

    def take(self, size: int) -> bytes:
        """The oldest piece, up to the end of the line in which it reaches this size."""
        piece = self._pop()
        if 0 < (end := piece.find(b"\n", size) + 1) < len(piece):
            piece, rest = piece[:end], piece[end:]
            self._pieces.appendleft((rest, 0))
            self.size += len(rest) + _PIECE_COST
        return piece

    def _pop(self) -> bytes:
        piece, lines = self._pieces.popleft()
        self.size -= len(piece) + _PIECE_COST
        self._lines -= lines
        return piece


def _last_colour(plain: bytes) -> bytes:
    """The part of a piece that decides the colour of what follows."""
    if not (end := plain.rfind(b"\x1b") + 1):
        return b""
    for reset in _RESETS:
        if (start := plain.rfind(reset, 0, end + len(reset))) >= 0:
            return plain[start:]
    return plain

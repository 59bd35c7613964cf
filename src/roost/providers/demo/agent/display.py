"""The demo's terminal: finished lines scroll away above a footer that is drawn again on each change."""

import os
import re
import sys
import unicodedata
from collections import deque
from collections.abc import Callable

PLAIN, BOLD, DIM, RED, GREEN, YELLOW, CYAN = "0", "1", "2", "31", "32", "33", "36"
Row = tuple[str, str]
"""A style and a text."""

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_KEPT_LINES = 2000


def wrapped(text: str, columns: int) -> list[str]:
    """A text as rows that fit, broken at a space where there is one."""
    rows = []
    for line in _CONTROLS.sub("", text.expandtabs(4)).split("\n"):
        start, width, space = 0, 0, -1
        for at, character in enumerate(line):
            if width + _width(character) > columns:
                end = space + 1 if space > start + 2 else at
                rows.append(line[start:end])
                start, width = end, sum(map(_width, line[end:at]))
            width += _width(character)
            space = at if character == " " else space
        rows.append(line[start:])
    return rows


def _width(character: str) -> int:
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


class Display:
    """Draws the lines and the footer. The cursor rests at the end of the footer's last row."""

    def __init__(self, footer: Callable[[int], list[Row]]) -> None:
        self._footer = footer
        self._kept: deque[Row] = deque(maxlen=_KEPT_LINES)
        self._unfinished: Row = (PLAIN, "")
        self._rows_above_cursor = 0

    def print(self, style: str, text: str) -> None:
        self.end_line()
        self._kept.append((style, text))
        self.draw([(style, text)])

    def stream(self, style: str, text: str) -> None:
        *lines, rest = (self._unfinished[1] + text).split("\n")
        finished = [(style, line) for line in lines]
        self._kept += finished
        self._unfinished = (style, rest)
        self.draw(finished)

    def end_line(self) -> None:
        if self._unfinished[1]:
            self.stream(self._unfinished[0], "\n")

    def clear(self) -> None:
        self._kept.clear()
        self.redraw()

    def redraw(self) -> None:
        """Draw everything again from the top, because a resize has broken the rows somewhere else."""
        self._rows_above_cursor = 0
        sys.stdout.write("\x1b[H\x1b[2J\x1b[3J")
        self.draw(list(self._kept))

    def draw(self, finished: list[Row] | None = None) -> None:
        columns, height = os.get_terminal_size()
        columns = max(columns - 1, 2)

        def fitted(rows: list[Row]) -> list[str]:
            return [f"\x1b[{style}m{row}\x1b[m" for style, text in rows for row in wrapped(text, columns)]

        unfinished = [self._unfinished] if self._unfinished[1] else []
        live = fitted([*unfinished, *self._footer(columns)])[-height:]
        up = f"\x1b[{self._rows_above_cursor}A" if self._rows_above_cursor else ""
        self._rows_above_cursor = len(live) - 1
        rows = "\r\n".join([*fitted(finished or []), *live])
        sys.stdout.write(f"\x1b[?2026h\r{up}\x1b[J{rows}\x1b[?2026l")
        sys.stdout.flush()

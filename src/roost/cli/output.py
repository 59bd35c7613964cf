"""Printing for people and for scripts. Agents' text must never reach a terminal as escape sequences."""

import os
import re
import sys
import time
import unicodedata
from collections.abc import Sequence

_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNESCAPED_IN_JSON = re.compile(r"[\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROLS.sub("", text)


def agrees(question: str) -> bool:
    """Whether the user answers the question with yes."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def print_json(value: object) -> None:
    from roost.model import wire

    text = _UNESCAPED_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", wire.encode(value).decode())
    sys.stdout.buffer.write(f"{text}\n".encode())


def print_table(
    heading: Sequence[str], rows: Sequence[Sequence[str]], empty: str, *, right: Sequence[int] = ()
) -> None:
    """Print rows in columns, cut at a terminal's edge. The columns in `right` hold numbers."""
    if not rows:
        print(empty)
        return
    cells = [[" ".join(plain(cell).split()) for cell in row] for row in (heading, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    columns = sys.stdout.isatty() and os.get_terminal_size().columns
    for row in cells:
        padded = (
            cell.rjust(width) if column in right else cell + " " * (width - _width(cell))
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        line = "  ".join(padded)
        print(cut(line.rstrip(), columns) if columns else line.rstrip())


def cut(text: str, columns: int) -> str:
    if _width(text) <= columns:
        return text
    text = text[: columns - 1]
    while _width(text) >= columns:
        text = text[:-1]
    return f"{text}…"


def age(since: float) -> str:
    seconds = max(0, int(time.time() - since))
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{seconds // size}{unit}"
    return f"{seconds}s"


def size(count: int) -> str:
    for scale, unit in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count} B"


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)

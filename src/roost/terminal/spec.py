"""What a runtime should run."""

from dataclasses import dataclass, field
from typing import Any

from roost.model.errors import Invalid

MAX_COLS = 1000
MAX_ROWS = 500


def check_size(cols: int, rows: int) -> None:
    if not (type(cols) is type(rows) is int and 2 <= cols <= MAX_COLS and 1 <= rows <= MAX_ROWS):
        raise Invalid(f"A terminal has 2 to {MAX_COLS} columns and 1 to {MAX_ROWS} rows, not {cols}x{rows}.")


@dataclass
class Channel:
    """A line-oriented socket, `<folder>/<name>.sock`. The end of a client's input closes its connection.

    With `absent_reply`, a request that no daemon answers within half a second gets that object and the
    request's "id" from the holder, which then closes the connection. The line is still delivered.
    """

    name: str
    absent_reply: dict[str, Any] | None = None


@dataclass
class Companion:
    """A process that starts before the program and ends with it. The program waits for `ready_path`."""

    argv: list[str]
    ready_path: str | None = None


@dataclass
class Spec:
    """A program to run, with its terminal's size, its side channels and its companions.

    Without a PTY, stdin and stdout are connection 0 of the channel "stdio", and stderr is the output.
    """

    argv: list[str]
    cwd: str
    env: dict[str, str] = field(repr=False)
    cols: int = 120
    rows: int = 36
    channels: list[Channel] = field(default_factory=list)
    companions: list[Companion] = field(default_factory=list)
    pty: bool = True

"""What a runtime tells its listener, and how far it has got."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from roost.terminal.status import Status


@dataclass(frozen=True)
class Progress:
    """Bytes of output and side records told so far, and the OSC 7501 records by id ("" is the program)."""

    output: int = 0
    side: int = 0
    statuses: dict[str, Status] = field(default_factory=dict)


@dataclass(frozen=True)
class SideRecord:
    """Something that happened on a side channel. A line's `data` has no newline."""

    channel: str
    connection: int
    kind: Literal["open", "line", "close"]
    data: bytes = b""


class Listener(Protocol):
    """Hears what a runtime reports, in stream order. The runtime's `progress` already includes that."""

    def on_status(self, status: Status) -> None: ...

    def on_side(self, record: SideRecord) -> None: ...

    def on_screen(self) -> None:
        """Output was fed to the screen. This is on the path of every echo."""

    def on_caught_up(self) -> None:
        """The replay is over. If the program ended meanwhile, `on_exit` follows before anything else runs."""

    def on_exit(self, code: int | None) -> None:
        """The last call. A negative code is a signal; None means that the holder was lost."""

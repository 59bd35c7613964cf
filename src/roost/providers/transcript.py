"""Reading a transcript of JSON lines, a part at a time, while its agent may still be writing it."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from roost.model import limits, wire
from roost.model.item import Item
from roost.model.session import Usage

log = logging.getLogger(__name__)

# One step must not keep the event loop from live sessions.
_STEP_BYTES = 256 * 1024
_STEP_ITEMS = 100


class UnknownRecord(Exception):
    """A record of a kind that the reader has never heard of."""


_MISREADINGS = (
    UnknownRecord,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)


@dataclass
class Facts:
    """What a transcript says about its conversation."""

    native_id: str | None = None
    cwd: str | None = None
    title: str = ""
    branch: str | None = None
    model: str | None = None
    usage: Usage | None = None
    skipped: int = 0


@dataclass
class Reader(ABC):
    """A subclass keeps all its state in dataclass fields, so that reading can be saved and continued."""

    offset: int = 0
    facts: Facts = field(default_factory=Facts)

    @staticmethod
    @abstractmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Whether only this agent writes such a record."""

    @abstractmethod
    def read(self, record: dict[str, Any]) -> Iterable[Item]:
        """The new or changed items. A record for which this raises is skipped and counted."""

    def advance(self, path: Path) -> tuple[list[Item], bool]:
        """The items of the next part of the file, and whether more is waiting."""
        items: list[Item] = []
        with path.open("rb") as file:
            start = file.seek(self.offset)
            for record in records(file):
                self.offset = file.tell()
                items += self.read_or_skip(record)
                if self.offset - start > _STEP_BYTES or len(items) >= _STEP_ITEMS:
                    return items, True
        return items, False

    def read_or_skip(self, record: dict[str, Any] | None) -> list[Item]:
        if record is not None:
            try:
                return [checked(item) for item in self.read(record)]
            except _MISREADINGS:
                log.debug("Skipped a transcript record", exc_info=True)
        self.facts.skipped += 1
        return []


def checked(item: Item) -> Item:
    """Raises if the file gave a field the wrong type. A reader checks an item before it remembers it."""
    return wire.convert(wire.to_builtins(item), Item)


def records(file: BinaryIO) -> Iterator[dict[str, Any] | None]:
    """Each line's record, or None for a damaged one. Stops before a last line that is still being written."""
    while line := file.readline(limits.TRANSCRIPT_LINE_BYTES):
        if len(line) == limits.TRANSCRIPT_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(_STEP_BYTES)
            yield None
        elif line.removeprefix(b"\xef\xbb\xbf").strip():
            record = wire.foreign_object(line)
            if record is None and not line.endswith(b"\n"):
                return
            yield None if wire.nests_past(limits.TRANSCRIPT_NESTING, line, record) else record


def seconds(timestamp: str) -> float:
    """An ISO 8601 time as seconds since the epoch."""
    return datetime.fromisoformat(timestamp).timestamp()


def text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None

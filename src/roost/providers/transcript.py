"""Reading a transcript of JSON lines, a part at a time, while its agent may still be writing it."""

import logging
import mmap
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from datetime import datetime
from operator import add
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

from roost.model import limits, wire
from roost.model.item import Item, check
from roost.model.session import Context, Todo, Usage
from roost.model.transitions import TurnOutcome
from roost.model.usage import Response, Tokens

log = logging.getLogger(__name__)

# One step must not keep the event loop from live sessions.
_STEP_BYTES = 256 * 1024
_STEP_RECORDS = 150
_SEAL_BYTES = 256
_BUFFER_BYTES = 32 * 1024


class UnknownRecord(LookupError):
    """A record of a kind that the reader has never heard of."""


MISREADINGS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


@dataclass(slots=True)
class Facts:
    """What a transcript says about its conversation."""

    native_id: str | None = None
    cwd: str | None = None
    title: str = ""
    branch: str | None = None
    model: str | None = None
    context: Context | None = None
    todos: list[Todo] | None = None
    """None while the transcript has told nothing of them."""
    skipped: int = 0
    ending: TurnOutcome | None = None
    """How its last turn ended; None while one is open."""
    responses: list[Response] = field(default_factory=list, compare=False)
    """Those that were read since they were last taken."""

    def take_responses(self) -> list[Response]:
        taken, self.responses[:] = self.responses[:], []
        return taken


@dataclass
class Reader(ABC):
    """Turns an agent's records into items.

    A subclass keeps all its state in dataclass fields, so that reading can be saved and continued.
    """

    id_key: ClassVar[str] = "id"
    """Where a record has the id by which later ones name it as their parent."""
    given: ClassVar[tuple[str, ...]] = ()
    """The fields that say what its file is to another reader. They hold when the file is written anew."""

    offset: int = 0
    seal: int = 0
    """A checksum of the last bytes read, which tells a file that has grown from one written anew."""
    facts: Facts = field(default_factory=Facts)
    at: float = 0.0
    """The time of the last record that told one."""

    @staticmethod
    @abstractmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Whether only this agent writes such a record."""

    @abstractmethod
    def read(self, record: dict[str, Any]) -> Iterable[Item]:
        """The new or changed items. If this raises, the rest of the record is skipped and counted."""

    def restart(self) -> None:
        vars(self).update(vars(type(self)(**{name: getattr(self, name) for name in self.given})))

    def advance(self, path: Path) -> tuple[list[Item], bool]:
        """The items of the next part of the file, and whether more is waiting."""
        items: list[Item] = []
        with path.open("rb", _BUFFER_BYTES) as file:
            if self.offset > file.seek(0, os.SEEK_END) or self.seal not in (0, _seal(file, self.offset)):
                self.restart()
            self._file = file
            file.seek(self.offset)
            try:
                step, more = _step_of(file)
                for record, end in step:
                    self._record_start, self.offset = self.offset, end
                    items += self.read_or_skip(record)
            finally:
                del self._file
                self.seal = _seal(file, self.offset)
        return items, more

    def read_on(self, path: Path) -> tuple[list[Item], bool]:
        """`advance` for a file that may not exist yet, and usually has nothing new."""
        with suppress(OSError):
            if self.reads_other_files() or path.stat().st_size != self.offset:
                return self.advance(path)
        return [], False

    def reads_other_files(self) -> bool:
        """Whether there may be news although its file has not grown, as in a subagent's."""
        return False

    def read_or_skip(self, record: dict[str, Any] | None) -> list[Item]:
        items: list[Item] = []
        try:
            if record is None:
                raise UnknownRecord
            for item in self.read(record):
                check(item)
                items.append(item)
        except MISREADINGS:
            log.debug("Skipped a transcript record", exc_info=True)
            self.facts.skipped += 1
        return items

    def note_time(self, timestamp: object) -> float:
        """A record's time. Without one that can be read, it has that of the record before."""
        try:  # noqa: SIM105 - `suppress` would cost more than the reading
            self.at = seconds(timestamp)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            pass
        return self.at

    def count_tokens(
        self, response: str, model: str | None, tokens: Tokens, *, inherited: bool = False, speed: str = ""
    ) -> None:
        """Note the tokens of a `Response` at the time of this record. Noting one again does no harm."""
        if any(tokens.counts):
            self.facts.responses.append(Response(response, self.at, model, tokens, inherited, speed))

    def item_after(self, record_id: str | None) -> Item | None:
        """The first item written after that record, or in the whole file: what a later child of it `undoes`.

        For `read` to call during `advance`. It searches backwards, so it costs what the agent went back over.
        """
        file: BinaryIO | None = vars(self).get("_file")
        if file is None or self._record_start == 0:
            return None
        with mmap.mmap(file.fileno(), self._record_start, access=mmap.ACCESS_READ) as earlier:
            end = len(earlier) if record_id else -1
            while end >= 0:
                if (found := earlier.rfind(wire.encode(record_id), 0, end)) < 0:
                    return None
                earlier.seek(end := earlier.rfind(b"\n", 0, found) + 1)
                if (wire.foreign_object(earlier.readline()) or {}).get(self.id_key) == record_id:
                    break
            scout = type(self)()
            lines = map(wire.foreign_object, iter(earlier.readline, b""))
            return next((item for record in lines for item in scout.read_or_skip(record)), None)


def _seal(file: BinaryIO, offset: int) -> int:
    return zlib.crc32(os.pread(file.fileno(), min(offset, _SEAL_BYTES), max(offset - _SEAL_BYTES, 0)))


def counted_up(total: Usage | None, *tokens: int) -> Usage:
    """A total with this many more fresh, output and cached tokens."""
    return Usage(*map(add, astuple(total or Usage()), tokens))


def checked(item: Item) -> Item:
    """The item, unless the file gave a field the wrong type. A reader checks one before it remembers it."""
    check(item)
    return item


def records(file: BinaryIO) -> Iterator[dict[str, Any] | None]:
    """Each line's record, or None for a damaged one. Stops before a last line that is still being written."""
    return (record for record, _ in _records_with_ends(file))


def _step_of(file: BinaryIO) -> tuple[list[tuple[dict[str, Any] | None, int]], bool]:
    """The next records, and whether more may follow. Decoding them together is quicker than in turn."""
    step, stop = [], file.tell() + _STEP_BYTES
    for each in _records_with_ends(file):
        step.append(each)
        if each[1] > stop or len(step) == _STEP_RECORDS:
            return step, True
    return step, False


def _records_with_ends(file: BinaryIO) -> Iterator[tuple[dict[str, Any] | None, int]]:
    end = file.tell()  # asking for each line would be a system call for each
    while line := file.readline(limits.TRANSCRIPT_LINE_BYTES):
        end += len(line)
        if len(line) == limits.TRANSCRIPT_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(_STEP_BYTES)
            yield None, (end := file.tell())
        elif (record := wire.foreign_object(line)) is not None:
            yield None if wire.nests_past(limits.TRANSCRIPT_NESTING, line, record) else record, end
        elif not line.endswith(b"\n"):
            return
        elif line.removeprefix(b"\xef\xbb\xbf").strip():
            yield None, end


def first_record(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return next(records(file), None) or {}


def seconds(timestamp: str) -> float:
    """An ISO 8601 time as seconds since the epoch."""
    return datetime.fromisoformat(timestamp).timestamp()

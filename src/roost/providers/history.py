"""How an agent's own past conversations are found and read."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.item import Item
from roost.model.session import State
from roost.providers.transcript import Facts, Reader, records

_HEAD_RECORDS = 500
_PEEK_BYTES = 64 * 1024


@dataclass
class Found:
    """A conversation that `History.find` has listed."""

    location: str
    """A file's path, or whatever else `History.read` understands."""
    version: str
    """Changes whenever the conversation does."""
    modified_at: float


@dataclass
class Batch:
    """A part of a conversation, as `History.read` gives it."""

    items: list[Item]
    facts: Facts
    bookmark: dict[str, Any]
    """Given back to `read`, to go on after this batch."""
    done: int
    total: int


class History(ABC):
    """One agent's store of past conversations.

    Its methods block, so they are called in a thread. `env` is the user's environment.
    """

    has_subfolders = True
    """Whether the folders below its roots matter too."""

    @abstractmethod
    def roots(self, env: Mapping[str, str]) -> list[Path]:
        """The folders in which a change means that `find` or `running` may have news."""

    @abstractmethod
    def find(self, env: Mapping[str, str]) -> Iterable[Found]:
        """List the conversations without reading them."""

    @abstractmethod
    def recognises(self, path: Path) -> bool:
        """Whether a file is one of this agent's transcripts, judged from its start."""

    @abstractmethod
    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        """A conversation in small batches, at least one, with the item ids that a hosted session gives."""

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        """Where `read` finds the conversation with this id, once it exists."""
        return next((f.location for f in self.find(env) if Path(f.location).stem.endswith(native_id)), None)

    def running(self, env: Mapping[str, str]) -> dict[str, State]:
        """The state, by native id, of each conversation that a live process has open."""
        return {}

    def pids(self, env: Mapping[str, str]) -> dict[str, int]:
        """The process of each `running` conversation, where it is known.

        It tells Roost's own from the others.
        """
        return {}

    def why_not_end(self, native_id: str, env: Mapping[str, str]) -> str | None:
        """Why a take-over must not end the process in `pids`, although the conversation is idle."""
        return None

    def is_open(self, native_id: str, env: Mapping[str, str]) -> bool:
        """Whether a process has it open.

        Asked before a resume, of an agent that cannot say what is `running`.
        """
        return False

    def opened_by(self, native_id: str, env: Mapping[str, str], hosted_until: Mapping[str, float]) -> str:
        """`is_open`, answered with words that name the process outside Roost, or with none.

        `hosted_until` says, of each conversation in its folder that Roost has hosted, until when it did.
        """
        return "another process" if self.is_open(native_id, env) else ""


class LineHistory(History):
    """The history of an agent that appends one JSON record a line to one file a conversation."""

    reader: type[Reader]
    pattern: str
    """Matches the transcripts below the first root."""

    def paths(self, env: Mapping[str, str]) -> Iterable[Path]:
        return self.roots(env)[0].glob(self.pattern)

    def find(self, env: Mapping[str, str]) -> Iterator[Found]:
        for path in self.paths(env):
            with suppress(OSError):
                stat = path.stat()
                yield Found(str(path), f"{stat.st_size}:{stat.st_mtime_ns}", stat.st_mtime)

    def recognises(self, path: Path) -> bool:
        with path.open("rb") as file:
            head = islice(records(file), _HEAD_RECORDS)
            return any(record and self.reader.recognises(record) for record in head)

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        try:
            reader = wire.convert(bookmark or {}, self.reader)
        except wire.DecodeError:  # another version's; reading again adds nothing twice
            reader = self.reader()
        path = Path(location)
        while True:
            items, more = reader.advance(path)
            responses = reader.facts.take_responses()  # the batch has them, and the bookmark must not
            facts = wire.convert(wire.to_builtins(reader.facts), Facts)
            facts.responses = responses
            facts.skipped += not more and _is_cut_off(path, reader.offset)
            yield Batch(items, facts, wire.to_builtins(reader), reader.offset, path.stat().st_size)
            if not more:
                return


def _is_cut_off(path: Path, offset: int) -> bool:
    """Whether half a line is left. It counts as skipped until its other half comes."""
    with path.open("rb") as file:
        file.seek(offset)
        line = next((line for line in iter(lambda: file.readline(_PEEK_BYTES), b"") if line.strip()), b"\n")
    return not line.endswith(b"\n")

"""Which transcript a running Gemini CLI writes, which it tells nobody.

The first has the id that Roost chose. Others in the same folder may be any process's, so one is taken only
on evidence: this process logged the `/clear` that made it, or shows its newest prompt.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from roost.model import wire
from roost.model.item import Item
from roost.model.outbox import normalised
from roost.providers.driving.follower import Follower
from roost.providers.gemini import files
from roost.providers.gemini.records import GeminiReader
from roost.providers.reporter import Reporter
from roost.providers.transcript import first_record, records, seconds

_CLEAR_SECONDS = 30.0  # hooks may run between the command and the new file
_TAIL_BYTES = 256 * 1024
_SHOWN_CHARS = 200


@dataclass
class Whereabouts:
    """The conversation that a process has open, its file, and how far that is read."""

    root: str = ""
    launched_at: float = 0.0
    native_id: str | None = None
    path: str | None = None
    size_at_launch: int = 0
    entered_at: float = 0.0
    """When this became the conversation, if it was not at the launch."""
    copy_of: str = ""
    """The file that it was told to continue as a copy."""
    earlier_ids: list[str] = field(default_factory=list)
    reader: GeminiReader = field(default_factory=GeminiReader)


class Conversation(Follower):
    """A follower that also has to find its transcript."""

    _followed: ClassVar[set["Conversation"]] = set()
    """Those of all this daemon's sessions, so that no two take the same file."""

    def __init__(self, report: Reporter, place: Whereabouts, record: Callable[[Item], None]) -> None:
        super().__init__(report, place.reader, record)
        self.place, self._folder_version = place, 0
        self._followed.add(self)
        if place.native_id:
            report.identity(place.native_id, place.path)

    @property
    def is_loaded(self) -> bool:
        """Whether this process has written to it. Until then it drops what is typed."""
        return self.place.native_id is None or self.place.reader.offset > self.place.size_at_launch

    def read(self) -> bool:
        """Report the next part of the transcript, or of the one that a `/clear` has begun."""
        if self.place.path is None:
            return False
        with suppress(OSError, ValueError, LookupError, TypeError):
            self._follow_clear(Path(self.place.path).parent)
        return super().read()

    def close(self) -> None:
        self._followed.discard(self)

    def find_file(self) -> None:
        place = self.place
        if place.copy_of and place.native_id is None:
            with suppress(OSError):
                if copy := next((path for path in self._others() if _is_copy(path, place.copy_of)), None):
                    self._enter(time.time(), copy)
        if place.native_id is None or (place.path and os.path.exists(place.path)):
            return
        # When it restarts itself, as after trusting a folder, it deletes an empty one and begins another.
        path = files.transcript_of(Path(place.root), place.native_id)
        if path and (place.path is None or path.suffix == ".jsonl"):
            place.reader.restart()
            place.path = str(path)
            self._report.identity(place.native_id, place.path)

    def find_shown(self, screen: Callable[[], str], since: float) -> None:
        """Move to the one conversation whose newest prompt, made after `since`, is in the terminal."""
        with suppress(OSError):
            changed = [p for p in self._others() if p.stat().st_mtime >= max(since, self.place.launched_at)]
            prompts = {p: last.text for p in changed if (last := _last_prompt(p)) and last.at >= since}
            shown = normalised(screen()) if prompts else ""
            found = [path for path, text in prompts.items() if f">{normalised(text)[:_SHOWN_CHARS]}" in shown]
            if len(found) == 1:
                self._enter(time.time(), found[0])

    def _follow_clear(self, chats: Path) -> None:
        place, version = self.place, chats.stat().st_mtime_ns
        if version == self._folder_version:
            return
        since = place.entered_at or place.launched_at
        new = {path: first_record(path) for path in self._others() if path.stat().st_mtime > since}
        if all(new.values()):  # otherwise one is only just made
            self._folder_version = version
        starts = sorted((seconds(header["startTime"]), path) for path, header in new.items() if header)
        if not starts or starts[-1][0] <= since:
            return
        log, ours = (chats.parent / "logs.json").read_bytes(), (place.native_id, *place.earlier_ids)
        for entry in wire.decode(log, list[dict[str, Any]]):
            if entry.get("sessionId") in ours and entry.get("message") in ("/clear", "/new"):
                at = seconds(entry["timestamp"])
                if made := [each for each in starts if since < at <= each[0] < at + _CLEAR_SECONDS]:
                    self._enter(*made[0])
                    return

    def _others(self) -> Iterator[Path]:
        """The transcripts of this working folder that no session follows."""
        place = self.place
        taken = {(each.place.native_id or "")[:8] for each in self._followed}
        cwd = str(Path(self._report.session.cwd).resolve())
        ours = (project for project in Path(place.root).glob("*") if files.project_root(project) == cwd)
        for project in [Path(place.path).parent.parent] if place.path else ours:
            paths = files.transcripts(project.glob("chats/session-*.jsonl"))
            yield from (path for path in paths if files.short_id(path) not in taken)

    def _enter(self, at: float, path: Path) -> None:
        place, native_id = self.place, first_record(path).get("sessionId")
        if not isinstance(native_id, str):
            return
        while place.path and super().read():
            pass
        place.reader.restart()
        place.earlier_ids += [place.native_id] if place.native_id else []
        place.native_id, place.path = native_id, str(path)
        place.size_at_launch, place.entered_at, self._folder_version = 0, at, 0
        self._report.identity(native_id, place.path)


def _is_copy(path: Path, original: str) -> bool:
    with path.open("rb") as file:
        head = islice(records(file), 2)
        return any((record or {}).get("content") == f"Imported session from {original}" for record in head)


def _last_prompt(path: Path) -> Item | None:
    reader = GeminiReader()
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        items = [item for record in records(file) for item in reader.read_or_skip(record)]
    return next((item for item in reversed(items) if item.kind == "user"), None)

"""Which transcript a running Gemini CLI writes, which it tells nobody.

The first has the id that Roost chose. Others in the same folder may be any process's, so one is taken only
on evidence: this process logged the `/clear` that made it, or shows its newest prompt.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.item import Item
from roost.model.outbox import normalised
from roost.providers.driving.outgoing import read_on
from roost.providers.gemini import files
from roost.providers.gemini.records import GeminiReader
from roost.providers.reporter import Reporter
from roost.providers.transcript import records, seconds

_SEARCH_SECONDS = 0.25
_CLEAR_SECONDS = 30.0  # hooks may run between the command and the new file
_TAIL_BYTES = 256 * 1024
_SHOWN_CHARS = 200


@dataclass
class Place:
    root: str = ""
    launched_at: float = 0.0
    native_id: str | None = None
    path: str | None = None
    size_at_launch: int = 0
    entered_at: float = 0.0
    """When this became the conversation, if it was not at the launch."""
    earlier_ids: list[str] = field(default_factory=list)
    reader: GeminiReader = field(default_factory=GeminiReader)


class Conversation:
    def __init__(
        self, report: Reporter, place: Place, followed: set["Conversation"], on_item: Callable[[Item], None]
    ) -> None:
        self.place = place
        self._report = report
        self._followed = followed
        self._on_item = on_item
        self._searched_at = 0.0
        self._folder_version = 0
        followed.add(self)
        if place.native_id:
            report.identity(place.native_id, place.path)

    @property
    def is_open(self) -> bool:
        """Whether this process has written to it. Until then it is loading, and drops what is typed."""
        return self.place.native_id is None or self.place.reader.offset > self.place.size_at_launch

    def close(self) -> None:
        self._followed.discard(self)

    def read(self) -> bool:
        """Report what is new, and say whether more is waiting."""
        place, reader = self.place, self.place.reader
        offset = reader.offset
        items, more = read_on(reader, Path(place.path)) if place.path else ([], False)
        for item in items:
            self._on_item(item)
        if reader.offset != offset:
            facts = reader.facts
            self._report.describe(title=facts.title, usage=facts.usage, skipped_records=facts.skipped)
            self._report.describe(model=facts.model or self._report.session.model)
            self._report.changed()
        return more

    def keep_up(self, *, at_once: bool = False) -> None:
        """Find the file, and follow a `/clear`."""
        place = self.place
        if place.path:
            with suppress(OSError, ValueError, LookupError, TypeError):
                self._follow_clear(Path(place.path).parent)
        elif place.native_id and (at_once or self._may_search()):
            path = files.transcript_of(Path(place.root), place.native_id)
            place.path = str(path) if path else None
            self._report.identity(place.native_id, place.path)

    def find_shown(self, screen: Callable[[], str], since: float, *, at_once: bool = False) -> None:
        """Move to the one conversation whose newest prompt, made after `since`, is in the terminal."""
        if not (at_once or self._may_search()):
            return
        with suppress(OSError):
            changed = [p for p in self._others() if p.stat().st_mtime >= max(since, self.place.launched_at)]
            prompts = {
                path: prompt for path in changed if (prompt := _last_prompt(path)) and prompt.at >= since
            }
            shown = normalised(screen()) if prompts else ""
            found = [
                p for p, prompt in prompts.items() if f">{normalised(prompt.text)[:_SHOWN_CHARS]}" in shown
            ]
            if len(found) == 1:
                self._enter(found[0])

    def _may_search(self) -> bool:
        if due := time.monotonic() - self._searched_at > _SEARCH_SECONDS:
            self._searched_at = time.monotonic()
        return due

    def _follow_clear(self, chats: Path) -> None:
        place, version = self.place, chats.stat().st_mtime_ns
        if version == self._folder_version:
            return
        since = place.entered_at or place.launched_at
        new = {path: _header(path) for path in self._others() if path.stat().st_mtime > since}
        if all(new.values()):  # otherwise one is only just made
            self._folder_version = version
        starts = sorted((seconds(header["startTime"]), path) for path, header in new.items() if header)
        if not starts or starts[-1][0] <= since:
            return
        for entry in wire.decode((chats.parent / "logs.json").read_bytes(), list[dict[str, Any]]):
            ours = entry["sessionId"] in (place.native_id, *place.earlier_ids)
            if (
                ours
                and entry["message"] in ("/clear", "/new")
                and (at := seconds(entry["timestamp"])) > since
            ):
                for start, path in starts:
                    if at <= start < at + _CLEAR_SECONDS:
                        self._enter(path)
                        place.entered_at = start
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

    def _enter(self, path: Path) -> None:
        place, native_id = self.place, _header(path).get("sessionId")
        if not isinstance(native_id, str):
            return
        while self.read():
            pass
        place.earlier_ids += [place.native_id] if place.native_id else []
        place.native_id, place.path, place.reader = native_id, str(path), GeminiReader()
        place.size_at_launch, place.entered_at, self._folder_version = 0, time.time(), 0
        self._report.identity(native_id, place.path)


def _header(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return next(records(file), None) or {}


def _last_prompt(path: Path) -> Item | None:
    reader = GeminiReader()
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        items = [item for record in records(file) for item in reader.read_or_skip(record)]
    return next((item for item in reversed(items) if item.kind == "user"), None)

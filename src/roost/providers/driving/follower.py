"""Follows the transcript of a running agent, and reports what is new in it."""

from collections.abc import Callable
from pathlib import Path

from roost.model.item import Item
from roost.providers.reporter import Reporter
from roost.providers.transcript import Facts, Reader


class Follower:
    """Gives each new or changed item of a transcript to `record`. `reader` is part of a driver's memory."""

    def __init__(self, report: Reporter, reader: Reader, record: Callable[[Item], None]) -> None:
        self._report = report
        self._reader = reader
        self._record = record

    def follow(self, native_id: str | None, path: str | None) -> None:
        """Go on with this conversation, in this file if that is known. The old one is read to its end."""
        session = self._report.session
        if native_id != session.native_id or (path and session.transcript_path not in (None, path)):
            while self.read():
                pass
            self._reader.restart()
        if native_id != session.native_id or path not in (None, session.transcript_path):
            self._report.identity(native_id, path)

    def read(self) -> bool:
        """Report the next part of the file, which may not exist yet. Says whether more is waiting."""
        path, reader = self._report.session.transcript_path, self._reader
        offset = reader.offset
        items, more = reader.read_on(Path(path)) if path else ([], False)
        for item in items:
            self._record(item)
        if items or reader.facts.responses or reader.offset != offset:
            describe(self._report, reader.facts)
        return more


def describe(report: Reporter, facts: Facts) -> None:
    """Report what a transcript has told of its conversation so far."""
    report.describe(title=facts.title, skipped_records=facts.skipped)
    report.count(facts.take_responses())
    if facts.context:
        report.describe(context=facts.context)
    if facts.todos is not None:
        report.describe(todos=facts.todos)
    report.changed()

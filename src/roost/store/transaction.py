"""The changes since the last commit. SQLite keeps them in memory, where reads on its connection see them."""

import logging
import sqlite3
from collections.abc import Callable, Sequence

from roost.model import events, wire
from roost.model.errors import Unavailable
from roost.store.event_table import EventTable
from roost.store.tables import Tables

log = logging.getLogger(__name__)

Write = Callable[[], None]
"""A change to the tables that followers need not hear of."""
Change = events.LoggedEvent | events.LiveEvent | Write
News = list[tuple[events.Event, bytes]]
"""Events for followers, each also as JSON."""

_REDONE_CHANGES = 1000


class Transaction:
    """The open transaction. It remembers its changes, to make them again if a failed commit undoes them."""

    def __init__(self, db: sqlite3.Connection, tables: Tables, event_table: EventTable) -> None:
        db.execute("PRAGMA cache_spill = OFF")  # with the next, nothing needs the disk before the commit
        db.execute("PRAGMA temp_store = MEMORY")
        self._db = db
        self._tables = tables
        self._events = event_table
        self._committed_seq = event_table.written
        self._changes: list[Change] | None = []
        self._used_before = 0
        self.logged_bytes = 0

    def add(self, changes: Sequence[Change]) -> News:
        news: News = []
        for change in changes:
            try:
                news += self._write(change)
            except (sqlite3.OperationalError, Unavailable):
                raise
            except Exception as error:
                if type(error) is sqlite3.DatabaseError:
                    raise
                log.exception("Dropped a change that cannot be stored")  # or it would block all others
        return news

    def commit(self) -> None:
        if self._db.in_transaction:
            self._db.execute("COMMIT")
        self._committed_seq, self._changes, self.logged_bytes = self._events.written, [], 0

    def commit_alone(self, changes: Sequence[Change]) -> News:
        """Commit these, or else forget them. No other change may be waiting."""
        try:
            news = self.add(changes)
            self.commit()
        except BaseException:
            self.roll_back()
            raise
        return news

    def roll_back(self) -> None:
        self._db.rollback()
        self._events.written, self._changes, self.logged_bytes = self._committed_seq, [], 0

    def redo(self) -> bool:
        """After a failed commit, make the changes again. False if they were too many to remember."""
        changes = self._changes
        self.roll_back()
        self._used_before = self._used_bytes()
        self.add(changes or ())
        return changes is not None

    def limit_redo(self) -> None:
        """Stop remembering the changes if they are many: most of them are soon outdated by later ones."""
        if self._changes and len(self._changes) > _REDONE_CHANGES:
            self._changes = None

    def growth(self) -> int:
        """By how many bytes the database has grown since `redo`."""
        return max(0, self._used_bytes() - self._used_before)

    def _used_bytes(self) -> int:
        pages, free, size = (
            int(self._db.execute(f"PRAGMA {name}").fetchone()[0])
            for name in ("page_count", "freelist_count", "page_size")
        )
        return (pages - free) * size

    def _write(self, change: Change) -> News:
        if not (callable(change) or isinstance(change, events.Logged)):
            return [(change, wire.encode(change))]
        if not self._db.in_transaction:
            self._db.execute("BEGIN")
        if self._changes is not None:
            self._changes.append(change)
        if callable(change):
            change()
            return []
        event, frame = self._events.add(self._tables.apply(change))
        self.logged_bytes += len(frame)
        return [(event, frame)]

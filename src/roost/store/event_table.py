"""The table of the newest logged events, from which a follower catches up."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace

from roost.model import events, wire
from roost.store.tables import Tables

KEPT_EVENTS = 20_000
_TRIM_EVERY = 1000
_NOTE_REVISIONS = """INSERT OR REPLACE INTO records
    SELECT 'revision', session, CAST(max(seq) AS BLOB)
    FROM events CROSS JOIN sessions ON sessions.id = session
    WHERE seq <= ? AND machine = ? GROUP BY session"""


class EventTable:
    def __init__(self, db: sqlite3.Connection, tables: Tables) -> None:
        self._db = db
        self._tables = tables
        row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'events'").fetchone()
        self.written: int = row[0] if row else 0
        self.published = self.written
        """The last event that followers were told of. No later one is given out."""

    def add(self, event: events.LoggedEvent) -> tuple[events.LoggedEvent, bytes]:
        """Gives the event with its number, and as JSON."""
        event = replace(event, seq=self.written + 1)
        frame, session = wire.encode(event), events.session_of(event)
        if isinstance(event, events.SessionRemoved):
            self._db.execute("DELETE FROM events WHERE session = ?", (session,))  # its text must really go
        row = (event.seq, session, frame, self._tables.conversation_of(event))
        self._db.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)
        self.written = event.seq
        if event.seq % _TRIM_EVERY == 0:
            self._db.execute(_NOTE_REVISIONS, (event.seq - KEPT_EVENTS, self._tables.identity.machine))
            self._db.execute("DELETE FROM events WHERE seq <= ?", (event.seq - KEPT_EVENTS,))
        return event, frame

    def keeps(self, seq: int) -> bool:
        """Whether all the events after `seq` are still here."""
        return self.written - KEPT_EVENTS <= seq <= self.published

    def since(self, seq: int, most_bytes: int) -> list[bytes] | None:
        """The events after `seq`; None if some are no longer kept, or a snapshot would be smaller."""
        if not self.keeps(seq):
            return None
        frames: list[bytes] = []
        query = "SELECT body FROM events WHERE seq > ? AND seq <= ? ORDER BY seq"
        for (frame,) in self._db.execute(query, (seq, self.published)):
            most_bytes -= len(frame)
            if most_bytes < 0:
                return None
            frames.append(frame)
        return frames

    def of_own_sessions(self, seq: int) -> Iterator[tuple[int, bytes]]:
        """The events after `seq` about this machine's sessions, or about the removal of any."""
        query = """SELECT seq, events.body FROM events LEFT JOIN sessions ON sessions.id = session
            WHERE seq > ?1 AND seq <= ?2 AND session IS NOT NULL AND coalesce(machine, ?3) = ?3
            ORDER BY seq"""
        yield from self._db.execute(query, (seq, self.published, self._tables.identity.machine))

    def revisions(self) -> dict[str, int]:
        """This machine's sessions, most recently active first, each with the last event about it."""
        trimmed = self._tables.records.all("revision", int)
        kept = dict(self._db.execute("SELECT session, max(seq) FROM events GROUP BY session"))
        query = "SELECT id FROM sessions WHERE machine = ? ORDER BY archived, active_at DESC"
        own = self._db.execute(query, (self._tables.identity.machine,))
        return {session: kept.get(session) or trimmed.get(session, 0) for (session,) in own}

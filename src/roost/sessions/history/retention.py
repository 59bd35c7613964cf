"""Deletes what is past the retention setting, and clears away what deleted sessions leave."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from math import inf

from roost.model import events
from roost.model.errors import Unavailable
from roost.sessions.conversations import Conversations
from roost.sessions.history.reading import PAUSE_SECONDS
from roost.store.log import Log
from roost.system.files import has_room

_DAY = 86400
_RETRY_SECONDS = 1.0
_QUICK_BYTES = 16 * 2**20  # nothing else is served while the file is rewritten
_LONGEST_SLEEP = 3600.0  # a timer stands still while the machine sleeps


def cutoff(log: Log) -> float:
    """What was last active before this time is not kept."""
    days = log.tables.workspace().settings.retention_days
    return time.time() - days * _DAY if days else -inf


class Retention:
    """Deletes this machine's expired sessions in small steps. Each machine applies its own setting."""

    def __init__(self, conversations: Conversations) -> None:
        self._roster, self._log = conversations.roster, conversations.roster.log
        self._being_read = conversations.being_read
        self._news = asyncio.Event()
        self._has_deleted = False
        self._log.listeners.append(self._follow)

    async def run(self) -> None:
        while True:
            self._news.clear()
            with suppress(Unavailable):
                while self._step():
                    await asyncio.sleep(PAUSE_SECONDS)
                self._has_deleted = self._has_deleted and not self._log.tables.erase.journal()
            longest = None if cutoff(self._log) == -inf else _LONGEST_SLEEP
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS if self._has_deleted else longest):
                    await self._news.wait()

    def _step(self) -> bool:
        """Delete a little. Says whether there was something to delete."""
        self._log.commit()
        tables = self._log.tables
        if tables.items.discarded():
            self._log.commit(tables.items.sweep)
            return True
        unfinished = self._being_read  # their newest items are yet to come
        old = tables.sessions.expired(self._roster.machine, cutoff(self._log), len(unfinished) + 1)
        expired = [session for session in old if session.id not in unfinished]
        for session in expired:
            self._roster.get(session.id).remove()
        if expired or not tables.erase.is_rewrite_due():
            return bool(expired)
        self._log.commit(tables.erase.forget_removed)
        self._has_deleted = True
        self._rewrite_file()
        return True

    def _rewrite_file(self) -> None:
        """Rewrite the database, since SQLite zeroes a deleted row but not old copies of it.

        A large file waits for the next start.
        """
        tables, path = self._log.tables, self._log.path
        self._log.commit()
        is_quick = path.stat().st_size <= _QUICK_BYTES and has_room(path.parent, 2 * _QUICK_BYTES)
        if not (is_quick and tables.erase.free_pages()):
            self._log.commit(partial(tables.records.put, "owed", "vacuum", True))

    def _follow(self, event: events.Event, frame: bytes) -> None:
        self._has_deleted |= isinstance(event, events.SessionRemoved)
        archived = isinstance(event, events.SessionChanged) and event.session.archived
        if archived or isinstance(event, events.SessionRemoved | events.WorkspaceChanged):
            self._news.set()

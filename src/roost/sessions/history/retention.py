"""Deletes what is past the retention setting, and clears away the items of deleted sessions."""

import asyncio
import time
from contextlib import suppress
from math import inf

from roost.model import events
from roost.model.errors import Unavailable
from roost.sessions.history.reading import PAUSE_SECONDS
from roost.sessions.roster import Roster
from roost.store.log import Log

_DAY = 86400
_LONGEST_SLEEP = 3600.0  # a timer stands still while the machine sleeps


def cutoff(log: Log) -> float:
    """What was last active before this time is not kept."""
    days = log.tables.workspace().settings.retention_days
    return time.time() - days * _DAY if days else -inf


class Retention:
    """Each machine applies its own setting to its own sessions."""

    def __init__(self, roster: Roster) -> None:
        self._roster, self._log = roster, roster.log
        self._news = asyncio.Event()
        roster.log.listeners.append(self._follow)

    async def run(self) -> None:
        while True:
            self._news.clear()
            with suppress(Unavailable):
                while self._step():
                    await asyncio.sleep(PAUSE_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(None if cutoff(self._log) == -inf else _LONGEST_SLEEP):
                    await self._news.wait()

    def _step(self) -> bool:
        """Whether there was something to do."""
        self._log.commit()
        tables = self._log.tables
        if tables.items.discarded():
            self._log.commit(tables.items.sweep)
            return True
        unfinished = self._roster.being_read  # their newest items are yet to come
        old = tables.sessions.expired(self._roster.machine, cutoff(self._log), len(unfinished) + 1)
        expired = [session for session in old if session.id not in unfinished]
        for session in expired:
            self._roster.get(session.id).remove()
        return bool(expired)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        archived = isinstance(event, events.SessionChanged) and event.session.archived
        if archived or isinstance(event, events.SessionRemoved | events.WorkspaceChanged):
            self._news.set()

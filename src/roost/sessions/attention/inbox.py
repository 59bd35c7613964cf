"""Keeps the inbox current as the log and the clock move."""

import asyncio
import time

from roost.model import attention, events
from roost.model.attention import Attention
from roost.model.session import Session
from roost.store.log import Log

_PROMPT_SESSIONS = 40
_SECONDS_A_SESSION = 0.002


class Inbox:
    """The entries of every session that needs a person, published whenever they change."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._settings = log.tables.workspace().settings
        self._by_session: dict[str, list[Attention]] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._delay: asyncio.TimerHandle | None = None
        log.listeners.append(self._follow)
        self._review_all()

    def current(self) -> list[Attention]:
        return attention.inbox([entry for entries in self._by_session.values() for entry in entries])

    def _follow(self, event: events.Event, frame: bytes) -> None:
        match event:
            case events.SessionChanged():
                self._review(event.session.id, event.session)
            case events.SessionRemoved():
                self._review(event.session, None)
            case events.MarksChanged():
                self._review_stored(event.marks.session)
            case events.WorkspaceChanged() if event.workspace.settings != self._settings:
                self._settings = event.workspace.settings
                self._review_all()

    def _review_all(self) -> None:
        for session in self._log.tables.sessions.active():
            self._review(session.id, session)

    def _review_stored(self, session_id: str) -> None:
        self._review(session_id, self._log.tables.sessions.get(session_id))

    def _review(self, session_id: str, session: Session | None) -> None:
        if timer := self._timers.pop(session_id, None):
            timer.cancel()
        entries: list[Attention] = []
        if session:
            now = time.time()
            entries = attention.attention(session, self._log.tables.marks(session_id), self._settings, now)
            if (due := attention.long_running_from(session, self._settings)) and due > now:
                loop = asyncio.get_running_loop()
                self._timers[session_id] = loop.call_later(due - now + 0.01, self._review_stored, session_id)
        if entries != self._by_session.pop(session_id, []):
            self._publish_soon()
        if entries:
            self._by_session[session_id] = entries

    def _publish_soon(self) -> None:
        """Plan to send the inbox. It goes whole, so a long one goes less often, to keep the cost level."""
        if len(self._by_session) < _PROMPT_SESSIONS:
            self._log.before_commit(self._publish)
        elif self._delay is None:
            seconds = len(self._by_session) * _SECONDS_A_SESSION
            self._delay = asyncio.get_running_loop().call_later(seconds, self._publish)

    def _publish(self) -> None:
        if self._delay:
            self._delay.cancel()
            self._delay = None
        self._log.append(events.InboxChanged(self.current()))

"""Keeps how far the user has seen each session's news, and gathers the digest from that."""

import time
from dataclasses import replace
from functools import partial

from roost.model import digest, events
from roost.model.digest import Look, Seen, SessionNews
from roost.model.item import closing_words
from roost.model.session import Session
from roost.store.log import Log

_SEEN = "digest_seen"
_UNSEEN = "digest_unseen"  # marks the sessions in history that have news, so that no other is read
_LINKED = "digest_linked"  # when a machine was first heard of
_LAST_ITEMS = 50


class Digest:
    """Gathers the news of all sessions, and stores how far the user has seen it."""

    def __init__(self, log: Log) -> None:
        self._log, self._tables, self._records = log, log.tables, log.tables.records
        log.listeners.append(self._follow)

    def current(self) -> list[SessionNews]:
        ended = filter(None, map(self._tables.sessions.get, self._records.all(_UNSEEN, bool)))
        sessions = {session.id: session for session in (*ended, *self._tables.sessions.active())}
        news = digest.digest((session, self._seen(session.id) or Seen()) for session in sessions.values())
        return [replace(each, last_words=self._last_words(each)) for each in news]

    def note(self, look: Look) -> None:
        for session in filter(None, map(self._tables.sessions.get, look.seen)):
            before = self._seen(session.id) or Seen()
            seen = digest.after_look(session, before, look.seen[session.id])
            if seen != before:
                self._log.append(partial(self._records.put, _SEEN, session.id, seen))
                self._log.before_commit(self._announce)
            if not digest.has_news(session, seen):
                self._log.append(partial(self._records.remove, _UNSEEN, session.id))

    def _announce(self) -> None:
        self._log.append(events.DigestSeen())

    def _seen(self, session_id: str) -> Seen | None:
        return self._records.get(_SEEN, session_id, Seen)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        match event:
            case events.SessionChanged() if event.session.tally.at:
                self._review(event.session)
            case events.MachineChanged() if not self._records.get(_LINKED, event.machine.id, float):
                self._log.append(partial(self._records.put, _LINKED, event.machine.id, time.time()))
            case events.MachineRemoved():
                self._log.append(partial(self._records.remove, _LINKED, event.machine))

    def _review(self, session: Session) -> None:
        if self._tables.sessions.machine_of(session.id) is None:
            return  # removed in the same commit
        tally, stored = session.tally, self._seen(session.id)
        seen = stored or Seen()
        if stored is None and tally.at < (self._records.get(_LINKED, session.machine, float) or 0):
            seen = Seen(tally.completed, tally.failed)  # the past of a new machine is no news
        elif seen.completed > tally.completed or seen.failed > tally.failed:
            seen = Seen()  # its machine has lost its database, and counts afresh
        if seen != stored:
            self._log.append(partial(self._records.put, _SEEN, session.id, seen))
        if session.archived and digest.has_news(session, seen):
            self._log.append(partial(self._records.put, _UNSEEN, session.id, True))

    def _last_words(self, news: SessionNews) -> str:
        """What the agent last said, apart from a turn that has not run to its end."""
        if not news.completed:
            return ""
        session, table = news.session, self._tables.items
        if session.completed_at and not session.sending:
            return session.last_line
        unfinished = None if session.completed_at else next(table.prompts(session.id), None)
        items = reversed(
            table.before(session.id, unfinished.position if unfinished else None, _LAST_ITEMS).items
        )
        said = (item for item in items if item.kind == "assistant" and not (item.parent or item.undone))
        return next((closing_words(item.text) for item in said), "")

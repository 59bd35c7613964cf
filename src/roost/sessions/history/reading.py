"""Copying one transcript into the store, in steps that leave the event loop to live sessions.

A conversation that is new, or has much that is new, is written without an event for each item. Followers
get two when it is done: the session, and `TranscriptChanged`, which tells them to fetch its items.
"""

import asyncio
import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain
from math import inf
from operator import attrgetter
from typing import Any

from roost.model import events, transitions, wire
from roost.model.item import Item, ToolStatus, is_open_call, one_line, updated
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.base import Provider
from roost.providers.history import History
from roost.providers.transcript import Facts
from roost.sessions.chat import Chat, renew_last_line
from roost.sessions.conversations import Conversations, may_wrap_another
from roost.sessions.history.parts import Part
from roost.sessions.history.source import Source, in_thread
from roost.sessions.hosting.homes import home_in
from roost.sessions.usage.counting import book_responses, renew_usage
from roost.sessions.usage.projects import project_of
from roost.store.log import Change
from roost.store.rows import Row, item_in

PAUSE_SECONDS = 0.002
"""The rest between steps. A request takes several turns of the loop, and yielding once would give it one."""

_NO_TRANSCRIPT = "The agent does not have this conversation's transcript, so it cannot be continued"
_NO_FOLDER = "Its transcript does not say in which folder it ran, so it can only be continued in the agent"
_ITEM_EVENTS = 200
_SHORT_STEP_BYTES = 32 * 1024
"""A step's size while someone types or makes requests. Long steps take far less time in all."""
_LONG_STEP_BYTES = 1024 * 1024
_OPENING_ITEMS = 100


def set_resumable(session: Session, info: ProviderInfo, has_transcript: bool) -> None:
    """Offer to resume and fork an ended session, or say why that cannot be done."""
    reason = _NO_TRANSCRIPT if not has_transcript else None if session.cwd else _NO_FOLDER
    session.capabilities = [c for c in info.capabilities if not reason or c not in ("resume", "fork")]
    session.limitation = reason


@dataclass
class Copied:
    """How far a transcript has been copied into a conversation."""

    bookmark: dict[str, Any] | None = None
    unannounced: bool = False
    """Items were written that followers have not heard of."""
    is_outdated: bool = False
    """An older reader copied it. It is read again only for what that one could not mark, and what is new."""
    uncounted: bool = False
    """Responses were stored that the session's total of tokens leaves out."""


@dataclass(frozen=True)
class Agent:
    """A provider that has a history, and the user's environment, which says where that is."""

    provider: Provider
    history: History
    env: Mapping[str, str]
    project_of: Callable[[str], str] = field(default_factory=lambda: cache(project_of))
    """Remembers each folder's project, for as long as this pass over its transcripts lasts."""


class Reading:
    """One pass over a transcript in its agent's folder. Subclasses say what else to wait for and report."""

    def __init__(
        self, conversations: Conversations, agent: Agent, location: str, native_id: str | None
    ) -> None:
        self.conversations, self.roster = conversations, conversations.roster
        self.agent, self.info = agent, agent.provider.info
        self.location, self.native_id = location, native_id
        self._log, self._tables = self.roster.log, self.roster.log.tables
        self._copied = Copied()
        self._session_id: str | None = None
        self._is_stored = self._changed = False
        self._events_left = 0
        self._floor = -inf
        """The chat up to this time is settled: nothing is added to it."""
        self._has_news = False
        self._undoes: str | None = None
        """Where an item that was left out went back to. The next one goes back there in its place."""

    def must_wait(self, facts: Facts) -> bool:
        """Whether the conversation is, or may be, one whose driver reads it."""
        return self.conversations.driven(self.native_id) is not None

    def deleted_at(self) -> float | None:
        return self.conversations.deleted_at(self.info.name, self.native_id)

    def is_worth_listing(self, items: Iterable[Item]) -> bool:
        """Whether these items are a conversation. An agent leaves a file for a mere `/clear` or `/model`."""
        said = (item for item in items if item.kind in ("user", "assistant", "tool"))
        return any(item.kind != "user" or not item.text.startswith(("/", "!")) for item in said)

    def locate(self, session: Session) -> None:
        session.transcript_path = self.location
        session.home_variables = session.home_variables or home_in(self.agent.provider, self.agent.env)
        if session.state == "ended" and (
            session.limitation in (_NO_TRANSCRIPT, _NO_FOLDER) or not session.cwd
        ):
            set_resumable(session, self.info, True)

    def on_step(self, part: Part) -> None:
        """Called each time that some of a part has been committed."""

    def session(self) -> Session | None:
        """The session with this conversation: the agent's own, or else another provider's, as over ACP."""
        sessions, machine, native_id = self._tables.sessions, self.roster.machine, self.native_id or ""
        stored = sessions.by_native_id(machine, self.info.name, native_id) or next(
            filter(may_wrap_another, sessions.with_native_id(machine, native_id)), None
        )
        live = self.roster.live.get(stored.id) if stored else None
        return live.session if live else stored

    async def run(self, source: Source | None = None, *, from_start: bool = False) -> bool:
        """Copy what is new. Says whether it read to the end; if not, it had to wait."""
        if session := self.session():
            self._open(session)
        try:
            async with nullcontext(source) if source else Source() as source:
                finished = await self._read(source, None if from_start else self._copied.bookmark)
            status = await self._status_of_open_calls() if finished else None
        finally:
            if self._session_id:
                self.conversations.being_read.remove(self._session_id)
            self._announce()
        if status and (session := self.session()) and session.state == "ended":
            Chat(self._log, session.id).mark_open_calls(status)
        return finished

    async def _read(self, source: Source, bookmark: dict[str, Any] | None, *, revived: bool = False) -> bool:
        waiting: list[Part] = []  # read, and not yet stored
        async with aclosing(source.parts(self.agent.history, self.location, bookmark)) as parts:
            async for part in parts:
                self.native_id = self.native_id or part.facts.native_id
                waiting.append(part)
                is_long = sum(len(each.rows) for each in waiting) > _OPENING_ITEMS
                if not (self.native_id or is_long):
                    continue
                self.native_id = self.native_id or self._made_up_id()
                if self.must_wait(part.facts):
                    return False
                if self._session_id is None and self.session() is None:
                    if not revived and (deleted_at := self.deleted_at()):
                        if any(row.at > deleted_at for row in _rows(waiting)):  # the user has gone on with it
                            return await self._read(source, None, revived=True)
                        waiting, is_long = [], False
                    if not (is_long or self.is_worth_listing(_items(_rows(waiting)))):
                        continue
                if not await self._copy(waiting):
                    return False
                waiting = []
        if self.native_id is None and self.is_worth_listing(_items(_rows(waiting))):
            self.native_id = self._made_up_id()
            return await self._read(source, None)
        return True

    async def _copy(self, parts: list[Part]) -> bool:
        for part in parts:
            part.facts, place = parts[-1].facts, 0
            while True:
                session = self.session()
                if self.must_wait(part.facts) or self._session_id not in (None, session and session.id):
                    return False  # resumed or deleted meanwhile
                if self._session_id is None and session:
                    self._open(session)
                place = self._commit(session or self._new_session(parts), part, place)
                self.on_step(part)
                await asyncio.sleep(PAUSE_SECONDS)
                if not place:
                    break
        return True

    def _step_size(self, session: Session) -> int:
        is_felt = self._log.is_someone_typing() or self._log.is_in_demand()
        return _SHORT_STEP_BYTES if is_felt or not self._is_in_bulk(session) else _LONG_STEP_BYTES

    def _is_in_bulk(self, session: Session) -> bool:
        """Whether a new row can be stored unopened: it needs no event, and nothing is settled."""
        return self._events_left <= 0 and self._floor == -inf and session.id not in self.roster.live

    def _open(self, session: Session) -> None:
        self._session_id, self._is_stored = session.id, True
        self.conversations.being_read.append(session.id)
        self._copied = self._tables.conversations.record(self._record_kind, session.id, Copied) or Copied()
        self._events_left = 0 if self._copied.unannounced else _ITEM_EVENTS  # it goes on as it was cut short
        is_settled = self._copied.is_outdated or not session.external  # a driver chose what it shows
        if is_settled and (last := self._tables.items.last(session.id)):
            self._floor = last.at

    def _new_session(self, parts: list[Part]) -> Session:
        session = self.roster.blank(self.info, "")
        session.created_at = session.active_at = next((r.at for r in _rows(parts) if r.at > 0), time.time())
        session.native_id, session.external, session.archived = self.native_id, True, True
        session.state, session.end_reason = "ended", "exited"
        self._session_id = session.id
        self.conversations.being_read.append(session.id)
        return session

    def _commit(self, session: Session, part: Part, place: int) -> int:
        """Store one step of a part. Gives the place of the next, or 0."""
        rows, responses, place = part.step(place, self._step_size(session))
        before = wire.encode(session) if self._is_stored else None
        news, added = self._take(session, rows, [] if place else part.rows)
        goes_back = any(item.undoes for item in news) or any(row.undoes for row in added)
        if news or added or session.external:
            _describe(session, part.facts)
        self.locate(session)
        self._has_news |= bool(news or added)
        self._events_left -= len(news) + len(added)
        copied = Copied(
            self._copied.bookmark if place else part.bookmark,
            self._copied.unannounced or self._events_left < 0 or goes_back,
            self._copied.is_outdated and bool(place or part.done < part.total),
            self._copied.uncounted or bool(responses),
        )
        changes = [self._storing(session.id, item) for item in news]
        is_changed = wire.encode(session) != before
        if is_changed or news:
            changes.insert(0, partial(self._tables.sessions.put, session))
        if added:
            changes.append(partial(self._tables.items.add, session.id, added))
        if responses:
            project = self.agent.project_of(session.cwd)
            changes.append(partial(book_responses, self._tables, session, self.info.name, project, responses))
        if copied != self._copied:
            changes.append(self._saving(session.id, copied))
        if changes:
            self._log.commit(*changes)
        self._copied, self._is_stored = copied, True
        self._changed |= is_changed
        if goes_back:
            renew_last_line(session, self._tables.items)
            self._log.append(partial(self._tables.sessions.put, session))
        return place

    def _take(self, session: Session, rows: list[Row], ended: list[Row]) -> tuple[list[Item], list[Row]]:
        """The items to store, and the rows to add unopened. The session and its chat take note of them.

        `ended` has all the rows of the part, if this is its last step.
        """
        added: list[Row] = []
        if self._is_in_bulk(session):
            known = self._tables.items.known(session.id, [row.id for row in rows]) if rows else set()
            added = [row for row in rows if row.id not in known]
            news = self._news(session.id, _items(row for row in rows if row.id in known))
            prompts = (row for row in rows if row.role == "prompt" and not session.title)
            noted: Iterable[Item] = chain(_items(prompts), _last_items(ended))
            session.active_at = max(session.active_at, _newest_time(ended))
        else:
            noted = news = self._news(session.id, _items(rows))
        live = self.roster.live.get(session.id)
        for item in noted:
            if item.parent is None and item.at >= self._floor and not item.undone:
                transitions.note_item(session, item)
            if live:
                live.chat.note_call(item)
        return news, added

    def _storing(self, session_id: str, item: Item) -> Change:
        def put_unannounced() -> None:
            self._tables.items.put(session_id, item)

        return events.ItemChanged(session_id, item) if self._events_left >= 0 else put_unannounced

    def _saving(self, session_id: str, copied: Copied) -> Change:
        return partial(self._tables.conversations.put_record, self._record_kind, session_id, copied)

    def _news(self, session_id: str, items: Iterable[Item]) -> list[Item]:
        """The items that are new, or have changed."""
        news: list[Item] = []
        for item in items:
            stored = self._tables.items.get(session_id, item.id)
            if stored is None and item.at < self._floor:
                self._undoes = item.undoes or self._undoes
                continue
            if self._undoes and self._follows(session_id, stored, self._undoes):
                item, self._undoes = item.but(undoes=item.undoes or self._undoes), None
            if stored and not self._may_change(stored, item):
                item = stored.but(undoes=item.undoes)
            if (item := updated(stored, item)) != stored:
                news.append(item)
        return news

    def _may_change(self, stored: Item, item: Item) -> bool:
        """Whether a record may change a stored item. A call that was cut off may have ended after all."""
        statuses = (stored.tool and stored.tool.status, item.tool and item.tool.status)
        has_ended = statuses in (("interrupted", "completed"), ("interrupted", "failed"))
        return stored.at > self._floor or is_open_call(stored) or has_ended

    def _follows(self, session_id: str, stored: Item | None, other_id: str) -> bool:
        other = self._tables.items.get(session_id, other_id)
        return not (stored and other) or stored.position > other.position

    async def _status_of_open_calls(self) -> ToolStatus | None:
        """The status for the calls without a result, if the conversation has ended and has any."""
        session, items = self.session(), self._tables.items
        if not (self._has_news and session and session.state == "ended" and items.open_calls(session.id)):
            return None
        hosted_until = self._tables.sessions.hosted_until(session.machine, session.cwd)
        is_open = await in_thread(self.agent.history.opened_by, self.native_id, self.agent.env, hosted_until)
        return "unknown" if is_open else "interrupted"

    def _announce(self) -> None:
        session = self.session()
        if session is None or session.id != self._session_id:
            return
        if self._copied.uncounted:
            before = session.usage
            renew_usage(self._tables, session)
            self._changed |= session.usage != before
        if live := self.roster.live.get(session.id):
            live.changed()
        if self._copied.unannounced or self._changed:
            self._log.append(events.SessionChanged(wire.decode(wire.encode(session), Session)))
        if self._copied.unannounced:
            self._log.append(events.TranscriptChanged(session.id))
        if (settled := replace(self._copied, unannounced=False, uncounted=False)) != self._copied:
            self._log.append(self._saving(session.id, settled))

    @property
    def _record_kind(self) -> str:
        return f"copied:{self.location}"

    def _made_up_id(self) -> str:
        return f"file-{hashlib.sha256(self.location.encode()).hexdigest()[:16]}"


def _describe(session: Session, facts: Facts) -> None:
    session.title = one_line(facts.title, transitions.TITLE_CHARS) or session.title
    session.name = session.name if session.named else session.title
    session.cwd = session.cwd or facts.cwd or ""
    session.model = facts.model or session.model
    session.skipped_records = facts.skipped
    if session.state == "ended" and session.archived:
        session.branch = facts.branch or session.branch
        if session.external:  # of one that Roost hosted, it says until when
            session.state_since = session.active_at


def _rows(parts: list[Part]) -> Iterator[Row]:
    return (row for part in parts for row in part.rows)


def _items(rows: Iterable[Row]) -> Iterator[Item]:
    return (item_in(row.body) for row in rows)


def _newest_time(rows: list[Row]) -> float:
    """When the main agent was last active. That need not be in the last row: a clock can be set back."""
    newest_first = _items(sorted(rows, key=attrgetter("at"), reverse=True))
    return next((item.at for item in newest_first if item.parent is None), 0.0)


def _last_items(rows: list[Row]) -> Iterator[Item]:
    """The few at the end of these rows that give a session its last line."""
    last: list[Item] = []
    for item in _items(reversed(rows)):
        if item.parent is None and not item.undone:
            last.append(item)
            if transitions.gives_last_line(item) or item.undoes:  # what comes before may be undone
                break
    return reversed(last)

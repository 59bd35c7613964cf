"""Copying one transcript into the store, in steps that leave the event loop to live sessions.

A conversation that is new, or has much that is new, is written without an event for each item. Followers
get two when it is done: the session, and `TranscriptChanged`, which tells them to fetch its items.
"""

import asyncio
import hashlib
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any, TypeVar

from roost.model import events, transitions
from roost.model.item import Item, ToolStatus, is_open_call, one_line, updated, within_limits
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.model.usage import Response
from roost.providers.base import Provider
from roost.providers.history import Batch, History
from roost.providers.transcript import Facts
from roost.sessions.chat import Chat, renew_last_line
from roost.sessions.conversations import Conversations
from roost.sessions.hosting.homes import home_in
from roost.sessions.usage.counting import count_responses
from roost.store.index import searchable
from roost.store.items import STEP_CHARS
from roost.store.log import Change

T = TypeVar("T")

PAUSE_SECONDS = 0.002
"""Between steps. A request takes several turns of the loop, and yielding just once would give it one."""

_NO_TRANSCRIPT = "The agent does not have this conversation's transcript, so it cannot be continued"
_NO_FOLDER = "Its transcript does not say in which folder it ran, so it can only be continued in the agent"
_ITEM_EVENTS = 200
_OPENING_ITEMS = 100
_ROW_CHARS = 500  # storing an item, however short, takes as long as indexing this much
_thread = ThreadPoolExecutor(1, "history")  # one, so that a reader may keep a database open between batches


async def in_thread(call: Callable[..., T], *args: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(_thread, call, *args)


def set_resumable(session: Session, info: ProviderInfo, has_transcript: bool) -> None:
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


@dataclass(frozen=True)
class Agent:
    """A provider that has a history, and the user's environment, which says where that is."""

    provider: Provider
    history: History
    env: Mapping[str, str]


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
        self._changed = False
        self._events_left = 0
        self._floor = -inf
        """The chat up to this time is settled: nothing is added to it."""
        self._has_news = False
        self._undoes: str | None = None
        """Where an item that was left out went back to. The next one goes back there in its place."""
        self._responses: list[Response] = []
        """Read, and not yet stored."""

    def must_wait(self, facts: Facts) -> bool:
        """Whether the conversation is, or may be, one whose driver reads it."""
        return self.conversations.driven(self.native_id) is not None

    def deleted_at(self) -> float | None:
        return self.conversations.deleted_at(self.info.name, self.native_id)

    def is_worth_listing(self, items: list[Item]) -> bool:
        """An agent leaves a file behind for a mere `/clear` or `/model`."""
        said = (item for item in items if item.kind in ("user", "assistant", "tool"))
        return any(item.kind != "user" or not item.text.startswith(("/", "!")) for item in said)

    def locate(self, session: Session) -> None:
        session.transcript_path = self.location
        session.home_variables = session.home_variables or home_in(self.agent.provider, self.agent.env)
        if session.state == "ended" and (
            session.limitation in (_NO_TRANSCRIPT, _NO_FOLDER) or not session.cwd
        ):
            set_resumable(session, self.info, True)

    def on_step(self, batch: Batch) -> None:
        """Some of the batch has been committed."""

    def session(self) -> Session | None:
        stored = self._tables.sessions.by_native_id(self.roster.machine, self.info.name, self.native_id or "")
        live = self.roster.live.get(stored.id) if stored else None
        return live.session if live else stored

    async def run(self, *, from_start: bool = False) -> bool:
        """Copy what is new. Says whether it read to the end; if not, it had to wait."""
        if session := self.session():
            self._open(session)
        try:
            finished = await self._read(None if from_start else self._copied.bookmark)
            status = await self._status_of_open_calls() if finished else None
        finally:
            if self._session_id:
                self.conversations.being_read.remove(self._session_id)
            self._announce()
        if status and (session := self.session()) and session.state == "ended":
            Chat(self._log, session.id).mark_open_calls(status)
        return finished

    async def _read(self, bookmark: dict[str, Any] | None, *, revived: bool = False) -> bool:
        batches, items = self.agent.history.read(self.location, bookmark), list[Item]()
        last = None
        while batch := await in_thread(next, batches, None):
            last, self.native_id = batch, self.native_id or batch.facts.native_id
            items += batch.items
            self._responses += batch.facts.take_responses()
            if not (self.native_id or len(items) > _OPENING_ITEMS):
                continue
            self.native_id = self.native_id or self._made_up_id()
            if self.must_wait(batch.facts):
                return False
            if self._session_id is None and self.session() is None:
                if not revived and (deleted_at := self.deleted_at()):
                    if any(item.at > deleted_at for item in items):  # the user has gone on with it
                        return await self._read(None, revived=True)
                    items, self._responses = [], []
                if not (len(items) > _OPENING_ITEMS or self.is_worth_listing(items)):
                    continue
            if not await self._copy(items, batch):
                return False
            items = []
        if last and self.native_id is None and self.is_worth_listing(items):
            self.native_id = self._made_up_id()
            return await self._read(None)
        return True

    async def _copy(self, items: list[Item], batch: Batch) -> bool:
        steps = list(_steps(items))
        for step in steps:
            session = self.session()
            if self.must_wait(batch.facts) or self._session_id not in (None, session and session.id):
                return False  # resumed or deleted meanwhile
            if self._session_id is None and session:
                self._open(session)
            self._commit(session or self._new_session(step), step, batch, ends_batch=step is steps[-1])
            self.on_step(batch)
            await asyncio.sleep(PAUSE_SECONDS)
        return True

    def _open(self, session: Session) -> None:
        self._session_id, self._events_left = session.id, _ITEM_EVENTS
        self.conversations.being_read.append(session.id)
        self._copied = self._tables.conversations.record(self._record_kind, session.id, Copied) or Copied()
        is_settled = self._copied.is_outdated or not session.external  # a driver chose what it shows
        if is_settled and (last := self._tables.items.last(session.id)):
            self._floor = last.at

    def _new_session(self, items: list[Item]) -> Session:
        session = self.roster.blank(self.info, "")
        session.created_at = session.active_at = next((i.at for i in items if i.at > 0), time.time())
        session.native_id, session.external, session.archived = self.native_id, True, True
        session.state, session.end_reason = "ended", "exited"
        self._session_id = session.id
        self.conversations.being_read.append(session.id)
        return session

    def _commit(self, session: Session, items: list[Item], batch: Batch, *, ends_batch: bool) -> None:
        before, news = deepcopy(session), self._news(session.id, items)
        live = self.roster.live.get(session.id)
        for item in news:
            if item.parent is None and item.at >= self._floor and not item.undone:
                transitions.note_item(session, item)
            if live:
                live.chat.note_call(item)
        if news or session.external:
            _describe(session, batch.facts)
        self.locate(session)
        responses, self._responses = self._responses, []
        self._has_news |= bool(news)
        self._events_left -= len(news)
        copied = Copied(
            batch.bookmark if ends_batch else self._copied.bookmark,
            self._copied.unannounced or self._events_left < 0 or any(item.undoes for item in news),
            self._copied.is_outdated and not (ends_batch and batch.done >= batch.total),
        )
        if news or responses or session != before or copied != self._copied:
            self._log.commit(
                partial(count_responses, self._tables, session, self.info.name, responses),
                partial(self._tables.sessions.put, session),
                *(self._storing(session.id, item) for item in news),
                self._saving(session.id, copied),
            )
        self._copied = copied
        self._changed |= session != before
        if any(item.undoes for item in news):
            renew_last_line(session, self._tables.items)
            self._log.append(partial(self._tables.sessions.put, session))

    def _storing(self, session_id: str, item: Item) -> Change:
        def put_unannounced() -> None:
            self._tables.items.put(session_id, item)

        return events.ItemChanged(session_id, item) if self._events_left >= 0 else put_unannounced

    def _saving(self, session_id: str, copied: Copied) -> Change:
        return partial(self._tables.conversations.put_record, self._record_kind, session_id, copied)

    def _news(self, session_id: str, items: list[Item]) -> list[Item]:
        """The items that are new, or have changed."""
        news: dict[str, Item] = {}
        for item in map(within_limits, items):
            stored = news.get(item.id) or self._tables.items.get(session_id, item.id)
            if stored is None and item.at < self._floor:
                self._undoes = item.undoes or self._undoes
                continue
            if self._undoes and self._follows(session_id, stored, self._undoes):
                item, self._undoes = replace(item, undoes=item.undoes or self._undoes), None
            if stored and not self._may_change(stored, item):
                item = replace(stored, undoes=item.undoes)
            if (item := updated(stored, item)) != stored:
                news[item.id] = item
        return list(news.values())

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
        if live := self.roster.live.get(session.id):
            live.changed()
        if self._copied.unannounced or self._changed:
            self._log.append(events.SessionChanged(deepcopy(session)))
        if self._copied.unannounced:
            announced = replace(self._copied, unannounced=False)
            self._log.append(events.TranscriptChanged(session.id), self._saving(session.id, announced))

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


def _steps(items: list[Item]) -> Iterator[list[Item]]:
    """At least one, which may be empty."""
    step: list[Item] = []
    size = 0
    for item in items:
        if size >= STEP_CHARS:
            yield step
            step, size = [], 0
        step.append(item)
        size += len(searchable(item)) + _ROW_CHARS
    yield step

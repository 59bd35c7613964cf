"""Follows every local session's turns, and has its checkout's snapshots taken around them."""

import asyncio
import logging
import math
import os
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

from roost.model import events
from roost.model.errors import RoostError
from roost.model.item import one_line
from roost.model.session import Session
from roost.model.timeline import MOST_TURNS, Moment, Timeline
from roost.sessions.live import LiveSession
from roost.sessions.review import album
from roost.sessions.review.album import Album
from roost.sessions.review.snapshots import root_of
from roost.sessions.roster import Roster
from roost.system.tasks import spawn, within

log = logging.getLogger(__name__)

_KIND = "timeline"
_CATCHING_UP_SECONDS = 3.0  # for holders to tell what happened while the daemon was down
_SWEEP_SECONDS = 3600.0
_threads = ThreadPoolExecutor(4)  # the other threads are needed to start agents


class Turns:
    """Keeps the timeline of each local session, and takes a snapshot before and after each turn."""

    def __init__(self, roster: Roster, folder: Path, on_rest: Callable[[], object]) -> None:
        self._roster, self._log, self._folder, self._on_rest = roster, roster.log, folder, on_rest
        self._seen: dict[str, tuple[object, ...]] = {}
        self._taking: dict[str, asyncio.Task[None]] = {}
        self._due: set[str] = set()
        self._started_at, self._caught_up_at = time.time(), math.inf
        self._is_current: set[str] = set()
        """The sessions that were sent a message since, and so have nothing left to catch up on."""
        self._trusted: dict[str, list[str]] = {}
        """What each running session trusts, which a new conversation in it inherits."""
        self._must_sweep = asyncio.Event()
        self._log.listeners.append(self._follow)

    async def keep_tidy(self) -> None:
        """Keep erasing the snapshots that are old or unused. It starts once the runtimes are restored."""
        self._caught_up_at = min(self._caught_up_at, time.time() + _CATCHING_UP_SECONDS)
        while True:
            self._must_sweep.clear()
            albums = [path.name for path in self._folder.glob("*")]
            in_use = {timeline.folder for timeline in self._log.tables.records.all(_KIND, Timeline).values()}
            await asyncio.to_thread(album.sweep, self._folder, albums, in_use)
            with suppress(TimeoutError):
                await within(self._must_sweep.wait(), _SWEEP_SECONDS)

    def close(self) -> None:
        self._log.listeners.remove(self._follow)
        for task in self._taking.values():
            task.cancel()

    def timeline(self, session_id: str) -> Timeline:
        stored = self._log.tables.conversations.record(_KIND, session_id, Timeline)
        return stored or Timeline(secrets.token_hex(8), time.time(), trusted=self._trusted.get(session_id))

    async def settled(self, session_id: str) -> Timeline:
        """The timeline, once the snapshots that are due have been taken."""
        self._log.flush()
        if task := self._taking.get(session_id):
            await asyncio.wait([task])
        return self.timeline(session_id)

    def album(self, timeline: Timeline) -> Album:
        return Album(self._folder / timeline.folder)

    def _follow(self, event: events.Event, frame: bytes) -> None:
        match event:
            case events.SessionRemoved():
                self._seen.pop(event.session, None)
                self._trusted.pop(event.session, None)
                self._is_current.discard(event.session)
                self._must_sweep.set()
                self._on_rest()
            case events.SessionChanged(session=session) if self._is_followed(session.id):
                self._note_state(session)
            case events.ItemChanged(item=item) if item.kind == "user" and self._is_followed(event.session):
                if item.parent is None and not item.undone:
                    self._note_prompt(event)

    def _is_followed(self, session_id: str) -> bool:
        live = self._roster.live.get(session_id)
        return bool(live and not live.is_removed and (session_id in self._seen or not live.session.archived))

    def _note_state(self, session: Session) -> None:
        is_busy, is_starting = session.turn_started_at is not None, session.state == "starting"
        is_sending = session.sending and not is_busy
        times = session.turn_started_at, session.completed_at
        seen = (*times, is_sending, is_starting, session.native_id, session.archived)
        if self._seen.get(session.id) == seen:
            return
        self._seen[session.id] = seen
        timeline = self.timeline(session.id)
        before = deepcopy(timeline.spans[-1:])
        if is_starting:
            timeline.trusted = None
        elif timeline.trusted is not None:
            self._trusted[session.id] = timeline.trusted
        if session.turn_started_at is not None:
            timeline.working(session.turn_started_at)
        else:
            timeline.resting(time.time(), session.completed_at)
        if timeline.spans[-1:] != before:
            self._doubt_if_late(
                session, timeline, is_new=[s.number for s in before] != [timeline.spans[-1].number]
            )
        if is_sending:
            self._is_current.add(session.id)
        if session.archived:
            del self._seen[session.id]
            self._is_current.discard(session.id)
        self._save_and_look(session.id, timeline)

    def _note_prompt(self, event: events.ItemChanged) -> None:
        session, item = self._roster.live[event.session].session, event.item
        timeline = self.timeline(session.id)
        before = deepcopy(timeline.spans[-1:])
        is_command = item.text.startswith(tuple(session.command_prefixes))
        timeline.prompted(item.id, event.replaces, one_line(item.text, 80), item.at, is_command=is_command)
        if timeline.spans[-1:] == before:
            return
        self._doubt_if_late(session, timeline, is_new=True)
        self._seen[session.id] = ()  # the turn may be over already, and never be seen running
        self._save_and_look(session.id, timeline)

    def _doubt_if_late(self, session: Session, timeline: Timeline, *, is_new: bool) -> None:
        """Mark a turn as missed if it is heard of just after a start: it may date from the downtime."""
        is_late = time.time() < self._caught_up_at and session.id not in self._is_current
        if is_late and timeline.since < self._started_at:
            span = timeline.spans[-1]
            span.missed = True
            for earlier in timeline.spans[-2:-1]:
                earlier.missed |= not earlier.completed_at
            seen = [moment.since for moment in timeline.moments if moment.since < self._started_at]
            if is_new and seen and span.began > self._started_at:
                span.began = seen[-1]

    def _save_and_look(self, session_id: str, timeline: Timeline) -> None:
        self._save(session_id, timeline)
        self._due.add(session_id)
        if session_id not in self._taking:
            self._taking[session_id] = spawn(self._take_due(self._roster.live[session_id]))

    def _save(self, session_id: str, timeline: Timeline) -> None:
        self._log.append(partial(self._log.tables.conversations.put_record, _KIND, session_id, timeline))

    async def _take_due(self, live: LiveSession) -> None:
        session = live.session
        try:
            while session.id in self._due:
                self._due.remove(session.id)
                try:
                    await self._take(live)
                except (RoostError, OSError) as error:
                    log.info("No snapshot was taken for session %s: %s", session.id, error)
        finally:
            del self._taking[session.id]
        if session.turn_started_at is None and not session.sending:
            self._on_rest()

    async def _take(self, live: LiveSession) -> None:
        session, run = live.session, partial(asyncio.get_running_loop().run_in_executor, _threads)
        root = await run(root_of, session.cwd)
        if live.is_removed:
            return
        earlier = self.timeline(session.id)
        if root is None:
            if earlier.trusted is None:  # a repository that appears later may be the agent's own making
                self._save(session.id, replace(earlier, trusted=[]))
            return
        pages, previous = self.album(earlier), earlier.moments[-1] if earlier.moments else None
        if (trusted := earlier.trusted) is None:
            trusted = await run(pages.store(root, ()).own_programs)
        store = pages.store(root, trusted)
        moment: Moment = await run(pages.add, store, previous)
        is_new = not previous or previous.name != moment.name
        is_full = is_new and await run(pages.size) > album.MOST_BYTES
        timeline = self.timeline(session.id)
        if timeline.folder != earlier.folder:  # the session has another conversation now, or is gone
            self._must_sweep.set()
            return
        timeline.trusted = self._trusted[session.id] = trusted
        timeline.root, timeline.repository = os.fsencode(root), os.fsencode(store.repository)
        others = [each for each in timeline.moments if each.name != moment.name]
        timeline.moments = moments = [*others, moment]
        timeline.forget(max(1, len(timeline.spans) // 2) if is_full else MOST_TURNS)
        self._save(session.id, timeline)
        if session.turn_started_at is None and not session.sending and timeline.spans:
            touch(live)
        if timeline.moments != moments:
            await run(pages.keep_only, store, timeline.moments)


def touch(live: LiveSession) -> None:
    """Tell every dashboard to fetch the session's turns, comments and viewed marks again."""
    live.session.review_revision += 1
    live.changed()

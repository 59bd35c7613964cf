"""Finds the transcripts that are new or have changed in the agents' folders, and reads them."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from roost.model import events
from roost.model.errors import Unavailable
from roost.model.provider import ProviderInfo
from roost.providers.base import Provider
from roost.providers.history import Found
from roost.providers.transcript import Facts
from roost.sessions.conversations import Conversations
from roost.sessions.history.parts import Part
from roost.sessions.history.progress import Job
from roost.sessions.history.reading import Agent, Reading, set_resumable
from roost.sessions.history.retention import cutoff
from roost.sessions.history.source import Source, Unread, in_thread
from roost.sessions.history.watch_only import WatchOnly

log = logging.getLogger(__name__)

_MANY = 10
_SHORTEST_REST = 0.5
_LONGEST_REST = 10.0
_REST_FACTOR = 50  # while agents write, listing their folders takes about a fiftieth of a daemon
_RETRY_SECONDS = 30.0


@dataclass(slots=True)
class Seen:
    version: str | None
    """None if it was not read to its end."""
    native_id: str | None


class Scanner:
    """Lists each agent's transcripts whenever it is nudged, and reads those that have changed."""

    def __init__(
        self,
        conversations: Conversations,
        watch_only: WatchOnly,
        environment: Callable[[], Awaitable[Mapping[str, str]]],
    ) -> None:
        roster = self._roster = conversations.roster
        self._conversations, self._watch_only, self._environment = conversations, watch_only, environment
        self._log, self._records = roster.log, roster.log.tables.records
        self._seen: dict[str, dict[str, Seen]] = {}
        self._open: dict[str, str | None] = {}
        """What each active session had open when last heard of."""
        self._news = asyncio.Event()
        self.is_caught_up = asyncio.Event()
        """Set while no transcript is known to be waiting."""
        roster.log.listeners.append(self._follow)

    def nudge(self) -> None:
        self._news.set()

    async def run(self) -> None:
        while True:
            self._news.clear()
            env, began = await self._environment(), time.process_time()
            changed = [
                each for p in list(self._roster.providers.values()) for each in await self._changed(p, env)
            ]
            rest = min(_LONGEST_REST, max(_SHORTEST_REST, (time.process_time() - began) * _REST_FACTOR))
            try:
                async with Source(partial(_next_new, changed)) as source:
                    await self._read_all(source, changed)
            except Unavailable:  # a full disk
                rest = _RETRY_SECONDS
                self.nudge()
            del changed
            self.is_caught_up.set()
            await asyncio.sleep(rest)
            await self._news.wait()

    def _follow(self, event: events.Event, frame: bytes) -> None:
        """Look again when a session ends or moves on: what was left to its driver is then the scanner's."""
        if isinstance(event, events.WorkspaceChanged):
            self.nudge()
        elif isinstance(event, events.SessionChanged) and event.session.machine == self._roster.machine:
            session = event.session
            had = self._open.pop(session.id, "")
            if session.state != "ended":
                self._open[session.id] = session.native_id
            if had not in ("", self._open.get(session.id, "")):
                self.nudge()

    async def _changed(self, provider: Provider, env: Mapping[str, str]) -> list["_Scanning"]:
        history, name = provider.history, provider.info.name
        if history is None:
            return []
        try:
            listed = await in_thread(lambda: {found.location: found for found in history.find(env)})
        except Exception:  # one provider's fault must not hide the others' conversations
            log.exception("Cannot list the conversations of %s", name)
            return []
        if name not in self._seen:
            self._seen[name] = self._records.all(_kind(name), Seen)
        seen, oldest = self._seen[name], cutoff(self._log)
        if not listed and len(seen) > 1:  # all gone at once: the folder is more likely out of reach
            return []
        # One past retention is forgotten, so that it is found again if retention is made longer.
        for location in [at for at in seen if at not in listed or listed[at].modified_at < oldest]:
            self._log.append(partial(self._records.remove, _kind(name), location))
            if (native_id := seen.pop(location).native_id) and location not in listed:
                self._note_loss(provider.info, native_id, location)
        agent = Agent(provider, history, env)
        return [
            _Scanning(
                self._conversations,
                self._watch_only,
                agent,
                found,
                known.native_id if known else None,
            )
            for location, found in listed.items()
            if found.modified_at >= oldest
            and not ((known := seen.get(location)) and known.version == found.version)
        ]

    async def _read_all(self, source: Source, changed: list["_Scanning"]) -> None:
        if not changed:
            return
        self.is_caught_up.clear()
        await self._watch_only.look()
        changed.sort(key=lambda reading: reading.found.modified_at)
        total = len(changed)
        with Job(self._log, "history", long=total >= _MANY) as job:
            while changed:  # newest first
                done, reading = total - len(changed), changed.pop()
                reading.report = partial(
                    job.report, f"Reading past conversations: {done} of {total}", done, total
                )
                if not (reading.native_id and reading.must_wait(Facts())):
                    reading.report()
                    await self._read(source, reading)

    async def _read(self, source: Source, reading: "_Scanning") -> None:
        try:
            finished = await reading.run(source)
        except Unavailable:
            raise
        except Exception as error:
            log.warning("Cannot read %s: %r", reading.location, error)
            finished = True  # until it changes
        seen = Seen(reading.found.version if finished else None, reading.native_id)
        if self._seen[reading.info.name].get(reading.location) != seen:
            self._seen[reading.info.name][reading.location] = seen
            self._log.append(partial(self._records.put, _kind(reading.info.name), reading.location, seen))

    def _note_loss(self, info: ProviderInfo, native_id: str, location: str) -> None:
        """Mark a session as not resumable once its agent has deleted the transcript. Roost's copy stays."""
        session = self._log.tables.sessions.by_native_id(self._roster.machine, info.name, native_id)
        if session and session.state == "ended" and session.transcript_path == location:
            live = self._roster.live.get(session.id)
            set_resumable(live.session if live else session, info, False)
            if live:
                live.changed()
            else:
                self._log.append(events.SessionChanged(session))


class _Scanning(Reading):
    report: Callable[[], None]

    def __init__(
        self,
        conversations: Conversations,
        watch_only: WatchOnly,
        agent: Agent,
        found: Found,
        native_id: str | None,
    ) -> None:
        super().__init__(conversations, agent, found.location, native_id)
        self.found, self._watch_only = found, watch_only

    def must_wait(self, facts: Facts) -> bool:
        name = self.info.name
        return (name, self.native_id) in self._watch_only.running or self._watch_only.may_be_hosted(
            name, self.native_id, facts.cwd, self.found.modified_at
        )

    def on_step(self, part: Part) -> None:
        self.report()


def _next_new(changed: list[_Scanning]) -> Iterator[Unread]:
    """The transcripts that are read next, up to the first that may have a bookmark."""
    new = takewhile(lambda reading: reading.native_id is None, reversed(changed))
    return ((reading.agent.history, reading.location, None) for reading in new)


def _kind(provider: str) -> str:
    return f"seen:{provider}"

"""Sessions that a provider finds instead of starting: an IDE's chats, another program's panes."""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from roost.model import transitions, wire
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.base import D, Driver, Provider
from roost.providers.reporter import Reporter
from roost.sessions.live import LiveSession
from roost.sessions.roster import Roster
from roost.system.files import private_folder

_MEMORY = "driver"


class SessionDirectory:
    def __init__(
        self,
        roster: Roster,
        folder: Path,
        providers: Mapping[str, Provider],
        environment: Callable[[], Awaitable[Mapping[str, str]]],
    ) -> None:
        self.providers = providers
        self._environment = environment
        self._roster = roster
        self._folder = folder
        self._attached: dict[Driver, LiveSession] = {}

    @property
    def folder(self) -> Path:
        return private_folder(self._folder)

    async def environment(self) -> Mapping[str, str]:
        return await self._environment()

    def is_hosted(self, provider: str, native_id: str) -> bool:
        return any(
            (s.provider, s.native_id) == (provider, native_id) and not s.external and s.state != "ended"
            for s in (live.session for live in self._roster.live.values())
        )

    def attach(
        self, info: ProviderInfo, native_id: str, cwd: str, driver: Callable[[Reporter, dict[str, Any]], D]
    ) -> D:
        roster = self._roster
        live = roster.by_native_id(info.name, native_id) or self._from_agent(info, native_id)
        live = live or roster.adopt(roster.blank(info, cwd))
        live.release_driver()
        session = live.session
        kept = (session.paused, session.failure) if session.state != "ended" else (None, None)
        transitions.begin(session, time.time())
        session.paused, session.failure = kept  # coming back is not the user's word to go on
        session.external, session.native_id, live.declared = True, native_id, list(info.capabilities)
        live.limit(None)
        made = driver(live, roster.log.tables.records.get(_MEMORY, session.id, dict[str, Any]) or {})
        live.driver = live.courier.driver = made
        live.on_settled = partial(self._save, live, made)
        self._attached[made] = live
        return made

    def detach(self, driver: Driver, *, reason: str | None) -> None:
        live = self._attached.pop(driver, None)
        if live is None or live.driver is not driver:
            return
        if reason:
            live.disconnect(reason)
        else:
            self._end(live)

    def end(self, provider: str, native_id: str) -> None:
        live = self._roster.by_native_id(provider, native_id)
        if live and live.session.external and live.session.state == "disconnected":
            self._end(live)

    def _from_agent(self, info: ProviderInfo, native_id: str) -> LiveSession | None:
        own = self.providers.get(info.name)
        live = self._roster.by_native_id(own.agent, native_id) if own and own.agent else None
        if live is None or self._roster.driven(native_id):
            return None
        live.session.provider, live.session.kind, live.claims = info.name, info.kind, {}
        return live

    def _end(self, live: LiveSession) -> None:
        if not (live.session.last_line or live.outbox.messages):
            live.remove()
            return
        if agent := self._roster.agent_of(live.session):
            live.session.provider, live.session.kind = agent.info.name, agent.info.kind
        if known := self.providers.get(live.session.provider):  # all that its provider can do, such as resume
            live.declared = list(known.info.capabilities)
        live.end("exited")

    def knows(self, info: ProviderInfo, native_id: str) -> bool:
        return self._roster.by_native_id(info.name, native_id) is not None

    def disconnected(self, info: ProviderInfo) -> list[Session]:
        sessions = (live.session for live in self._roster.live.values())
        return [
            s for s in sessions if s.provider == info.name and s.state == "disconnected" and not s.archived
        ]

    def _save(self, live: LiveSession, driver: Driver) -> None:
        if driver.memory is not None:
            log = self._roster.log
            log.append(
                partial(log.tables.records.put, _MEMORY, live.session.id, wire.to_builtins(driver.memory))
            )

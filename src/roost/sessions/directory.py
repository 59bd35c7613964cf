"""Sessions that a provider finds instead of starting: an IDE's chats, another program's panes."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers.base import D, Driver
from roost.providers.reporter import Reporter
from roost.sessions.conversations import Conversations
from roost.sessions.live import LiveSession
from roost.system.files import private_folder

_MEMORY = "driver"


class SessionDirectory:
    """Where a provider attaches a driver to each session that it finds, and detaches it again."""

    def __init__(
        self,
        conversations: Conversations,
        folder: Path,
        environment: Callable[[], Awaitable[Mapping[str, str]]],
    ) -> None:
        self.providers = conversations.roster.providers
        self._environment = environment
        self._conversations, self._roster = conversations, conversations.roster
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
        live = live or roster.adopt(replace(roster.blank(info, cwd), native_id=native_id))
        live.release_driver()
        live.become(info)
        live.begin(external=True)
        made = driver(live, roster.log.tables.records.get(_MEMORY, live.session.id, dict[str, Any]) or {})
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
        return None if self._conversations.driven(native_id) else live

    def _end(self, live: LiveSession) -> None:
        if not (live.session.last_line or live.outbox.messages):
            live.remove()
            return
        if known := self._conversations.agent_of(live.session) or self.providers.get(live.session.provider):
            live.become(known.info)  # with all that its provider can do, such as resume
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

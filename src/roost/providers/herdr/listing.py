"""Keeps one server's agents listed as sessions."""

import asyncio
import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from roost.herdr.client import Client, Pane
from roost.herdr.protocol import ROOST
from roost.model import wire
from roost.model.provider import ProviderInfo
from roost.providers.base import Directory
from roost.providers.herdr import conversation
from roost.providers.herdr.conversation import Conversation
from roost.providers.herdr.driver import Line, PaneDriver
from roost.system.files import write_private

Listed = dict[str, tuple[str, str]]
"""By terminal and agent, the provider and the native id of its session."""


class Listing:
    """Attaches a session for each agent's pane, and detaches those that have gone."""

    def __init__(
        self, directory: Directory, info: ProviderInfo, env: Mapping[str, str], socket: Path
    ) -> None:
        self.line = Line(Client(socket))
        self._directory, self._info, self._env = directory, info, env
        self._drivers: dict[str, PaneDriver] = {}
        # On disk, since a pane may close or go on to a new conversation while the daemon is away.
        self._file = directory.folder / f"{hashlib.sha256(os.fsencode(socket)).hexdigest()[:16]}.json"
        self._listed: Listed = {}
        with suppress(OSError, wire.DecodeError):
            self._listed = wire.decode(self._file.read_bytes(), Listed)

    def transcript_roots(self) -> dict[Path, bool]:
        """The folders to watch for the panes' transcripts, each with whether those below it matter."""
        conversations = [driver.conversation for driver in self._drivers.values()]
        histories = {each.history for each in conversations if each and each.history}
        return {root: history.has_subfolders for history in histories for root in history.roots(self._env)}

    async def update(self, panes: list[Pane], *, new_files: bool) -> None:
        # A terminal that is attached to Roost reports under its label, and that session is listed already.
        wanted = {f"{p.terminal_id or p.pane_id}:{p.agent}": p for p in panes if p.agent not in (None, ROOST)}
        before = dict(self._listed)
        for key in self._listed.keys() - wanted.keys():
            self._end(key)
        for key, pane in wanted.items():
            await self._show(key, pane, new_files)
        if self._listed != before:
            with suppress(OSError):
                write_private(self._file, wire.encode(self._listed))

    def disconnect(self, reason: str) -> None:
        while self._drivers:
            self._directory.detach(self._drivers.popitem()[1], reason=reason)

    async def _show(self, key: str, pane: Pane, new_files: bool) -> None:
        driver = self._drivers.get(key)
        found = await self._find(pane, driver, new_files)
        provider = conversation.provider_of(pane, self._directory.providers)
        info = replace(provider.info, capabilities=self._info.capabilities) if provider else self._info
        name = (info.name, found.native_id if found else f"herdr:{key}")
        if driver and driver.closed:  # Roost itself has opened that conversation
            self._end(key)
            driver = None
        if self._directory.is_hosted(*name) or any(name == n for k, n in self._listed.items() if k != key):
            self._end(key)
            return
        if driver is None:
            if key in self._listed and self._directory.is_hosted(*self._listed[key]):
                self._end(key)
            make = partial(PaneDriver, self.line, pane, provider.input_box if provider else None)
            native_id = self._listed.get(key, name)[1]
            driver = self._drivers[key] = self._directory.attach(info, native_id, pane.cwd or "/", make)
        driver.update(pane, found)
        self._listed[key] = (info.name, driver.report.session.native_id or name[1])

    async def _find(self, pane: Pane, driver: PaneDriver | None, new_files: bool) -> Conversation | None:
        known = driver.conversation if driver else None
        # Looking for an id lists all of an agent's transcripts, so it waits for a reason.
        if driver and known and _names(driver.pane) == _names(pane):
            no_news = pane.session_id and not new_files and driver.pane.status == pane.status
            if known.location or no_news:
                return known
        return await asyncio.to_thread(conversation.find, pane, self._directory.providers, self._env)

    def _end(self, key: str) -> None:
        if driver := self._drivers.pop(key, None):
            self._directory.detach(driver, reason="The pane's agent has gone")
        if name := self._listed.pop(key, None):
            self._directory.end(*name)


def _names(pane: Pane) -> tuple[str | None, str | None]:
    return pane.session_id, pane.session_path

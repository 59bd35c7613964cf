"""Runs the parts of history, and wakes them when an agent's folder changes."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from roost.providers.base import Provider
from roost.sessions.history.outside import Outside
from roost.sessions.history.retention import Retention
from roost.sessions.history.scanner import Scanner
from roost.sessions.hosting.supervisor import Supervisor
from roost.sessions.roster import Roster
from roost.system.tasks import spawn
from roost.system.watching import watch_folders

_STEP_MS = 200
_MISSING_STEP_MS = 500


class HistoryKeeper:
    def __init__(self, roster: Roster, supervisor: Supervisor, providers: Mapping[str, Provider]) -> None:
        self.outside: Outside = Outside(roster, supervisor, providers, lambda: self._scanner.nudge())
        self._scanner = Scanner(roster, self.outside, providers, supervisor.login.get)
        self._retention = Retention(roster)
        self._providers, self._login = providers, supervisor.login

    def start(self) -> list[asyncio.Task[None]]:
        self.outside.restore()
        parts = (self.outside.run(), self._scanner.run(), self._retention.run(), self._watch())
        return [spawn(part) for part in parts]

    async def _watch(self) -> None:
        env = await self._login.get()
        histories = [provider.history for provider in self._providers.values() if provider.history]
        roots = {root for history in histories for root in history.roots(env)}
        flat = {root for history in histories if not history.has_subfolders for root in history.roots(env)}
        while True:
            await self._watch_until_one_comes_or_goes(roots, flat)

    async def _watch_until_one_comes_or_goes(self, roots: set[Path], flat: set[Path]) -> None:
        """A missing folder is awaited from above, where changes are many and mostly mean nothing."""
        present, outdated = {root for root in roots if root.is_dir()}, asyncio.Event()

        def check(added: bool) -> None:
            if added and present != {root for root in roots if root.is_dir()}:
                outdated.set()

        def changed(added: bool) -> None:
            check(added)
            self.outside.nudge()
            self._scanner.nudge()

        watches = []
        for folders, deep in ((present - flat, True), (present & flat, False)):
            if folders:
                watches.append(spawn(watch_folders(folders.copy, changed, recursive=deep, step_ms=_STEP_MS)))
        if missing := roots - present:
            watches.append(
                spawn(watch_folders(lambda: missing, check, recursive=False, step_ms=_MISSING_STEP_MS))
            )
        try:
            await outdated.wait()
        finally:
            for watch in watches:
                watch.cancel()
            await asyncio.gather(*watches, return_exceptions=True)

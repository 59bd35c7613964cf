"""Runs the parts of history, and wakes them when an agent's folder changes."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path

from roost.sessions.conversations import Conversations
from roost.sessions.history.leftovers import cut_off_stored_calls
from roost.sessions.history.retention import Retention
from roost.sessions.history.scanner import Scanner
from roost.sessions.history.watch_only import WatchOnly
from roost.sessions.hosting.environment import LoginEnvironment
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.usage import upgrade
from roost.system.tasks import first_to_end, keep_running
from roost.system.watching import watch_folders

_STEP_MS = 200
_MISSING_STEP_MS = 500


class HistoryKeeper:
    """Owns the scanner, the watch-only sessions and retention, and runs their loops."""

    def __init__(self, conversations: Conversations, hosts: Hosts, login: LoginEnvironment) -> None:
        self.watch_only: WatchOnly = WatchOnly(conversations, hosts, login, lambda: self._scanner.nudge())
        self._scanner = Scanner(conversations, self.watch_only, login.get)
        self._retention = Retention(conversations)
        self._roster, self._login = conversations.roster, login

    def start(self) -> list[asyncio.Task[None]]:
        self.watch_only.restore()
        return [
            keep_running("watch-only sessions", self.watch_only.run),
            keep_running("finding conversations", self._scanner.run),
            keep_running("retention", self._retention.run),
            keep_running("the agents' folders", self._watch),
            keep_running("calls left running", partial(cut_off_stored_calls, self._roster, self.watch_only)),
            keep_running("tokens used before the upgrade", self._count_running),
        ]

    async def is_read_within(self, seconds: float) -> bool:
        """Wait for the transcripts that are being read. Says whether that has ended."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await self._scanner.is_caught_up.wait()
        return False

    async def _count_running(self) -> None:
        if self._roster.log.tables.records.get(*upgrade.OWED, bool):
            await upgrade.count_running(self._roster, await self._login.get())

    async def _watch(self) -> None:
        env = await self._login.get()
        histories = [provider.history for provider in self._roster.providers.values() if provider.history]
        roots = {root for history in histories for root in history.roots(env)}
        flat = {root for history in histories if not history.has_subfolders for root in history.roots(env)}
        while True:
            await self._watch_until_one_comes_or_goes(roots, flat)

    async def _watch_until_one_comes_or_goes(self, roots: set[Path], flat: set[Path]) -> None:
        """Watch the agents' folders until one of them appears or vanishes.

        A missing folder is awaited from above, where changes are many and mostly mean nothing.
        """
        present, outdated = {root for root in roots if root.is_dir()}, asyncio.Event()

        def check(added: bool) -> None:
            if added and present != {root for root in roots if root.is_dir()}:
                outdated.set()

        def changed(added: bool) -> None:
            check(added)
            self.watch_only.nudge()
            self._scanner.nudge()

        watches = [
            watch_folders(folders.copy, changed, recursive=deep, step_ms=_STEP_MS)
            for folders, deep in ((present - flat, True), (present & flat, False))
            if folders
        ]
        if missing := roots - present:
            watches.append(watch_folders(lambda: missing, check, recursive=False, step_ms=_MISSING_STEP_MS))
        await first_to_end(outdated.wait(), *watches)

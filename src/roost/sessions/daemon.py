"""Puts the daemon's parts together."""

import asyncio
import secrets
import shutil
import socket
from dataclasses import replace
from pathlib import Path

from roost import __version__
from roost.model.events import MachineChanged
from roost.model.machine import Machine
from roost.model.provider import ProviderInfo
from roost.model.session import Session
from roost.providers import registry
from roost.sessions.attention.inbox import Inbox
from roost.sessions.attention.notifier import Notifier
from roost.sessions.directory import SessionDirectory
from roost.sessions.history.keeper import HistoryKeeper
from roost.sessions.hosting.runtimes import Runtimes
from roost.sessions.hosting.supervisor import Supervisor
from roost.sessions.queue.attachments import Attachments
from roost.sessions.review.branches import Branches
from roost.sessions.roster import Roster
from roost.store.feed import Feed
from roost.store.log import Log
from roost.system.files import kept_text, private_folder
from roost.system.home import Home
from roost.system.tasks import spawn


class Daemon:
    def __init__(self, home: Home) -> None:
        self.home = home
        private_folder(home.runtimes)
        # Beside the database, so that the machine stays the same one if that is lost.
        self.machine = kept_text(home.path / "machine", lambda: secrets.token_hex(6))
        self.log = Log(home.database, self.machine)
        self.tables = self.log.tables
        self.feed = Feed(self.log)
        self.providers = registry.load(home.path / "providers")
        self.roster = Roster(self.log, self.providers)
        self.supervisor = Supervisor(home, self.roster, self.providers)
        self.runtimes = Runtimes(self.roster, self.supervisor)
        self.worktrees = self.supervisor.worktrees
        self.inbox = Inbox(self.log)
        self.notifier = Notifier(home, self.feed)
        self.attachments = Attachments(self.log, home.path / "attachments")
        self.history = HistoryKeeper(self.roster, self.supervisor, self.providers)
        Branches(self.roster)
        self._background: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        self._announce_machine()
        self.roster.load_active()
        await self.supervisor.restore()
        self._background += self.history.start()
        for name, provider in self.providers.items():
            folder = self.home.path / "providers" / name
            directory = SessionDirectory(self.roster, folder, self.providers, self.supervisor.login.get)
            self._background.append(spawn(provider.watch(directory)))

    async def close(self) -> None:
        self.notifier.close()
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        await self.supervisor.detach_all()
        self.log.close()

    def session(self, reference: str) -> Session:
        """A session of any machine."""
        return self.tables.sessions.resolve(reference)

    async def provider_infos(self) -> list[ProviderInfo]:
        path = (await self.supervisor.login.get()).get("PATH")
        self.providers.refresh()
        infos = [provider.info for provider in self.providers.values()]
        return [
            replace(i, installed=not i.command or bool(shutil.which(i.command, path=path))) for i in infos
        ]

    def _announce_machine(self) -> None:
        known = self.tables.records.get("machine", self.machine, Machine)
        machine = known or Machine(self.machine, socket.gethostname().partition(".")[0])
        self.log.append(MachineChanged(replace(machine, version=__version__, home=str(Path.home()))))

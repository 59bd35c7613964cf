"""Puts the daemon's parts together."""

import asyncio
import secrets
import shutil
import socket
from dataclasses import replace
from functools import partial
from pathlib import Path

from roost import __version__
from roost.model.events import MachineChanged
from roost.model.machine import Machine
from roost.model.provider import ProviderInfo
from roost.model.requests import Launch
from roost.model.session import Session
from roost.providers import registry
from roost.sessions.attention.digest import Digest
from roost.sessions.attention.inbox import Inbox
from roost.sessions.attention.notifier import Notifier
from roost.sessions.attention.resumed import show_resumed_tabs
from roost.sessions.awake import Wakefulness
from roost.sessions.conversations import Conversations
from roost.sessions.directing.director import Director
from roost.sessions.directory import SessionDirectory
from roost.sessions.history.keeper import HistoryKeeper
from roost.sessions.hosting.environment import LoginEnvironment
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.hosting.launching import Launcher
from roost.sessions.hosting.recovery import Recovery
from roost.sessions.hosting.runtimes import Runtimes
from roost.sessions.hosting.secret_arguments import SecretArguments
from roost.sessions.hosting.supervisor import Supervisor
from roost.sessions.hosting.takeover import TakeOvers
from roost.sessions.live import LiveSession
from roost.sessions.mentions import Mentions
from roost.sessions.offers import Offering
from roost.sessions.queue.attachments import Attachments
from roost.sessions.queue.continuer import Continuer
from roost.sessions.review.branches import Branches
from roost.sessions.review.landing import Landing
from roost.sessions.review.reviewer import Reviewer
from roost.sessions.review.worktrees import Worktrees
from roost.sessions.roster import Roster
from roost.store.feed import Feed
from roost.store.indexing import Indexer, convert
from roost.store.log import Log
from roost.system.files import kept_text, private_folder
from roost.system.home import Home
from roost.system.tasks import keep_running


class Daemon:
    """All the parts that serve one home, and their background loops."""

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
        self.conversations = Conversations(self.roster)
        self.login = LoginEnvironment()
        self.secret_arguments = SecretArguments(home.path / "secret-arguments", self.log, self.providers)
        self.review = Reviewer(self.roster, home.path / "snapshots")
        self.worktrees = Worktrees(home, self.roster, self.review.turns)
        self.hosts = Hosts(home)
        self.log.is_someone_typing = self.hosts.is_someone_typing
        self.launcher = Launcher(self.hosts, self.conversations, self.login, self.secret_arguments)
        self._recovery = Recovery(self.hosts, self.roster)
        self.supervisor = Supervisor(
            self.providers, self.conversations, self.hosts, self.launcher, self._recovery, self.worktrees
        )
        self.director = Director(self.providers, self.roster, self.hosts, self.supervisor, self.login)
        self.runtimes = Runtimes(self.roster, self.hosts, self._recovery, self.supervisor)
        self.continuer = Continuer(self.roster, self.revive)
        self.wakefulness = Wakefulness(self.roster)
        self.inbox = Inbox(self.log)
        self.digest = Digest(self.log)
        show_resumed_tabs(self.log)
        self.notifier = Notifier(home, self.feed)
        self.attachments = Attachments(self.log, home.path / "attachments")
        self.mentions = Mentions()
        self.history = HistoryKeeper(self.conversations, self.hosts, self.login)
        self.landing = Landing(
            home.path / "merging", self.roster, self.worktrees, self.login.get, self.review
        )
        self.take_overs = TakeOvers(
            self.providers, self.history.watch_only, self.supervisor, self.login, self.secret_arguments
        )
        self.offering = Offering(self.roster, self.login)
        Branches(self.roster)
        self._background: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        self._announce_machine()
        self.secret_arguments.hide_stored(map(self.hosts.folder, self.hosts.runtime_ids()))
        self.roster.load_active()
        await self._recovery.restore()
        self._background += [
            *self.history.start(),
            keep_running("the search index", Indexer(self.log).run),
            keep_running("converting format 1", partial(convert, self.log)),
            keep_running("silent runtimes", self._recovery.wait_for_the_silent),
            keep_running("the snapshots of turns", self.review.turns.keep_tidy),
            keep_running("continuing by itself", self.continuer.run),
            keep_running("staying awake", self.wakefulness.run),
            keep_running("frozen agents", self.hosts.watch_for_freezing),
            keep_running("the leftovers of merges", self.landing.tidy),
            keep_running("the trash of worktrees", self.worktrees.expire_trash),
        ]
        for name, provider in self.providers.items():
            directory = SessionDirectory(
                self.conversations, self.home.path / "providers" / name, self.login.get
            )
            self._background.append(keep_running(f"the provider {name}", partial(provider.watch, directory)))

    async def close(self) -> None:
        self.notifier.close()
        self.review.close()
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        await self.hosts.detach_all()
        self.log.close()

    def session(self, reference: str) -> Session:
        """A session of any machine."""
        return self.tables.sessions.resolve(reference)

    async def revive(self, live: LiveSession, launch: Launch | None = None) -> None:
        """Start an ended session's agent again, in its conversation."""
        await self.history.watch_only.look()  # two processes must not write to one conversation
        await self.supervisor.resume(live, launch or Launch())

    async def provider_infos(self) -> list[ProviderInfo]:
        path = (await self.login.get()).get("PATH")
        self.providers.refresh()
        infos = [provider.info for provider in self.providers.values()]
        return [
            replace(i, installed=not i.command or bool(shutil.which(i.command, path=path))) for i in infos
        ]

    def _announce_machine(self) -> None:
        known = self.tables.records.get("machine", self.machine, Machine)
        machine = known or Machine(self.machine, socket.gethostname().partition(".")[0])
        self.log.append(MachineChanged(replace(machine, version=__version__, home=str(Path.home()))))

"""Starts, instructs and stops sessions for a calling agent, within that agent's own permissions."""

import asyncio
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from roost.model import directing
from roost.model.directing import Access, Caller, Instruction, NewChild, Scope, is_wider
from roost.model.errors import Conflict, Forbidden, NotFound, RoostError, TooMany
from roost.model.message import Message
from roost.model.provider import ProviderInfo
from roost.model.requests import NewMessage, NewSession
from roost.model.session import Session
from roost.providers.base import Provider
from roost.providers.registry import Registry
from roost.sessions import commands
from roost.sessions.directing import permissions, wording
from roost.sessions.folders import existing_folder
from roost.sessions.hosting import homes
from roost.sessions.hosting.environment import LoginEnvironment
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.hosting.supervisor import Supervisor
from roost.sessions.live import LiveSession
from roost.sessions.roster import Roster
from roost.terminal.holder import PID_FILE


class Director:
    """Carries out an agent's requests about other sessions, once their access and limits are checked."""

    def __init__(
        self,
        providers: Registry,
        roster: Roster,
        hosts: Hosts,
        supervisor: Supervisor,
        login: LoginEnvironment,
    ) -> None:
        self._providers, self._roster, self._hosts = providers, roster, hosts
        self._supervisor, self._login = supervisor, login
        self._starting: Counter[str | None] = Counter()
        """How many sessions each parent is starting. They are not listed yet."""

    def scope(self, caller: Caller, infos: list[ProviderInfo]) -> Scope:
        usable = (info.name for info in infos if info.installed and _can_be_started(info))
        agents = {name: permissions.narrowest(self._providers[name]) for name in usable}
        return Scope(self._access(caller), self._folder(caller), agents)

    async def start(self, request: NewChild) -> LiveSession:
        caller, provider = request.caller, self._providers.launchable(request.provider)
        parent, launch = self._session(caller), self._launch(provider, request)
        if request.prompt is not None:
            await asyncio.to_thread(wording.check, request.prompt, launch.cwd)
            if provider.input_box and provider.input_box.is_command(request.prompt):
                raise wording.command_refused()
        if parent and parent.provider == request.provider:  # the same account, where there are several
            launch.env = homes.with_home(await self._login.get(), parent.home_variables)
        for author in (parent, *self._ancestors(parent)) if parent else ():
            await self._refuse_planted_settings(provider, launch.cwd, author)
        with self._place(parent):
            live = await self._supervisor.start(
                launch, parent=parent.id if parent else None, depth=parent.depth + 1 if parent else 1
            )
        if request.prompt is not None:
            await self._send_first(live, request.prompt)
        return live

    async def send(self, reference: str, request: Instruction) -> Message:
        caller, live = request.caller, self._local(reference)
        await asyncio.to_thread(wording.check, request.text, live.session.cwd)
        # Nothing is awaited from here on, so what is checked still holds when the message is queued.
        if request.id and (earlier := live.outbox.find(request.id)):
            return earlier
        session, own = live.session, self._session(caller)
        if own and session.id in (own.id, *(each.id for each in self._ancestors(own))):
            raise Forbidden("An agent may not send to itself or to its parents. They read its reply.")
        if session.state == "ended" or session.paused:
            raise Conflict("That session has ended, or its queue is paused. Only a person can resume it.")
        if not permissions.shows_dialogs(live.declared):
            raise _unseen_dialogs()
        if live.driver is None:
            raise _not_at_rest()
        if live.driver.is_command(request.text):
            raise wording.command_refused()
        access = permissions.most(self._providers.get(session.provider), session)
        if not self._has_started(caller, session):
            self._refuse_outside(caller, session.cwd)
            if session.state != "idle" or live.outbox.pending:  # its mode could change while this waited
                raise _not_at_rest()
            access = "full" if session.has_asked else access
        self._refuse_wider(caller, access)
        return commands.send(live, NewMessage(request.text, request.id))

    async def stop(self, reference: str, caller: Caller) -> LiveSession:
        live = self._local(reference)
        if not self._has_started(caller, live.session):
            raise Forbidden("An agent may stop only the sessions that it started.")
        await self._supervisor.stop(live)
        return live

    async def _send_first(self, live: LiveSession, prompt: str) -> None:
        """Queue a new session's prompt, or delete the session if that is refused.

        Only now is it known what its driver takes for a command, and where a path leads from its worktree.
        """
        try:
            await asyncio.to_thread(wording.check, prompt, live.session.cwd)
            if live.driver and live.driver.is_command(prompt):
                raise wording.command_refused()
            commands.send(live, NewMessage(prompt))
        except RoostError:
            await self._supervisor.stop(live)
            await self._supervisor.delete(live)
            raise

    def _launch(self, provider: Provider, request: NewChild) -> NewSession:
        """The request that starts a child.

        The mode is given in the command line, so that the agent never runs in its own default one.
        """
        if not _can_be_started(provider.info):
            raise _unseen_dialogs()
        self._refuse_wider(request.caller, request.access)
        if is_wider(needed := permissions.narrowest(provider), request.access):
            raise Forbidden(
                f"Roost cannot hold {provider.info.title} to the access `{request.access}`. "
                f"It needs `{needed}`."
            )
        given = request.cwd if "\0" in request.cwd else os.path.expanduser(request.cwd)
        folder = existing_folder(os.path.join(self._folder(request.caller), given))
        self._refuse_outside(request.caller, str(folder))
        mode = permissions.mode_within(provider, request.access)
        args = provider.gates[mode].args.split() if mode else []
        return NewSession(
            provider=request.provider,
            cwd=str(folder),
            name=request.name,
            args=args,
            model=request.model,
            mode=None if args else mode,
            worktree=request.worktree,
        )

    async def _refuse_planted_settings(self, provider: Provider, folder: str, author: Session) -> None:
        """Refuse to start an agent whose project settings the `author` may have written.

        An agent keeps its edits from its own settings, but not from another's, whose hooks run freely.
        """
        own = self._providers.get(author.provider)
        # `most`, since an agent can enter its plan mode by itself after it has written them.
        if permissions.most(own, author) == "ask" or permissions.least(own, author) == "full":
            return
        if own is provider and provider.protects_settings:
            return
        since = author.created_at
        with suppress(FileNotFoundError):  # its own worktree was made between the two
            since = (self._hosts.folder(author.id).path / PID_FILE).stat().st_mtime
        if path := await asyncio.to_thread(permissions.changed_settings, provider, folder, author.cwd, since):
            raise Forbidden(
                f"{path} has changed since the calling agent started, and may grant permissions. "
                "A person must start this session."
            )

    @contextmanager
    def _place(self, parent: Session | None) -> Iterator[None]:
        """Holds one of the limited places while a session starts. Callers outside Roost count as one."""
        key = parent.id if parent else None
        if parent and parent.depth >= directing.DEPTH:
            raise TooMany(f"Agents may start sessions only {directing.DEPTH} levels deep. Do this work here.")
        sessions = (live.session for live in self._roster.live.values())
        running = self._starting + Counter(s.parent for s in sessions if s.depth and s.state != "ended")
        if running[key] >= directing.CHILDREN or running.total() >= directing.DIRECTED:
            raise TooMany(
                f"One agent may have {directing.CHILDREN} sessions running, and all agents together "
                f"{directing.DIRECTED}. Stop one first."
            )
        self._starting += Counter([key])
        try:
            yield
        finally:
            self._starting -= Counter([key])

    def _refuse_wider(self, caller: Caller, access: Access) -> None:
        if is_wider(access, own := self._access(caller)):
            raise Forbidden(
                f"That session counts as having the access `{access}`, and the calling agent has only "
                f"`{own}`. Start one with no more than that, or ask a person."
            )

    def _refuse_outside(self, caller: Caller, folder: str) -> None:
        if not permissions.is_within(folder, own := self._folder(caller)):
            raise Forbidden(f"The calling agent may direct sessions only in {own}, and in folders inside it.")

    def _local(self, reference: str) -> LiveSession:
        session = self._roster.log.tables.sessions.resolve(reference)
        if session.machine != self._roster.machine:
            raise Forbidden("An agent may direct sessions only on its own machine.")
        return self._roster.get(session.id)

    def _session(self, caller: Caller) -> Session | None:
        if caller.session is None:
            return None
        live = self._local(caller.session)
        if not self._hosts.running(live):
            raise Conflict("The calling agent's own session is not running.")
        return live.session

    def _access(self, caller: Caller) -> Access:
        if caller.access or not (session := self._session(caller)):
            return caller.access or "ask"
        return permissions.least(self._providers.get(session.provider), session)

    def _folder(self, caller: Caller) -> str:
        return session.cwd if (session := self._session(caller)) else str(existing_folder(caller.folder))

    def _ancestors(self, session: Session) -> Iterator[Session]:
        with suppress(NotFound):  # it was deleted
            for _ in range(session.depth):
                if session.parent:
                    yield (session := self._roster.log.tables.sessions.resolve(session.parent))

    def _has_started(self, caller: Caller, session: Session) -> bool:
        """Whether the caller started it, or one of the caller's children did."""
        above = {each.id for each in self._ancestors(session)}
        if own := self._session(caller):
            return own.id in above
        return session.depth > 0 and not {session.id, *above}.isdisjoint(caller.started)


def _can_be_started(info: ProviderInfo) -> bool:
    return info.launchable and not info.takes_command and permissions.shows_dialogs(info.capabilities)


def _unseen_dialogs() -> Forbidden:
    return Forbidden("An agent may not direct a shell or another plain program: a message could answer it.")


def _not_at_rest() -> Conflict:
    return Conflict("That session is not idle with an empty queue. Wait for it, then send.")

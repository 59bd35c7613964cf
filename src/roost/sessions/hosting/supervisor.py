"""What a person asks of a session as a whole: to start, fork, resume, stop or delete it."""

import asyncio
import os
import shutil
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from itertools import takewhile

from roost.model import outbox, requests
from roost.model.errors import Conflict, Invalid
from roost.model.item import Item
from roost.model.session import Session
from roost.providers.registry import Registry
from roost.sessions import commands, offers
from roost.sessions.conversations import Conversations
from roost.sessions.folders import existing_folder
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.hosting.launching import Launcher, program
from roost.sessions.hosting.recovery import Recovery
from roost.sessions.hosting.secret_arguments import command_title
from roost.sessions.live import LiveSession
from roost.sessions.review.worktrees import Worktrees
from roost.terminal.link import end_holder_and_wait


class Supervisor:
    """Starts, forks, resumes, stops and deletes sessions, with one change to each at a time."""

    def __init__(
        self,
        providers: Registry,
        conversations: Conversations,
        hosts: Hosts,
        launcher: Launcher,
        recovery: Recovery,
        worktrees: Worktrees,
    ) -> None:
        self._providers, self._conversations, self._roster = providers, conversations, conversations.roster
        self._hosts, self._launcher, self._recovery, self._worktrees = hosts, launcher, recovery, worktrees
        self._log = self._roster.log

    async def start(
        self, request: requests.NewSession, *, parent: str | None = None, depth: int = 0
    ) -> LiveSession:
        provider = self._providers.launchable(request.provider)
        session = self._roster.blank(provider.info, str(existing_folder(request.cwd)))
        session.name = commands.checked_name(request.name or "")
        session.named, session.parent, session.depth = bool(session.name), parent, depth
        if provider.is_headless(request.args):
            session.kind = "headless"
        if request.program and not (os.path.isabs(request.program) and shutil.which(request.program)):
            raise Invalid(f"There is no program at {request.program!r}. Give its full path.")
        session.program = request.program
        offers.choose(provider, session, request)
        if request.prompt is not None:
            outbox.checked_text(request.prompt)
            if "send" not in session.capabilities:
                raise Invalid(f"{provider.info.title} cannot take a prompt. Start it without one.")
        with self._launcher.secret_arguments.hidden(session.provider, request.args) as session.args:
            if provider.info.takes_command and provider.info.kind != "headless":  # that has only a chat
                session.title = command_title(session.args)
            if (request.setup or "").strip() and not request.worktree:
                raise Invalid("A set-up command runs in a new worktree. Ask for one, with --worktree.")
            if request.base and not request.worktree:
                raise Invalid("A base is where a new worktree begins. Ask for one, with --worktree.")
            async with self._hosts.turn(session.id), await self._workplace(session, request):
                live = await self._launch(session, request)
        if request.prompt is not None:
            commands.send(live, requests.NewMessage(request.prompt))
        return live

    async def fork(self, parent: LiveSession, request: requests.Fork) -> LiveSession:
        commands.require(parent, "fork" if request.at is None else "fork_at")
        before = None if request.at is None else commands.live_prompt(parent, request.at)
        if not (parent.session.native_id and parent.session.last_line):
            raise Conflict("This session has no conversation yet. Start a new one instead.")
        info = self._providers.launchable(parent.session.provider).info
        session = self._roster.blank(info, parent.session.cwd)
        session.args, session.worktree = parent.session.args, parent.session.worktree
        session.program, session.forked_from = parent.session.program, parent.session.native_id
        async with self._hosts.turn(session.id), await self._workplace(session, request):
            live = await self._launch(session, request, parent.session, before)
        live.inherited = {prompt.id: prompt for prompt in parent.prompts() if prompt.attachments}
        attachments = self._log.tables.attachments
        self._log.append(partial(attachments.add, session.id, attachments.of(parent.session.id)))
        return live

    async def resume(self, live: LiveSession, request: requests.Launch) -> None:
        """Start the session's agent again, in its conversation. One that is running is left as it is."""
        session = live.session
        async with self._hosts.turn(session.id):
            if self._hosts.running(live):
                return
            if session.external and session.state != "ended":
                raise Conflict("This session runs outside Roost. End it there, then resume it here.")
            if (finder := self._providers.get(session.provider)) and not finder.info.launchable:
                commands.require(live, "resume")
                await finder.reopen(session)
                return
            if ended := self._hosts.hosted.get(session.id):
                self._log.commit()
                await ended.released
            if not await self._recovery.attach(session.id):
                commands.require(live, "resume")
                if self._hosts.folder(session.id).holder_pid():
                    raise Conflict(
                        "Its runtime is alive but does not answer. Stop the session, then resume it."
                    )
                native_id, unsaved = session.native_id, self._unsaved_fork(live)
                await self._launch(session, request, *(unsaved or (session, None)))
                if unsaved and session.native_id == native_id:
                    session.native_id = session.transcript_path = None  # its chat stays, under a new id

    async def stop(self, live: LiveSession) -> None:
        async with self._hosts.turn(live.session.id):
            if live.session.state == "ended":
                live.call_off_continuing()
                return
            commands.require(live, "stop")
            if hosted := self._hosts.running(live):
                await hosted.stop()
            elif live.driver:
                await live.driver.stop()
                live.end("stopped")
            else:
                folder = self._hosts.folder(live.session.id)
                await end_holder_and_wait(folder)
                folder.remove()
                live.end("stopped")

    async def delete(self, live: LiveSession) -> None:
        async with self._hosts.turn(live.session.id):  # a resume that is under way goes first
            self._conversations.delete(live)
            if ending := self._hosts.hosted.get(live.session.id):
                await asyncio.shield(ending.released)  # until then its worktree counts as in use
        await self._worktrees.remove_after(live.session)

    def _unsaved_fork(self, live: LiveSession) -> tuple[Session, Item | None] | None:
        """What to fork once more, and before which prompt: an agent may save a fork only with its first."""
        session, path = live.session, live.session.transcript_path
        if not (session.forked_from and path) or os.path.exists(path):
            return None
        own, tables = {prompt.id: prompt.at for prompt in live.prompts()}, self._log.tables
        parent = tables.sessions.by_native_id(session.machine, session.provider, session.forked_from)
        if not (parent and own) or max(own.values()) >= session.created_at:
            return None
        later = takewhile(lambda prompt: prompt.id not in own, tables.items.prompts(parent.id))
        return parent, min(later, key=lambda prompt: prompt.position, default=None)

    async def _workplace(
        self, session: Session, request: requests.NewSession | requests.Fork
    ) -> AbstractAsyncContextManager[None]:
        if not request.worktree:
            return nullcontext()
        env = await self._launcher.environment(session, request)
        provider = self._providers.launchable(session.provider)
        program(provider, env, session.program)  # known to be missing before a long set-up
        return self._worktrees.prepared(session, request, env)

    async def _launch(
        self,
        session: Session,
        request: requests.Launch,
        continues: Session | None = None,
        before: Item | None = None,
    ) -> LiveSession:
        self._worktrees.refuse_if_going(session.cwd)
        return await self._launcher.launch(
            self._providers.launchable(session.provider), session, request, continues, before
        )

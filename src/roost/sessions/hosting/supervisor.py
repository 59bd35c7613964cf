"""Starts, stops and resumes hosted sessions, and finds their runtimes again after a restart."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from roost.model import outbox, requests, transitions
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.session import Session
from roost.providers.base import Launch, Provider
from roost.providers.registry import Missing, Registry
from roost.sessions import commands
from roost.sessions.folders import existing_folder
from roost.sessions.hosting import environment, launching
from roost.sessions.hosting.hosted import LAST_SCREEN, SAVED, Hosted, Saved, read_note
from roost.sessions.live import LiveSession
from roost.sessions.review.worktrees import Worktrees
from roost.sessions.roster import Roster
from roost.system.home import Home
from roost.terminal.folder import RuntimeFolder
from roost.terminal.link import end_holder_and_wait
from roost.terminal.runtime import Runtime
from roost.terminal.spec import check_size
from roost.terminal.viewers import Viewer

log = logging.getLogger(__name__)

_CATCH_UP_SECONDS = 5.0
_FIRST_VIEWER_SECONDS = 60.0


class Supervisor:
    def __init__(self, home: Home, roster: Roster, providers: Registry) -> None:
        self.login = environment.LoginEnvironment()
        self.hosted: dict[str, Hosted] = {}
        self.first_viewers: dict[str, Viewer] = {}
        """Kept for whoever launched with `attach`, even if the program has ended by the time they come."""
        self.worktrees = Worktrees(home, roster)
        self._home = home
        self._roster = roster
        self._log = roster.log
        self._providers = providers
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def provider(self, name: str) -> Provider:
        return self._providers.launchable(name)

    def folder(self, session_id: str) -> RuntimeFolder:
        return RuntimeFolder(self._home.runtimes / session_id)

    def runtime_ids(self) -> list[str]:
        return [path.name for path in self._home.runtimes.glob("*") if path.is_dir()]

    def turn(self, session_id: str) -> asyncio.Lock:
        """Held while its runtime is being started, taken up or stopped."""
        return self._turns[session_id]

    def running(self, live: LiveSession) -> Hosted | None:
        return self.hosted.get(live.session.id) if live.session.state != "ended" else None

    async def start(self, request: requests.NewSession) -> LiveSession:
        provider = self.provider(request.provider)
        session = self._roster.blank(provider.info, str(existing_folder(request.cwd)))
        session.args, session.name = request.args, commands.checked_name(request.name or "")
        session.named = bool(session.name)
        if provider.is_headless(request.args):
            session.kind = "headless"
        if provider.info.takes_command:
            session.title = " ".join(request.args)[: transitions.TITLE_CHARS]
        if request.prompt is not None:
            outbox.checked_text(request.prompt)
            if "send" not in session.capabilities:
                raise Invalid(f"{provider.info.title} cannot take a prompt. Start it without one.")
        async with self._turns[session.id], await self._workplace(session, request):
            live = await self._host(session, request)
        if request.prompt is not None:
            commands.send(live, requests.NewMessage(request.prompt))
        return live

    async def fork(self, parent: LiveSession, request: requests.Launch) -> LiveSession:
        commands.require(parent, "fork")
        if not (parent.session.native_id and parent.session.last_line):
            raise Conflict("This session has no conversation yet. Start a new one instead.")
        session = self._roster.blank(self.provider(parent.session.provider).info, parent.session.cwd)
        session.args, session.worktree = parent.session.args, parent.session.worktree
        async with self._turns[session.id]:
            return await self._host(session, request, continues=parent.session)

    async def resume(self, live: LiveSession, request: requests.Launch) -> None:
        """A session that is running is left as it is."""
        session = live.session
        async with self._turns[session.id]:
            if self.running(live):
                return
            if session.external and session.state != "ended":
                raise Conflict("This session runs outside Roost. End it there, then resume it here.")
            if (finder := self._providers.get(session.provider)) and not finder.info.launchable:
                commands.require(live, "resume")
                await finder.reopen(session)
                return
            if ended := self.hosted.get(session.id):
                self._log.commit()
                await ended.released
            if not await self._attach(session.id):
                commands.require(live, "resume")
                if self.folder(session.id).holder_pid():
                    raise Conflict(
                        "Its runtime is alive but does not answer. Stop the session, then resume it."
                    )
                await self._host(session, request, continues=session)

    async def stop(self, live: LiveSession) -> None:
        async with self._turns[live.session.id]:
            if live.session.state == "ended":
                return
            commands.require(live, "stop")
            if hosted := self.running(live):
                await hosted.stop()
            elif live.driver:
                await live.driver.stop()
                live.end("stopped")
            else:
                await end_holder_and_wait(self.folder(live.session.id))
                self.folder(live.session.id).remove()
                live.end("stopped")

    async def delete(self, live: LiveSession) -> None:
        async with self._turns[live.session.id]:  # a resume that is under way goes first
            self._roster.remove(live)
            if ending := self.hosted.get(live.session.id):
                await asyncio.shield(ending.released)  # until then its worktree counts as in use
        await self.worktrees.remove_after(live.session)

    def screen_text(self, live: LiveSession) -> str:
        text = live.driver.screen_text() if live.driver else None
        if text is None:
            text = self._log.tables.conversations.record(LAST_SCREEN, live.session.id, str)
        if text is None:
            raise Conflict("This session has no screen to show. `roost log` prints its transcript.")
        return text

    async def recover(self, session_id: str) -> LiveSession:
        """Take up a live runtime again as the same chat, even one that the database has lost."""
        async with self._turns[session_id]:
            live = self._roster.live.get(session_id)
            hosted = (live and self.running(live)) or await self._attach(session_id)
        if hosted is None:
            raise Conflict("That runtime does not answer, or its note is gone. Try again, or stop it.")
        return hosted.live

    async def restore(self) -> None:
        with self._log.held():
            attached = filter(None, await asyncio.gather(*map(self._attach_or_log, self.runtime_ids())))
            with suppress(TimeoutError):
                async with asyncio.timeout(_CATCH_UP_SECONDS):
                    await asyncio.gather(*(hosted.caught_up.wait() for hosted in attached))
            for live in list(self._roster.live.values()):
                if live.session.state != "ended" and live.session.id not in self.hosted:
                    self._mark_missing(live)
                live.changed()
        for session_id in self.runtime_ids():  # the last daemon may have died while it let one go
            session, folder = self._log.tables.sessions.get(session_id), self.folder(session_id)
            if session and session.state == "ended" and not folder.holder_pid():
                folder.remove()

    async def detach_all(self) -> None:
        await asyncio.gather(*(h.detach() for h in self.hosted.values() if h.live.session.state != "ended"))

    def _mark_missing(self, live: LiveSession) -> None:
        folder = self.folder(live.session.id)
        if live.session.external:
            live.disconnect("Looking for it again")
        elif folder.holder_pid():
            live.disconnect("Its runtime does not answer")
        else:
            live.end("lost")
            folder.remove()

    async def _attach_or_log(self, session_id: str) -> Hosted | None:
        try:
            return await self._attach(session_id)
        except Exception:
            log.exception("Could not take up the runtime %s", session_id)
            return None

    async def _attach(self, session_id: str) -> Hosted | None:
        folder = self.folder(session_id)
        if not session_id.isalnum() or folder.holder_pid() is None:
            return None
        session = self._log.tables.sessions.get(session_id)
        saved = self._log.tables.records.get(SAVED, session_id, Saved)
        if session is None or saved is None:
            note = read_note(folder)
            if note is None:
                return None
            session, saved = note.session, note.saved
            session.machine, saved.recovered = self._roster.machine, True
            if live := self._roster.live.get(session_id):  # its row is not of the note's moment
                vars(live.session).update(vars(session))
        provider = self._providers.get(session.provider) or Missing()
        await provider.prepare()
        try:
            runtime = await Runtime.attach(folder, saved.progress)
        except (Unavailable, Conflict) as error:
            log.warning("The runtime %s cannot be taken up: %s", session_id, error)
            return None
        return self._join(session, provider, runtime, saved)

    async def _workplace(
        self, session: Session, request: requests.NewSession
    ) -> AbstractAsyncContextManager[None]:
        if not request.worktree:
            if request.setup.strip():
                raise Invalid("A set-up command runs in a new worktree. Ask for one, with --worktree.")
            return nullcontext()
        env = await self._environment(session, request)
        launching.program(self.provider(session.provider), env)  # known to be missing before a long set-up
        return self.worktrees.prepared(session, request.setup, env)

    async def _host(
        self, session: Session, request: requests.Launch, continues: Session | None = None
    ) -> LiveSession:
        provider = self.provider(session.provider)
        check_size(request.cols, request.rows)
        await provider.prepare()
        existing_folder(session.cwd)
        self.worktrees.refuse_if_going(session.cwd)
        self._log.commit()  # an agent that could not be written down would be lost at once
        env = await self._environment(session, request)
        if continues is session:
            await self._refuse_if_open(provider, session, env)
        program, folder = launching.program(provider, env), self.folder(session.id)
        launch = Launch(program, list(session.args), session.cwd, env, folder)
        if continues:
            launch.resume, launch.transcript_path = continues.native_id, continues.transcript_path
            launch.fork = continues is not session
        runtime = await launching.start(provider, launch, session, request)
        if request.attach:
            self._keep_first_viewer(session.id, runtime.add_viewer(from_start=True))
        transitions.begin(session, time.time())
        hosted = self._join(session, provider, runtime, Saved(memory=launch.memory))
        return hosted.live

    async def _refuse_if_open(self, provider: Provider, session: Session, env: Mapping[str, str]) -> None:
        """Two processes must not write to one conversation."""
        if not (provider.history and session.native_id):
            return
        if (other := self._roster.driven(session.native_id)) and other is not session:
            raise Conflict(
                f"The session {other.id} has this conversation open. Go on there, or stop it first."
            )
        hosted_until = self._log.tables.sessions.hosted_until(session.machine, session.cwd)
        if found := await asyncio.to_thread(provider.history.opened_by, session.native_id, env, hosted_until):
            raise Conflict(f"This conversation is open outside Roost, in {found}. End it there first.")

    def _keep_first_viewer(self, session_id: str, viewer: Viewer) -> None:
        def give_up() -> None:
            if self.first_viewers.get(session_id) is viewer:
                self.first_viewers.pop(session_id).close()

        if earlier := self.first_viewers.get(session_id):
            earlier.close()
        self.first_viewers[session_id] = viewer
        asyncio.get_running_loop().call_later(_FIRST_VIEWER_SECONDS, give_up)

    def _join(self, session: Session, provider: Provider, runtime: Runtime, saved: Saved) -> Hosted:
        live = self._roster.live.get(session.id) or self._roster.adopt(session)
        if live.session.state in ("ended", "disconnected"):
            transitions.begin(live.session, time.time())
            live.limit(None)
        hosted = self.hosted[session.id] = Hosted(live, provider, runtime, saved)
        hosted.released.add_done_callback(lambda _: self._forget(hosted))
        return hosted

    def _forget(self, hosted: Hosted) -> None:
        if self.hosted.get(hosted.live.session.id) is hosted:
            del self.hosted[hosted.live.session.id]

    async def _environment(self, session: Session, request: requests.Launch) -> dict[str, str]:
        markers = [marker for provider in self._providers.values() for marker in provider.parent_markers]
        given = request.env if request.env is not None else await self.login.get()
        own = {"ROOST_SESSION": session.id, "ROOST_HOME": str(self._home.path)}
        return environment.for_agent(given, markers, session.cwd) | own

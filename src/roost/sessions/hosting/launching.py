"""From a session and its provider's plan to a running holder."""

import asyncio
import shutil
from collections.abc import Mapping
from pathlib import Path

from roost.model import requests
from roost.model.errors import Conflict, Invalid, NotFound
from roost.model.item import Item
from roost.model.session import Session
from roost.providers.base import Launch, Provider
from roost.sessions.conversations import Conversations
from roost.sessions.folders import existing_folder
from roost.sessions.hosting import environment, homes, pane_reports
from roost.sessions.hosting.hosts import Hosts
from roost.sessions.hosting.secret_arguments import SecretArguments
from roost.sessions.live import LiveSession
from roost.sessions.saved import Note, Saved, write_note
from roost.terminal.link import end_holder_and_wait
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Spec, check_size
from roost.terminal.viewers import Viewer

_FIRST_VIEWER_SECONDS = 60.0


class Launcher:
    """Starts a session's agent in a new runtime, with its environment and arguments."""

    def __init__(
        self,
        hosts: Hosts,
        conversations: Conversations,
        login: environment.LoginEnvironment,
        secret_arguments: SecretArguments,
    ) -> None:
        self.secret_arguments = secret_arguments
        self.first_viewers: dict[str, Viewer] = {}
        """Kept for whoever launched with `attach`, even if the program has ended by the time they come."""
        self._hosts, self._conversations, self._login = hosts, conversations, login
        self._roster = conversations.roster

    async def environment(self, session: Session, request: requests.Launch) -> dict[str, str]:
        markers = [marker for each in self._roster.providers.values() for marker in each.parent_markers]
        given = request.env if request.env is not None else await self._login.get()
        own = {"ROOST_SESSION": session.id, "ROOST_HOME": str(self._hosts.home.path)}
        return environment.for_agent(given, markers, session.cwd) | own

    async def launch(
        self,
        provider: Provider,
        session: Session,
        request: requests.Launch,
        continues: Session | None = None,
        before: Item | None = None,
    ) -> LiveSession:
        """Start the agent. `continues` is the session itself for a resume, and its parent for a fork."""
        check_size(request.cols, request.rows)
        args = self.secret_arguments.revealed(session.args)
        await provider.prepare()
        existing_folder(session.cwd)
        self._roster.log.commit()  # an agent that could not be written down would be lost at once
        env = await self.environment(session, request)
        if continues:
            env = homes.with_home(env, await asyncio.to_thread(homes.home_of, provider, continues, env))
        if continues is session:
            await self._refuse_if_open(provider, session, env)
        found = program(provider, env, session.program)
        launch = Launch(found, args, session.cwd, env, self._hosts.folder(session.id))
        if before and continues and self._is_first(continues, before):
            launch.args = provider.flags.on_resume(args)
        elif continues:
            launch.resume, launch.transcript_path = continues.native_id, continues.transcript_path
            launch.fork, launch.before = continues is not session, before
        session.home_variables = homes.home_in(provider, env)
        runtime = await _start(provider, launch, session, request)
        if request.attach:
            self._keep_first_viewer(session.id, runtime.add_viewer(from_start=True))
        live = self._roster.live.get(session.id) or self._roster.adopt(session)
        live.begin()
        return self._hosts.join(live, provider, runtime, Saved(memory=launch.memory)).live

    def _is_first(self, session: Session, prompt: Item) -> bool:
        prompts = self._roster.log.tables.items.prompts(session.id)
        return all(other.position >= prompt.position for other in prompts)

    async def _refuse_if_open(self, provider: Provider, session: Session, env: Mapping[str, str]) -> None:
        """Raise `Conflict` if another process has the conversation open: two must not write to it."""
        history, native_id = provider.history, session.native_id
        if not (history and native_id):
            return
        if (other := self._conversations.driven(native_id)) and other is not session:
            raise Conflict(
                f"The session {other.id} has this conversation open. Go on there, or stop it first."
            )
        hosted_until = self._roster.log.tables.sessions.hosted_until(session.machine, session.cwd)
        found = await asyncio.to_thread(history.opened_by, native_id, env, hosted_until)
        if found or native_id in await asyncio.to_thread(history.running, env):
            process = found or "another process"
            raise Conflict(f"This conversation is open outside Roost, in {process}. End it there first.")

    def _keep_first_viewer(self, session_id: str, viewer: Viewer) -> None:
        def give_up() -> None:
            if self.first_viewers.get(session_id) is viewer:
                self.first_viewers.pop(session_id).close()

        if earlier := self.first_viewers.get(session_id):
            earlier.close()
        self.first_viewers[session_id] = viewer
        asyncio.get_running_loop().call_later(_FIRST_VIEWER_SECONDS, give_up)


def program(provider: Provider, env: Mapping[str, str], chosen: str | None = None) -> str:
    """The full path of the agent: `chosen` for as long as that exists, or else the one on PATH."""
    info = provider.info
    if info.command is None:
        return ""
    found = shutil.which(chosen or "") or shutil.which(info.command, path=env.get("PATH"))
    if found is None:
        cure = f"Install it: {info.install_hint}" if info.install_hint else "Install it, or add it to PATH."
        raise NotFound(f"{info.title} is not installed: there is no `{info.command}` on PATH. {cure}")
    return str(Path(found).absolute())


async def _start(provider: Provider, launch: Launch, session: Session, request: requests.Launch) -> Runtime:
    """Start the runtime in an emptied folder, of which nothing is left if it fails."""
    folder = launch.folder
    folder.remove()
    folder.create()

    async def run(spec: Spec) -> Runtime:
        spec.cols, spec.rows = request.cols, request.rows
        pane_reports.offer(spec, folder, session.id)
        # First, so that a crash at any point leaves it recoverable.
        write_note(folder, Note(session, Saved(memory=launch.memory)))
        return await Runtime.launch(folder, spec)

    try:
        if launch.fork:
            await provider.prepare_fork(launch)
        planned = provider.plan(launch)
        try:
            return await run(planned)
        except Invalid as error:
            if not (planned.companions and (instead := provider.fallback(launch, str(error)))):
                raise
            await end_holder_and_wait(folder)
            return await run(instead)
    except BaseException:
        folder.remove()
        raise

"""Taking over a watch-only session: its process outside Roost is ended, and the conversation resumed here.

That process is asked to end, never killed, and only when it is surely the one and has no work under way.
"""

import asyncio
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil

from roost.model import requests
from roost.model.errors import Conflict
from roost.model.launching import OutsideProcess, TakeOver
from roost.providers.base import Provider
from roost.providers.driving.elsewhere import command_line
from roost.providers.history import History
from roost.providers.registry import Registry
from roost.sessions.folders import existing_folder
from roost.sessions.history.watch_only import WATCH_ONLY, WatchOnly
from roost.sessions.hosting.environment import LoginEnvironment
from roost.sessions.hosting.launching import program
from roost.sessions.hosting.secret_arguments import SecretArguments
from roost.sessions.hosting.supervisor import Supervisor
from roost.sessions.live import LiveSession
from roost.terminal.processes import group_of, is_stopped, program_processes, terminal_of
from roost.terminal.spec import check_size

_STILL_SECONDS = 0.5  # an agent is idle for a moment between two turns that follow each other
_END_SECONDS = 15.0
# No mouse, focus or extended keys; a cursor; the main screen. The cursor is saved first, to stay where it is
# if that screen shows already.
_PLAIN_TERMINAL = "\x1b[?1000;1002;1003;1004;1006l\x1b[<u\x1b[>4m\x1b[?25h\x1b7\x1b[?1049l\x1b[<u"
_UNSURE = "Roost cannot tell for certain which terminal has it open. End it there, then resume it here."
_NOT_IDLE = {
    "working": "It is in the middle of a turn. Take it over when that has ended.",
    "blocked": "It waits for an answer in its terminal. Give that first, then take it over.",
}
_MAY_BE_BUSY = "It may be running a command, or waiting for an answer. Take it over when it is idle."


@dataclass
class _Outside:
    process: psutil.Process
    """It knows when it began, so no signal reaches a later process with its id."""
    terminal: str
    program: str
    args: list[str]
    env: dict[str, str]


class TakeOvers:
    """Finds the process that has a watch-only session open, ends it, and resumes the session here."""

    def __init__(
        self,
        providers: Registry,
        watch_only: WatchOnly,
        supervisor: Supervisor,
        login: LoginEnvironment,
        secret_arguments: SecretArguments,
    ) -> None:
        self._providers, self._watch_only, self._supervisor = providers, watch_only, supervisor
        self._login, self._secret_arguments = login, secret_arguments
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def preview(self, live: LiveSession) -> OutsideProcess:
        provider, outside = await self._find(live)
        return OutsideProcess(outside.process.pid, outside.terminal, provider.masked(outside.args))

    async def take(self, live: LiveSession, request: TakeOver) -> None:
        session = live.session
        async with self._turns[session.id]:
            provider, outside = await self._find(live)
            if request.pid not in (None, outside.process.pid):
                raise Conflict("Another process has it open by now. Look again, then take it over.")
            # Whatever would keep it from starting here must show while it still runs there.
            check_size(request.cols, request.rows)
            existing_folder(session.cwd)
            usual = shutil.which(provider.info.command or "", path=outside.env.get("PATH"))
            chosen = outside.program if os.path.isabs(outside.program) and outside.program != usual else None
            program(provider, outside.env, chosen)
            assert provider.history and session.native_id
            with self._secret_arguments.hidden(session.provider, outside.args) as args:
                env = await self._login.get()
                await asyncio.to_thread(_end, outside, provider.history, session.native_id, env)
                _tell(outside.terminal, f"roost: Taken over. `roost attach {session.id}` shows it here.")
                await self._watch_only.look()
                session.args, session.program = args, chosen
                live.publish()
                launch = requests.Launch(outside.env, request.cols, request.rows, request.attach)
                await self._supervisor.resume(live, launch)

    async def _find(self, live: LiveSession) -> tuple[Provider, _Outside]:
        await self._watch_only.look()
        session = live.session
        if session.limitation != WATCH_ONLY or not session.native_id:
            raise Conflict("This session is not watch-only, so there is nothing to take over.")
        provider = self._providers.launchable(session.provider)
        return provider, await asyncio.to_thread(
            _identify, provider, session.native_id, await self._login.get()
        )


def _identify(provider: Provider, native_id: str, env: Mapping[str, str]) -> _Outside:
    """The process in a terminal that has this conversation open. Raises `Conflict` if that is unsure.

    A server, or an editor's panel, has no terminal or no such command line, and may serve others too.
    """
    pid = provider.history.pids(env).get(native_id) if provider.history else None
    with suppress(psutil.Error):
        if pid and (process := psutil.Process(pid)).uids().real == os.getuid():
            words = command_line(provider.info.command or "", process.cmdline())
            if words and (terminal := terminal_of(process)) and provider.flags.converses(words[1:]):
                kept = provider.flags.on_resume(words[1:])
                return _Outside(process, terminal, words[0], kept, process.environ())
    raise Conflict(_UNSURE)


def _end(outside: _Outside, history: History, native_id: str, env: Mapping[str, str]) -> None:
    process = outside.process
    try:
        _refuse_unless_idle(process, history, native_id, env)
        time.sleep(_STILL_SECONDS)
        below = process.children(recursive=True)  # under a launcher, the real program is one of these
        family = [process, *(each for each in program_processes([group_of(process.pid)]) if each in below)]
        _refuse_unless_idle(process, history, native_id, env)
        process.terminate()
        for real in family[1:]:  # not every launcher hands the signal on
            with suppress(psutil.NoSuchProcess):
                real.terminate()
    except psutil.Error as error:
        raise Conflict(_UNSURE) from error
    deadline = time.monotonic() + _END_SECONDS
    while any(map(_is_alive, family)):
        if time.monotonic() > deadline:
            raise Conflict("It was asked to end, but still runs. End it there, then resume it here.")
        time.sleep(0.05)


def _refuse_unless_idle(
    process: psutil.Process, history: History, native_id: str, env: Mapping[str, str]
) -> None:
    if is_stopped(process):
        raise Conflict("It is suspended. Run `fg` in its terminal, then take it over.")
    if job := _job_of(process):
        raise Conflict(f"It still runs `{job}`. Wait for that, or end it there.")
    if reason := history.why_not_end(native_id, env):
        raise Conflict(reason)
    held = [each for each, pid in history.pids(env).items() if pid == process.pid]
    if native_id not in held:
        raise Conflict(_UNSURE)
    for state in map(history.running(env).get, held):
        if state != "idle":
            raise Conflict(_NOT_IDLE.get(state or "", _MAY_BE_BUSY))


def _job_of(process: psutil.Process) -> str | None:
    """A command that the agent is running. Those get their own process session; its tool servers do not."""
    for child in process.children(recursive=True):
        with suppress(psutil.Error, OSError):
            if _is_alive(child) and os.getsid(child.pid) != os.getsid(process.pid):
                return str(child.name())
    return None


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _tell(terminal: str, text: str) -> None:
    """Leave word for whoever returns to the terminal, which an agent that is ended may not have put back."""
    with suppress(OSError), open(os.open(terminal, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK), "w") as file:
        file.write(f"{_PLAIN_TERMINAL}\r\n{text}\r\n")

"""The SSH link: the system's `ssh` runs `roost machine serve` there, which relays to that daemon."""

import asyncio
import os
import re
import shlex
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import NoReturn

from roost import __version__
from roost.machines import ssh_options
from roost.machines.errors import LinkError
from roost.machines.multiplexer import Multiplexer
from roost.model import wire
from roost.model.errors import Invalid
from roost.model.machine import GREETING, PROTOCOL, SHUT_DOWN_STATUS, NewMachine
from roost.system.tasks import first_to_end, spawn, within

# A command run by sshd gets none of what a login shell adds to PATH.
_USUAL_PLACES = "$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"
_INSTALL = "the same way as here (Roost's README has the command)"
_NOISE_LINES = 1000
_ERROR_BYTES = 8192


def checked(request: NewMachine) -> NewMachine:
    target = request.target.strip()
    if not re.fullmatch(r"\w[\w.@:/%+\[\]-]{0,254}", target):
        raise Invalid(
            f"{target[:100]!r} is not an SSH target. Write HOST, USER@HOST or ssh://USER@HOST:PORT, "
            "and put other options in ~/.ssh/config."
        )
    command = (request.command or "").strip()
    if not re.fullmatch(r"[^'\\\x00-\x1f]{0,1000}", command):
        raise Invalid("The command is not the path of a program. Give the path of `roost` on that machine.")
    return NewMachine(target, request.name, command or None)


class SshLink:
    """The `Link` to a machine over SSH, with one `ssh` process for each try."""

    streamed = False
    patience = 120.0  # its daemon may have to start

    def __init__(self, given: NewMachine, login: Callable[[], Awaitable[Mapping[str, str]]]) -> None:
        self._target = given.target
        self._command = given.command or "roost"
        self._login = login
        self._was_shut_down = False

    def renew(self) -> None:
        self._was_shut_down = False

    async def carry(self, multiplexer: Multiplexer) -> NoReturn:
        ssh = await self._start()
        assert ssh.stdin and ssh.stdout and ssh.stderr
        said = bytearray()
        listening = spawn(_keep_end(ssh.stderr, said))
        try:
            with suppress(ConnectionError):
                if await self._greeted(ssh.stdout):
                    self._was_shut_down = False
                    await first_to_end(_receive(ssh.stdout, multiplexer), _send(multiplexer, ssh.stdin))
            await asyncio.wait([listening], timeout=2)  # a ControlMaster keeps the pipe open
            with suppress(TimeoutError):
                await within(ssh.wait(), 2)
            raise self._explain(ssh.returncode, said.decode(errors="replace"))
        finally:
            listening.cancel()
            ssh.stdin.close()
            with suppress(ProcessLookupError):
                ssh.kill()

    async def _start(self) -> asyncio.subprocess.Process:
        # The outer quotes mean the same in every login shell, fish and csh too.
        program = shlex.quote(self._command.removeprefix("~/"))
        serve = "machine serve --no-start" if self._was_shut_down else "machine serve"
        home = '"$HOME"/' if self._command.startswith("~/") else ""
        script = f'PATH="$PATH:{_USUAL_PLACES}"; exec {home}{program} {serve}'
        env = {**os.environ, **await self._login()}
        try:
            return await asyncio.create_subprocess_exec(
                "ssh",
                *await ssh_options.arguments(["--", self._target], env),
                f"sh -c {shlex.quote(script)}",
                env=env,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            cause = f"`ssh` cannot be run ({error.strerror}). Install OpenSSH's client on this machine."
            raise LinkError(cause, final=True) from error

    async def _greeted(self, output: asyncio.StreamReader) -> bool:
        """Read up to Roost's greeting, and say whether it came. Start-up files may print anything first."""
        for _ in range(_NOISE_LINES):
            with suppress(ValueError):
                if not (line := await output.readline()):
                    return False
                if greeting := wire.foreign_object(line.partition(GREETING.encode())[2]):
                    if greeting.get("protocol") not in range(1, PROTOCOL + 1):
                        raise self._wrong_version(f"Roost {str(greeting.get('version'))[:40]}")
                    return True
        raise LinkError(f"The login shell on {self._target} prints without end. Quieten it.", final=True)

    def _wrong_version(self, theirs: str) -> LinkError:
        return LinkError(
            f"{self._target} has {theirs}, which cannot link with Roost {__version__} here. Install the same "
            "version on both, then run `roost shutdown` on the one that changed; its agents keep running.",
            final=True,
        )

    def _explain(self, status: int | None, said: str) -> LinkError:
        target, last = self._target, said.strip().rpartition("\n")[2].strip().rstrip(".")[:300]
        if "REMOTE HOST IDENTIFICATION HAS CHANGED" in said:
            cure = f"Run `ssh {target}` in a terminal, and find out why before you replace the old key"
            return LinkError(f"The host key of {target} has changed. {cure}.", final=True)
        if "Host key verification failed" in said:
            cure = f"Run `ssh {target}` in a terminal once, check the fingerprint and accept it"
            return LinkError(f"The host key of {target} is not known yet. {cure}.", final=True)
        if status == 255 and re.search(r"Permission denied \(|Too many authentication failures", said):
            cure = f"Run `ssh-copy-id {target}`, or `ssh-add` if your key has a passphrase"
            return LinkError(f"{target} refused the login, and Roost types no password. {cure}.", final=True)
        if status in (126, 127):
            cure = f"Install it there {_INSTALL}, or give its path with --command"
            return LinkError(f"Roost is not installed on {target} ({last}). {cure}.", final=True)
        if re.search(r"no command 'machine'|invalid choice: 'serve'|older than its command", said):
            return self._wrong_version("an older Roost")
        if status == SHUT_DOWN_STATUS:
            self._was_shut_down = True
            return LinkError(f"Roost was shut down on {target}. Reconnect starts it again.")
        if last.startswith("roost: "):
            return LinkError(f"On {target}: {last.removeprefix('roost: ')}.")
        cause = f" ({last.removeprefix('ssh: ')})" if last else ""
        return LinkError(f"There is no connection to {target}{cause}. Check that `ssh {target}` works.")


async def _receive(output: asyncio.StreamReader, multiplexer: Multiplexer) -> None:
    while data := await output.read(256 * 1024):
        multiplexer.feed(data)


async def _send(multiplexer: Multiplexer, pipe: asyncio.StreamWriter) -> None:
    while data := await multiplexer.drain():
        if pipe.is_closing():
            return
        pipe.write(data)
        await pipe.drain()


async def _keep_end(errors: asyncio.StreamReader, said: bytearray) -> None:
    while data := await errors.read(_ERROR_BYTES):
        said[:] = (said + data)[-_ERROR_BYTES:]

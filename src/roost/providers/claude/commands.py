"""The commands and skills of a running Claude Code.

It tells them only to a client of its SDK protocol. So a second, headless one is started with the same folder
and environment, with no hooks, MCP servers or transcript, and is asked nothing else.
"""

import asyncio
import os
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

import psutil

from roost.model import wire
from roost.model.errors import Invalid, Unavailable
from roost.model.item import one_line
from roost.model.message import Message
from roost.model.session import Command
from roost.providers.claude import screen
from roost.providers.claude.launch import FLAGS
from roost.providers.driving.composer import Composer
from roost.providers.driving.keyboard import is_slash_command
from roost.providers.driving.receipts import Receipts
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.fields import object_in, objects_in, text_in
from roost.providers.reporter import Reporter

_HEADLESS = """--print --input-format stream-json --output-format stream-json --verbose --strict-mcp-config
    --no-session-persistence --settings {"disableAllHooks":true}"""
_SOURCES = """--plugin-dir --add-dir --setting-sources --disable-slash-commands --bare --safe-mode
    --restricted"""
_REQUEST = b'{"type":"control_request","request_id":"commands","request":{"subtype":"initialize"}}\n'
_SECONDS = 20
_FRESH_SECONDS = 20.0
_REFUSAL_SECONDS = 5.0


@dataclass
class Commands:
    """Lists the commands that a message can run, and tries out those that are not listed."""

    _report: Reporter
    _terminal: HostedTerminal
    _receipts: Receipts
    on_trial: Message | None = None
    """An unlisted command that is being sent. Claude may have it all the same, as one that opens a panel."""
    _listed: tuple[Command, ...] = ()
    _listed_at: float = -inf
    _listing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def listed(self) -> list[Command]:
        async with self._listing:
            if time.monotonic() - self._listed_at > _FRESH_SECONDS:
                pid, program = self._terminal.runtime.pid, self._report.session.program
                self._listed = tuple(await asyncio.to_thread(_of_process, pid, program or "claude"))
                self._listed_at = time.monotonic()
        return list(self._listed)

    async def is_in_doubt(self, message: Message) -> bool:
        if self._report.session.state != "idle" or not is_slash_command(message.text):
            return False
        with suppress(Unavailable):
            return all(message.text.split()[0] != f"/{each.name}" for each in await self.listed())
        return True

    async def try_out(self, message: Message, composer: Composer) -> None:
        """Send an unlisted command, and see whether Claude has it.

        Claude begins on an unknown command as on any other, and only then says that it has none.
        """
        name, lines = message.text.split()[0], self._terminal.screen.lines

        def is_settled() -> bool:
            if message not in self._report.in_flight or self._report.session.state == "blocked":
                return True
            return (said := screen.said(lines())) != before and screen.refusal(said, name) is not None

        before, self.on_trial = screen.said(lines()), message
        try:
            await composer.send(message)
            await self._terminal.shows(is_settled, _REFUSAL_SECONDS)
        finally:
            self.on_trial = None
        if refusal := screen.refusal(screen.said(lines()), name):
            raise Invalid(refusal)
        if not composer.holds(message):
            self._receipts.taken(message)


def _of_process(pid: int, program: str) -> list[Command]:
    """The commands of a running Claude, as a headless twin lists them.

    It blocks. A headless Claude trusts any folder, so ask only once the user has trusted this one.
    """
    try:
        process = psutil.Process(pid)
        env, options = process.environ(), FLAGS.split(process.cmdline()[1:]).options
        sources = [word for option in options if option.name in _SOURCES.split() for word in option.words]
        argv = [shutil.which(program, path=env.get("PATH", os.defpath)) or process.exe(), *_HEADLESS.split()]
        done = subprocess.run(
            [*argv, *sources],
            input=_REQUEST,
            cwd=process.cwd(),
            env=env,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (psutil.Error, OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable("Claude Code did not list its commands. Try again.") from error
    for line in done.stdout.splitlines():
        match wire.foreign_object(line):
            case {"type": "control_response", "response": {"response": reply}}:
                return [
                    Command(name, one_line(text_in(each.get("description"))))
                    for each in objects_in(object_in(reply).get("commands"))
                    if not text_in(each.get("description")).startswith("(removed)")
                    for name in map(text_in, [*(each.get("aliases") or ()), each.get("name")])
                    if name and not name.startswith("_")
                ]
    raise Unavailable("Claude Code did not list its commands. Try again.")

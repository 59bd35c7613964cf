"""Types queued messages into a program of which Roost knows nothing but its state."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from roost.model import wire
from roost.model.errors import Conflict
from roost.model.session import State
from roost.providers.base import HostedDriver
from roost.providers.driving import keyboard
from roost.providers.driving.box import InputBox
from roost.providers.driving.composer import Typed
from roost.providers.driving.driver import TypedDriver
from roost.providers.driving.receipts import Receipts
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.reporter import Reporter
from roost.providers.shell.draft import Draft
from roost.terminal.runtime import Runtime
from roost.terminal.status import Status

_LINE_BYTES = 1000  # a terminal in line mode drops the rest of a line: past 1024 bytes on macOS
_REACTION_SECONDS = 2.0  # after a person's Enter the state is about to change
_ECHO_SECONDS = 2.0
_PASTE_SECONDS = 0.2  # many programs take an Enter that follows text at once for a part of it


@dataclass
class Memory:
    draft: Draft = field(default_factory=Draft)
    typed: Typed = field(default_factory=Typed)
    left_text: bool = False
    """Roost has typed something that the program has not been seen to take."""
    jobs: list[int] = field(default_factory=list)


class BlindLine(HostedTerminal, InputBox):
    """A terminal whose input line cannot be read. The keys that it was given tell what that may hold."""

    is_watched = False
    occupied = "Its terminal may hold unsent text. Submit it, or clear it with Ctrl+C"

    def __init__(self, report: Reporter, runtime: Runtime, memory: Memory) -> None:
        super().__init__(runtime)
        self._report, self._memory = report, memory
        self.reacts_by = 0.0
        runtime.watch_keys(self._on_keys)

    def draft(self, screen: object) -> str:
        may_hold_text = self._memory.draft.exists or self._memory.left_text or time.time() < self.reacts_by
        return "…" if may_hold_text else ""

    def holds(self, draft: str, text: str) -> bool:
        return bool(self._memory.typed.unsent)

    def is_command(self, text: str) -> bool:
        return False

    async def paste(self, pieces: Iterable[str]) -> None:
        text = "".join(pieces).lstrip("\n")
        typable = "\n" not in text and "\t" not in text and len(text.encode()) <= _LINE_BYTES
        # A line editor turns bracketed paste on a moment after its program has said that it is idle.
        if not await self.shows(lambda: typable or self.screen.bracketed_paste, _ECHO_SECONDS):
            raise Conflict(
                "This program has no bracketed paste, so it takes only one line, without tabs and of at most "
                f"{_LINE_BYTES} bytes. Shorten the message, or attach it as a file."
            )
        self._memory.left_text = True
        self._report.changed()
        self.runtime.write(keyboard.paste(text) if self.screen.bracketed_paste else text.encode())
        await self.runtime.screen_change(_ECHO_SECONDS)
        await asyncio.sleep(_PASTE_SECONDS)

    def _on_keys(self, keys: bytes) -> None:
        memory, existed = self._memory, self._memory.draft.exists
        if self._report.session.state == "blocked" and not memory.draft.pasting:
            return  # they answer a dialog
        if ended := memory.draft.take(keys):
            memory.left_text, self.reacts_by = False, time.time() + _REACTION_SECONDS
        if ended or memory.draft.exists != existed:
            self._report.changed()


class Typist(TypedDriver):
    """Drives a program by typing. Its state is what it reports, and a turn that begins is the receipt."""

    memory: Memory
    box: BlindLine

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self.terminal = self.box = BlindLine(report, runtime, self.memory)
        self.typed, self.receipts = self.memory.typed, Receipts(report)

    def look(self) -> State:
        super().look()
        return self.report.session.state

    def on_state(self) -> None:
        self.box.reacts_by = 0.0
        if self.report.session.state in ("working", "blocked"):
            self._confirm()

    def on_status(self, status: Status) -> None:
        if not status.id and status.state in ("done", "error"):  # a turn too short to be called working
            self._confirm()
        HostedDriver.on_status(self, status)

    def _confirm(self) -> None:
        if self.memory.left_text and not self.typed.unsent:
            self.memory.left_text = False
            for message in self.report.in_flight:  # once it is unconfirmed, a turn may be someone else's
                self.receipts.taken(message)

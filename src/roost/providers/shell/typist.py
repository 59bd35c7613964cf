"""Types queued messages into a program of which Roost knows nothing but its state."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from roost.model import wire
from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.message import Message
from roost.providers.base import HostedDriver, NotSent
from roost.providers.driving import keyboard, outgoing
from roost.providers.reporter import Reporter
from roost.providers.shell.draft import Draft
from roost.terminal.runtime import Runtime
from roost.terminal.status import Status

_LINE_BYTES = 1000  # a terminal in line mode drops the rest of a line: past 1024 bytes on macOS
_REACTION_SECONDS = 2.0  # after a person's Enter the state is about to change
_ECHO_SECONDS = 2.0
_PASTE_SECONDS = 0.2  # many programs take an Enter that follows text at once for a part of it


@dataclass
class Entered:
    message: str
    text: str


@dataclass
class Memory:
    draft: Draft = field(default_factory=Draft)
    left_text: bool = False
    """Roost has typed something that the program has not been seen to take."""
    entered: Entered | None = None
    jobs: list[int] = field(default_factory=list)


class Typist(HostedDriver):
    memory: Memory

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._reacts_by = 0.0
        runtime.watch_keys(self._on_keys)

    def look(self) -> None:
        """Bring the state up to date, just before a key is typed."""

    def hold(self, message: Message) -> str | None:
        if self.memory.draft.exists or self.memory.left_text:
            return "Its terminal may hold unsent text. Submit it, or clear it with Ctrl+C"
        return "Someone has just typed in its terminal" if time.monotonic() < self._reacts_by else None

    async def send(self, message: Message) -> None:
        text = keyboard.as_text(message.prompt).strip("\n")
        async with self.runtime.exclusive_input():
            await outgoing.settle(self.runtime)
            keys = await self._keys_for(text)
            if reason := self.hold(message) or (not self._is_idle() and "The program is no longer idle"):
                raise NotSent(reason)
            self.memory.left_text = True
            self.report.changed()
            self.runtime.write(keys)
            await self.runtime.screen_change(_ECHO_SECONDS)
            await asyncio.sleep(_PASTE_SECONDS)
            await self.runtime.sync()
            if not self._is_idle():
                raise Conflict(
                    "The program stopped being idle, so the text was typed but not submitted. "
                    "Look in its terminal."
                )
            self.memory.entered = Entered(message.id, message.prompt)
            self.report.changed()
            self.runtime.write(b"\r")

    def on_state(self) -> None:
        self._reacts_by = 0.0
        if self.report.session.state in ("working", "blocked"):
            self._confirm()

    def on_status(self, status: Status) -> None:
        if not status.id and status.state in ("done", "error"):  # a turn too short to be called working
            self._confirm()
        super().on_status(status)

    def _confirm(self) -> None:
        if entered := self.memory.entered:
            self.memory.entered, self.memory.left_text = None, False
            # Once it is unconfirmed, a turn may as well be someone else's.
            if any(message.id == entered.message for message in self.report.in_flight):
                item = Item(f"message-{entered.message}", time.time(), "user", entered.text)
                self.report.item(item, message=entered.message)

    def _is_idle(self) -> bool:
        self.look()
        return self.report.session.state == "idle"

    async def _keys_for(self, text: str) -> bytes:
        screen = self.runtime.screen
        typable = "\n" not in text and "\t" not in text and len(text.encode()) <= _LINE_BYTES
        # A line editor turns bracketed paste on a moment after its program has said that it is idle.
        if await outgoing.screen_shows(self.runtime, lambda: screen.bracketed_paste, 0 if typable else 2):
            return keyboard.paste(text)
        if not typable:
            raise Conflict(
                "This program has no bracketed paste, so it takes only one line, without tabs and of at most "
                f"{_LINE_BYTES} bytes. Shorten the message, or attach it as a file."
            )
        return text.encode()

    def _on_keys(self, keys: bytes) -> None:
        memory = self.memory
        if self.report.session.state == "blocked" and not memory.draft.pasting:
            return  # they answer a dialog
        existed = memory.draft.exists
        if ended := memory.draft.take(keys):
            memory.left_text = False
            self._reacts_by = time.monotonic() + _REACTION_SECONDS
        if ended or memory.draft.exists != existed:
            self.report.changed()

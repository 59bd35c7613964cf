"""Typing a message into an agent's input box, so that it can neither join a draft nor answer a dialog."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.base import NotSent
from roost.providers.driving import keyboard
from roost.terminal.runtime import Runtime

DRAFT = "There is a draft in the terminal; send or clear it there"
_ENDING_CHARS = 40
_DRAW_SECONDS = 30.0


@dataclass
class Typed:
    unsent: str = ""
    """The digest of the message that was typed and is not submitted yet."""
    last: str = ""
    """The ending of the last one that was submitted."""


class Composer(ABC):
    """`obstacle` says why the agent must not be given a message at this instant."""

    def __init__(self, runtime: Runtime, typed: Typed, obstacle: Callable[[Message], str | None]) -> None:
        self.submitting: Message | None = None
        self._runtime = runtime
        self._typed = typed
        self._obstacle = obstacle

    @abstractmethod
    def draft(self) -> str | None:
        """The text in the input box; None if no input box is on the screen."""

    @abstractmethod
    def holds(self, message: Message) -> bool:
        """Whether the box shows this message."""

    @abstractmethod
    def _keys(self, message: Message) -> bytes: ...

    @abstractmethod
    async def _submit(self, message: Message) -> None: ...

    def hold(self, message: Message) -> str | None:
        draft = self.draft()
        if draft is None:
            return "The terminal does not show its input box"
        left_over = self._typed.unsent == _digest(message) and self.holds(message)
        return DRAFT if draft and not left_over else None

    async def send(self, message: Message) -> None:
        async with self._runtime.exclusive_input():
            await keyboard.settle(self._runtime)
            if reason := self._obstacle(message) or self.hold(message):
                raise NotSent(reason)
            if not self.draft():
                self._typed.unsent = _digest(message)
                await self._paste(message)
            if reason := self._obstacle(message):
                raise NotSent(reason)  # the text stays in the box, and is submitted when the way is clear
            if not self.holds(message):
                raise NotSent("The agent did not show the message as it was typed")
            self._typed.unsent, self._typed.last, self.submitting = "", ending(message.prompt), message
            try:
                await self._submit(message)
            finally:
                self.submitting = None

    async def _paste(self, message: Message) -> None:
        runtime = self._runtime
        runtime.write(self._keys(message))
        await runtime.sync()
        # Submitting in the same breath is ignored now and then.
        await keyboard.screen_shows(
            runtime, lambda: self.holds(message) or self._obstacle(message), _DRAW_SECONDS
        )
        await runtime.sync()


def _digest(message: Message) -> str:
    """Of the whole text: an edited message, or the one behind a cancelled one, may end the same."""
    return hashlib.sha256(message.prompt.encode(errors="replace")).hexdigest()


def ending(text: str) -> str:
    """A long message scrolls in the box, so only its end can be checked."""
    return normalised(text)[-_ENDING_CHARS:]

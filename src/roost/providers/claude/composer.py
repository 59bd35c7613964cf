"""Typing a message into Claude Code's input box, so that it can neither join a draft nor answer a dialog."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers import keyboard
from roost.providers.base import NotSent
from roost.providers.claude import screen
from roost.terminal.runtime import Runtime

# Ctrl+X Enter submits like Enter, but confirms no dialog and does not turn a last backslash into a newline.
_SUBMIT = b"\x18\r"
_CLEAR = b"\x03"
# A longer paste is wrapped in a tag that tells the model to trust it less.
_PASTE_CHARS = 500
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")  # Claude would hold the message for review
_ENDING_CHARS = 40
_DRAW_SECONDS = 30.0
_TAKE_SECONDS = 3.0
_PRESSES = 3
DRAFT = "There is a draft in the terminal; send or clear it there"


@dataclass
class Typed:
    unsent: str = ""
    """The ending of the message that was typed and is not submitted yet."""
    last: str = ""
    """The ending of the last one that was submitted."""
    echoes: dict[str, str] = field(default_factory=dict)
    """By message, the text that Claude took, where that differs: it turns an image's path into the image."""


class Composer:
    def __init__(self, runtime: Runtime, typed: Typed, obstacle: Callable[[Message], str | None]) -> None:
        self.submitting: Message | None = None
        self._runtime = runtime
        self._typed = typed
        self._obstacle = obstacle

    def hold(self, message: Message) -> str | None:
        draft = screen.draft(self._runtime.screen)
        if draft is None:
            return "The terminal does not show its input box"
        left_over = self._typed.unsent == _ending(message.prompt) and self._shows(self._typed.unsent)
        return DRAFT if draft and not left_over else None

    async def send(self, message: Message) -> None:
        runtime, ending = self._runtime, _ending(message.prompt)
        async with runtime.exclusive_input():
            await keyboard.settle(runtime)
            if reason := self._obstacle(message) or self.hold(message):
                raise NotSent(reason)
            if not screen.draft(runtime.screen):
                self._typed.unsent = ending
                await self._paste(message)
            if reason := self._obstacle(message):
                raise NotSent(reason)  # the text stays in the box, and is submitted when the way is clear
            if not self._shows(ending):
                raise NotSent("Claude Code did not show the message as it was typed")
            self._typed.unsent, self._typed.last, self.submitting = "", ending, message
            try:
                await self._submit(message, ending)
            finally:
                self.submitting = None

    async def clear_returned_prompt(self, interrupted_at: float) -> None:
        """An early interrupt puts the prompt back in the box. It is in the chat, and would hold the queue."""
        runtime = self._runtime
        async with runtime.exclusive_input():
            await keyboard.screen_shows(runtime, lambda: self._shows(self._typed.last), _TAKE_SECONDS / 6)
            if runtime.last_typed_at < interrupted_at and self._shows(self._typed.last):
                runtime.write(_CLEAR)
                await keyboard.screen_shows(runtime, lambda: not screen.draft(runtime.screen), _TAKE_SECONDS)

    async def _paste(self, message: Message) -> None:
        runtime, ending = self._runtime, _ending(message.prompt)
        lines = keyboard.as_text(_INVISIBLE.sub("", message.prompt)).rstrip().splitlines(keepends=True)
        pieces = [line[at : at + _PASTE_CHARS] for line in lines for at in range(0, len(line), _PASTE_CHARS)]
        runtime.write(b"".join(map(keyboard.paste, pieces)))
        await runtime.sync()
        # Submitting in the same breath is ignored now and then.
        await keyboard.screen_shows(
            runtime, lambda: self._shows(ending) or self._obstacle(message), _DRAW_SECONDS
        )
        await runtime.sync()

    async def _submit(self, message: Message, ending: str) -> None:
        for _ in range(_PRESSES):
            self._runtime.write(_SUBMIT)
            left = await keyboard.screen_shows(self._runtime, lambda: not self._shows(ending), _TAKE_SECONDS)
            if left or self._obstacle(message):
                return

    def _shows(self, ending: str) -> bool:
        draft = screen.draft(self._runtime.screen) or ""
        return bool(ending) and (normalised(draft).endswith(ending) or "[Image #" in draft)


def _ending(text: str) -> str:
    """A long message scrolls in the box, so only its end can be checked."""
    return normalised(text)[-_ENDING_CHARS:]

"""Claude Code's input box."""

from dataclasses import dataclass, field

from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.claude import screen
from roost.providers.driving import keyboard, outgoing

# Ctrl+X Enter submits like Enter, but confirms no dialog and does not turn a last backslash into a newline.
_SUBMIT = b"\x18\r"
_CLEAR = b"\x03"
# A longer paste is wrapped in a tag that tells the model to trust it less.
_PASTE_CHARS = 500
_TAKE_SECONDS = 3.0
_PRESSES = 3


@dataclass
class Typed(outgoing.Typed):
    echoes: dict[str, str] = field(default_factory=dict)
    """By message, the text that Claude took, where that differs: it turns an image's path into the image."""


def is_command(text: str) -> bool:
    typed = keyboard.as_visible_text(text)
    return typed.startswith("!") or keyboard.is_slash_command(typed)


class Composer(outgoing.Composer):
    def draft(self) -> str | None:
        return screen.draft(self._runtime.screen)

    def holds(self, message: Message) -> bool:
        return self._shows(outgoing.ending(message.prompt))

    async def clear_returned_prompt(self, interrupted_at: float) -> None:
        """An early interrupt puts the prompt back in the box. It is in the chat, and would hold the queue."""
        runtime = self._runtime
        async with runtime.exclusive_input():
            await outgoing.screen_shows(runtime, lambda: self._shows(self._typed.last), _TAKE_SECONDS / 6)
            if runtime.last_typed_at < interrupted_at and self._shows(self._typed.last):
                runtime.write(_CLEAR)
                await outgoing.screen_shows(runtime, lambda: not screen.draft(runtime.screen), _TAKE_SECONDS)

    def _keys(self, message: Message) -> bytes:
        lines = keyboard.as_visible_text(message.prompt).rstrip().splitlines(keepends=True)
        pieces = [line[at : at + _PASTE_CHARS] for line in lines for at in range(0, len(line), _PASTE_CHARS)]
        return b"".join(map(keyboard.paste, pieces))

    async def _submit(self, message: Message) -> None:
        ending = outgoing.ending(message.prompt)
        for _ in range(_PRESSES):
            self._runtime.write(_SUBMIT)
            left = await outgoing.screen_shows(self._runtime, lambda: not self._shows(ending), _TAKE_SECONDS)
            if left or self._obstacle(message):
                return

    def _shows(self, ending: str) -> bool:
        draft = screen.draft(self._runtime.screen) or ""
        return bool(ending) and (normalised(draft).endswith(ending) or "[Image #" in draft)

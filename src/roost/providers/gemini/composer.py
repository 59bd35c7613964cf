"""Gemini CLI's input box."""

import re

from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.driving import keyboard, outgoing
from roost.providers.gemini import screen
from roost.providers.gemini.pace import ready_for_key

_END_OF_LINE = b"\x05"  # moving the cursor closes the list of completions, which would take the Enter
_FOLDED = re.compile(r"\[PastedText:(\d+)(lines|chars)(#\d+)?\]")
_TAKE_SECONDS = 30.0
_PRESSES = 3


class Composer(outgoing.Composer):
    def draft(self) -> str | None:
        return screen.draft(self._runtime.screen.lines())

    def holds(self, message: Message) -> bool:
        shown, text = normalised(self.draft() or ""), typable(message.prompt)
        if folded := _FOLDED.fullmatch(shown):
            return int(folded[1]) == (text.count("\n") + 1 if folded[2] == "lines" else _js_length(text))
        return shown.endswith(outgoing.ending(text)) and normalised(text).endswith(shown)

    def _keys(self, message: Message) -> bytes:
        return keyboard.paste(typable(message.prompt)) + _END_OF_LINE

    async def _paste(self, message: Message) -> None:
        await super()._paste(message)
        await ready_for_key(self._runtime)

    async def _submit(self, message: Message) -> None:
        """Two Enters that are read together may submit twice, so only one that made a line is repeated."""
        for _ in range(_PRESSES):
            before = self.draft()
            self._runtime.write(b"\r")
            if not await self._leaves(before, message):
                return
            await ready_for_key(self._runtime)
            grew = len(self.draft() or "") > len(before or "")
            if not (grew and self.holds(message)) or self._obstacle(message):
                return

    async def _leaves(self, before: str | None, message: Message) -> bool:
        def has_changed() -> bool:
            draft = self.draft()  # None in the middle of a redraw too
            return draft != before and (draft is not None or bool(self._obstacle(message)))

        return await outgoing.screen_shows(self._runtime, has_changed, _TAKE_SECONDS)


def typable(text: str) -> str:
    """After a backslash, Enter makes a new line."""
    text = keyboard.as_text(text).strip()
    return f"{text} " if text.endswith("\\") else text


def _js_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2

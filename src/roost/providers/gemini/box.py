"""Gemini CLI's input box, and the keys that it takes."""

import re
from collections.abc import Iterator

from roost.model.errors import Conflict
from roost.model.outbox import normalised
from roost.providers.driving import keyboard
from roost.providers.driving.box import InputBox
from roost.providers.gemini import files, screen
from roost.terminal.screen import Screen

_FOLDED = re.compile(r"\[PastedText:(\d+)(lines|chars)(#\d+)?\]")
_IMAGE = re.compile(
    r"\[Image\s[^\]]{1,99}\]|@(?:\\.|[^\s\\]){1,999}?\.(?:png|jpe?g|gif|webp|svg|bmp)\b", re.I
)
"""The mention of an image, and the short name that the box draws in its place."""


class GeminiBox(InputBox):
    """Gemini CLI's input box, with the keys that the user has bound."""

    command_prefixes = ("/",)

    def __init__(self, bound: dict[str, str]) -> None:
        self._bound = {command: keys[0] for command, keys in files.DEFAULT_KEYS.items()} | bound
        # Moving the cursor closes the list of completions, which would take the submit key.
        self.after_paste = self._bound["cursor.end"]

    def key(self, command: str) -> str:
        if not self._bound[command]:
            raise Conflict(f"Gemini CLI's keybindings.json leaves no key for {command}. Use its terminal.")
        return self._bound[command]

    @property
    def submit(self) -> str:
        return self.key("input.submit")

    def draft(self, shown: Screen) -> str | None:
        return screen.draft(shown.lines())

    def holds(self, draft: str, text: str) -> bool:
        text = typable(text)
        if folded := _FOLDED.fullmatch(normalised(draft)):
            js_length = len(text.encode("utf-16-le")) // 2
            return int(folded[1]) == (text.count("\n") + 1 if folded[2] == "lines" else js_length)
        return super().holds(_IMAGE.sub("@", draft), _IMAGE.sub("@", text))

    def to_insert(self, shown: Screen) -> str:
        # Escape has moved the cursor one place back.
        return "a" if screen.is_in_normal_mode(shown.lines()) else ""

    def pieces(self, text: str) -> Iterator[str]:
        yield typable(text)

    def lost_submit(self, before: str, after: str) -> bool:
        # Two Enters that are read together may submit twice, so only one that made a line is repeated.
        return len(after) > len(before)


def typable(text: str) -> str:
    """A text as it is pasted. After a last backslash, Enter would make a new line."""
    text = keyboard.as_text(text).strip()
    return f"{text} " if text.endswith("\\") else text

"""How an agent's input box is read and typed into."""

import re
from collections.abc import Iterator

from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.driving import keyboard
from roost.terminal.screen import Screen

_RULE = re.compile(r"─{3}.*─|─+")  # it may carry a name, or a count of hidden lines
_EMOJI = re.compile("[\u2194\u2195\u2600-\u27bf\u2b1b\U0001f000-\U0001faff\U000e0020-\U000e007f]+")
_ENDING_CHARS = 40
_HIDDEN = "\uffff"  # begins a draft whose first lines have scrolled out of the box
# Agents fold a longer paste into a placeholder, or tell the model to trust it less. Pi puts a space before
# one that begins like a path.
_PIECE = re.compile(r"[^\n]{0,499}\n|[^\n]{1,500}(?![/~.])|[^\n]{1,500}")


def _legible(text: str) -> str:
    """A text in the form that can be compared with the screen.

    An emoji of several characters, such as a flag or one with a skin tone, is drawn over its own end.
    """
    return _EMOJI.sub("☺", normalised(text))


def ending(text: str) -> str:
    """The last characters of a text. A long one scrolls in the box, so only they can be checked."""
    return _legible(text)[-_ENDING_CHARS:]


def ends_like(draft: str, text: str) -> bool:
    """Whether a draft ends as this text does.

    A box that has scrolled may show less than a whole ending, as where the last lines are short.
    """
    _, has_scrolled, shown = _legible(draft).rpartition(_HIDDEN)
    return shown.endswith(ending(text)) or bool(has_scrolled and shown and _legible(text).endswith(shown))


class InputBox:
    """A box between the two lowest rules of the screen. A subclass says how its agent's differs."""

    signs: tuple[str, ...] = ()
    """What the box begins with, even when it is empty. Any but the first is a part of the draft."""
    command_prefixes: tuple[str, ...] = ("/", "!")
    occupied = "There is a draft in the terminal; send or clear it there"
    after_paste = ""
    """Keys to press before a message is submitted."""
    clear = ""
    """Keys that empty the box between turns. Without them Roost never takes back what it has typed."""

    @property
    def submit(self) -> str:
        return "enter"

    def rows(self, lines: list[str]) -> range | None:
        """The rows that the box takes; None if it is not on the screen."""
        rules = [row for row, line in enumerate(lines) if _RULE.fullmatch(line.rstrip())][-2:]
        if len(rules) < 2 or rules[1] - rules[0] < 2:
            return None
        has_sign = not self.signs or lines[rules[0] + 1][:2].strip() in self.signs or "↑" in lines[rules[0]]
        return range(rules[0] + 1, rules[1]) if has_sign else None

    def draft(self, screen: Screen) -> str | None:
        """The text in the box; None if no box is on the screen."""
        lines, indent = screen.lines(), 2 * bool(self.signs)
        if (rows := self.rows(lines)) is None:
            return None
        sign = next((sign for sign in self.signs[1:] if lines[rows[0]].startswith(sign)), "")
        # A placeholder is faint, but for the cursor on its first letter.
        drawn = [cell for cell in screen.cells(rows[0])[indent:] if cell.text.strip()]
        if any(cell.faint for cell in drawn) and all(cell.faint or cell.inverse for cell in drawn):
            return sign
        hidden = _HIDDEN if "↑" in lines[rows[0] - 1] else ""
        return hidden + sign + "\n".join(lines[row][indent:].rstrip() for row in rows)

    def holds(self, draft: str, text: str) -> bool:
        """Whether a draft is this text and nothing else, as far as the box shows."""
        return ends_like(draft, text) and _legible(text).endswith(_legible(draft).removeprefix(_HIDDEN))

    def to_insert(self, screen: Screen) -> str:
        """The keys that leave an editing mode in which the box takes no text, if it is in one."""
        return ""

    def text_of(self, message: Message) -> str:
        """What is typed for a message. An agent that takes images names them in it."""
        return message.prompt

    def pastes(self, message: Message) -> Iterator[str]:
        """What is pasted for a message, after which the box shows `text_of` it."""
        return self.pieces(self.text_of(message))

    def pieces(self, text: str) -> Iterator[str]:
        """The text, cut into the pieces that are pasted one by one."""
        yield from _PIECE.findall(keyboard.as_visible_text(text).rstrip())

    def is_command(self, text: str) -> bool:
        """Whether the agent would run this text instead of giving it to the model."""
        typed = keyboard.as_visible_text(text)
        return keyboard.is_slash_command(typed) or ("!" in self.command_prefixes and typed.startswith("!"))

    def lost_submit(self, before: str, after: str) -> bool:
        """Whether the submit key is to be pressed again, given the draft before it and a while after."""
        return before == after

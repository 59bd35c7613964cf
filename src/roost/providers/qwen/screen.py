"""What Qwen Code's title and screen tell. All but the name of the mode reads the same in any language."""

import re
from dataclasses import dataclass

from roost.model.session import State
from roost.providers.driving import menus
from roost.providers.driving.box import InputBox

_GLYPHS: dict[str, State] = {"◐": "working", "✳": "blocked"}
_MODES = {"Ask permissions": "default", "auto-accept edits": "auto-edit", "Auto mode": "auto"}
_MODES |= {"plan mode": "plan", "YOLO mode": "yolo"}
_SPINNER = re.compile(r"\s+[\u2800-\u28ff] .*\(\d.* · ")
_EDGES = re.compile(r"^\s{0,4}│|[│█\s]+$")  # a frame, and the scroll bar
_DIALOG_TOP = re.compile(r"\s*(╭─|[?⊷]\S* \S)")
_REFUSAL = re.compile(r"blocked by hook:\n(.*?)\s*Original prompt:", re.S)
_LAST_ROWS = 8


class _Box(InputBox):
    signs = (">", "!", "*")  # plain, shell mode and YOLO


@dataclass
class View:
    """One look at the screen."""

    said: State | None
    """What the title says. It has no sign for idle, and none at all where the user has turned that off."""
    lines: list[str]
    box: range | None

    @classmethod
    def of(cls, title: str, lines: list[str]) -> "View":
        return cls(_GLYPHS.get(title[:1]), [_EDGES.sub("", line) for line in lines], _Box().rows(lines))

    @property
    def sign(self) -> str:
        return self.lines[self.box[0]][:1] if self.box else ""

    @property
    def draft(self) -> str:
        """The text in the box in mid-turn, when it suggests nothing. A placeholder stands further right."""
        text = "\n".join(self.lines[row][2:] for row in self.box or ())
        return "" if text.startswith("  ") else text

    @property
    def mode(self) -> str | None:
        named = (mode for name, mode in _MODES.items() if f"{name} (" in self._footer)
        return "yolo" if self.sign == "*" else next(named, None)

    @property
    def queued(self) -> int:
        """How many messages wait in its own queue."""
        return int(found[1]) if (found := re.search(r"⏳\D{0,20}(\d{1,4})", self._footer)) else 0

    @property
    def is_spinning(self) -> bool:
        return any(map(_SPINNER.match, self._last_said))

    @property
    def has_frame(self) -> bool:
        return not self.box and any(line.lstrip().startswith("╰") for line in self._last_said)

    @property
    def dialog(self) -> list[str]:
        """The rows of the dialog that has the place of the input box, from its frame or its call on."""
        tops = [row for row, line in enumerate(self.lines) if _DIALOG_TOP.match(line)]
        pointer = max((row for row, line in enumerate(self.lines) if re.match(r"\s*[›❯] ", line)), default=-1)
        top = max((row for row in tops if row < pointer), default=0)
        return [] if self.box or pointer < 0 else self.lines[top:]

    @property
    def menu(self) -> menus.Menu | None:
        """The dialog's menu.

        Its rows are wrapped only where they are numbered, so the width is of no account.
        """
        return menus.menu_in([line.ljust(1000) for line in self.dialog[1:]])

    @property
    def is_asked_by_subagent(self) -> bool:
        """Whether the dialog stands under a call that is running, as a subagent's does."""
        return "".join(self.dialog[:1]).lstrip().startswith("⊷")

    @property
    def refusal(self) -> str | None:
        """Why one of the user's hooks last blocked a prompt."""
        return next((" ".join(it.split()) for it in reversed(_REFUSAL.findall("\n".join(self.lines)))), None)

    @property
    def _last_said(self) -> list[str]:
        return [line for line in self.lines[: self.box.start if self.box else None] if line][-_LAST_ROWS:]

    @property
    def _footer(self) -> str:
        return "\n".join(self.lines[self.box.stop :]) if self.box else ""

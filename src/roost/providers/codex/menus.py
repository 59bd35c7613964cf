"""The TUI's own menus as cards. The server knows nothing of them, so they are read and answered on screen."""

import re
from dataclasses import dataclass

from roost.model.approval import Approval, Choice
from roost.model.errors import Conflict
from roost.providers.driving import controls
from roost.providers.driving.terminal import Terminal

PLAN = "Implement this plan?"
PERMISSIONS = "Update Model Permissions"
MARK = "menu-"
"""Begins the id of a menu's card."""

_KEYS = re.compile(
    r"\benter (?:to )?(?:select|continue|confirm|resume|fork|submit|save)\b"
    r"|\besc (?:to )?(?:back|go back|cancel|close|start new)\b",
    re.I,
)
_OPTION = re.compile(r"\s*([›>]?)\s*(\d+)\. (.*?)(?:\s{2,}.*)?")
_DECLINES = re.compile(r"(No|Not|Back|Cancel|Quit|Exit|Skip|Keep|Continue without|Use existing|Review)\b")
# Signing in goes on in the terminal, and the server's requests have cards of their own.
_NO_CARD = re.compile(r"Sign in|Would you like to|Field \d")
_CLOSE = Choice("close", "Close", "deny")
_GONE = "That menu is no longer open in the terminal."


@dataclass
class Menu:
    """A menu of numbered options, as the TUI shows it."""

    heading: str
    text: str
    options: list[str]
    selected: int | None

    @property
    def choices(self) -> list[Choice]:
        """The card's choices, with the options' numbers as ids.

        `Review hooks` decides nothing, so is last.
        """
        choices = [
            Choice(str(number), label, "deny" if _DECLINES.match(label) else "allow")
            for number, label in enumerate(self.options, 1)
        ]
        choices.sort(key=lambda choice: choice.label.startswith("Review"))
        return choices if any(choice.effect == "deny" for choice in choices) else [*choices, _CLOSE]

    def card(self, approval_id: str, plan: str) -> Approval | None:
        if self.selected is None or _NO_CARD.search(f"{self.heading} {self.text}"):
            return None
        if self.heading == PLAN:
            return Approval(approval_id, "plan", self.heading, self.choices, plan)
        return Approval(approval_id, "dialog", self.heading, self.choices, self.text)

    def is_on(self, card: Approval) -> bool:
        return (self.heading, self.choices) == (card.title, card.choices)


def menu_in(lines: list[str]) -> Menu | None:
    """The open menu. Its key hints take the place of the composer's footer."""
    filled = [line for line in lines if line.strip()]
    if not any(_KEYS.search(line) and not line.startswith("›") for line in filled[-2:]):
        return None
    found = {row: option for row, line in enumerate(lines) if (option := _OPTION.fullmatch(line.rstrip()))}
    first = max((row for row, option in found.items() if option[2] == "1"), default=0)
    options = [option for row, option in found.items() if row >= first]
    paragraphs = "\n".join(line.strip() for line in lines[:first]).strip().split("\n\n")
    line, _, rest = paragraphs[-1].strip().partition("\n")
    heading, mark, more = line.partition("?")
    text = " ".join(f"{more} {rest}".split())
    if len(paragraphs) > 1 and paragraphs[-2].startswith("Folder access\n"):
        text = f"{''.join(paragraphs[-2].splitlines()[1:])}\n\n{text}"
    is_whole = all(int(option[2]) == number for number, option in enumerate(options, 1))
    selected = next((int(option[2]) for option in options if option[1] and is_whole), None)
    labels = [option[3] for option in options]
    return Menu(heading + mark or "A menu is open in the terminal", text, labels, selected)


async def choose(terminal: Terminal, card: Approval, choice: Choice) -> None:
    """Move to the option and confirm it. Its digit would confirm in some menus and not in others."""

    def selected() -> int | None:
        menu = menu_in(terminal.screen.lines())
        return menu.selected if menu and menu.is_on(card) else None

    for _ in range(len(card.choices) + 1):
        if not (at := selected()):
            raise Conflict(_GONE)
        if choice == _CLOSE or str(at) == choice.id:
            await terminal.press("escape" if choice == _CLOSE else "enter")
            if await terminal.shows(lambda: not selected(), controls.KEY_SECONDS):
                return
            break
        if not await controls.press(terminal, "down" if at < int(choice.id) else "up", selected):
            break
    raise Conflict("Codex's menu did not take that choice. Answer in the terminal.")

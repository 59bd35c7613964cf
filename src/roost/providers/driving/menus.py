"""A dialog that an agent draws as a menu, read from its screen, shown as a card and answered by its keys.

A key is pressed only while the screen shows the very dialog that was answered, and the confirming key only
once, so that it cannot reach the dialog that comes next.
"""

import asyncio
import re
import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

from roost.model.approval import Answer, Approval, Choice, Option, Question
from roost.model.errors import Conflict
from roost.model.outbox import normalised
from roost.providers.driving.controls import KEY_SECONDS, press
from roost.providers.driving.terminal import HostedTerminal, Terminal
from roost.providers.reporter import Reporter

_RULE = re.compile(r"\s*[─▔]{10,}\s*")
_POINTER = re.compile(r"\s*[❯›] ")
_NUMBER = re.compile(r"\d+\. ")
_BOX = re.compile(r"\[(.)\] ")
_REFUSING = re.compile(r"(No|Don't|Never|Exit|Quit|Cancel|Stop|Continue without)\b")
_LASTING = re.compile(r"always|all future|don't ask", re.I)
_MARGIN = 2
DEAF_SECONDS = 1.0  # a dialog ignores answers in its first moments, and shows no sign of that
_REDRAW_SECONDS = 1.0
_REJECT = Choice("reject", "Reject all", "deny")


@dataclass
class Menu:
    """A dialog with rows to choose from, as the screen shows it."""

    title: str
    text: str
    labels: list[str]
    at: int
    """The highlighted row."""
    hint: str
    """What it says of its keys."""
    ticks: dict[int, bool] = field(default_factory=dict)
    """The rows that are check boxes. The last row of such a menu confirms them."""

    @property
    def identity(self) -> str:
        """A text that tells this menu from others, however it is wrapped, highlighted or ticked."""
        return normalised("|".join([self.title + self.text, *self.labels]))


Read = Callable[[], Menu | None]


def menu_in(lines: list[str]) -> Menu | None:
    """The menu at the foot of a screen: below a rule come a title, a text, the rows, a gap and a hint."""
    top = max((row for row, line in enumerate(lines) if _RULE.fullmatch(line)), default=-1)
    width, lines = max(map(len, lines), default=0), [line.rstrip() for line in lines[top + 1 :]]
    pointer = max((row for row, line in enumerate(lines) if _POINTER.match(line)), default=None)
    if pointer is None:
        return None
    indent = len(lines[pointer]) - len(lines[pointer].lstrip()) + 2
    first = last = pointer
    while first and _is_row(lines[first - 1], indent):
        first -= 1
    while last + 1 < len(lines) and _is_row(lines[last + 1], indent):
        last += 1
    title, _, text = "\n".join(map(str.strip, lines[:first])).strip().partition("\n")
    menu = Menu(title, text.strip(), [], 0, " ".join(" ".join(lines[last + 1 :]).split()))
    is_numbered = _NUMBER.match(lines[first], indent)
    for row in range(first, last + 1):
        label = lines[row][indent:].strip()
        would_not_fit = len(lines[row - 1]) + 1 + len(label.partition(" ")[0]) > width - _MARGIN
        is_wrapped = not _NUMBER.match(lines[row], indent) if is_numbered else would_not_fit
        if menu.labels and is_wrapped and row != pointer and not _BOX.match(label):
            menu.labels[-1] += f" {label}"
            continue
        label = _NUMBER.sub("", label, count=1) if is_numbered else label
        if box := _BOX.match(label):
            menu.ticks[len(menu.labels)], label = box[1] != " ", label[box.end() :]
        menu.at = len(menu.labels) if row == pointer else menu.at
        menu.labels.append(label)
    return menu


def _is_row(line: str, indent: int) -> bool:
    return bool(line) and not line[:indent].strip()


async def choose(terminal: Terminal, read: Read, menu: Menu, row: int, ticked: Collection[int] = ()) -> None:
    """Pick a row of this menu, with these boxes ticked. `read` gives the menu that is on the screen."""
    typed_at, same = terminal.last_typed_at, _only(menu, read)
    await asyncio.sleep(DEAF_SECONDS)
    if terminal.last_typed_at != typed_at:  # their keys wait, and would land on whatever comes next
        raise Conflict("Someone is typing in the terminal. Go on there, or try again.")

    def ticks() -> dict[int, bool] | None:
        return now.ticks if (now := same()) else None

    for box in menu.ticks:
        now = await _highlight(terminal, same, box)
        if now.ticks[box] != (box in ticked):
            await press(terminal, "space", ticks)
    await _highlight(terminal, same, row)
    wanted = row, {box: box in ticked for box in menu.ticks}
    await _close(terminal, "enter", same, lambda: (now := same()) and (now.at, now.ticks) == wanted)


async def dismiss(terminal: Terminal, is_shown: Callable[[], object]) -> None:
    """Leave a dialog with Escape."""
    await asyncio.sleep(DEAF_SECONDS)
    await _close(terminal, "escape", is_shown, is_shown)


async def _close(
    terminal: Terminal, key: str, is_shown: Callable[[], object], is_ready: Callable[[], object]
) -> None:
    """Press the key that ends a dialog, once."""
    await terminal.ready()
    if not await terminal.shows(is_ready, _REDRAW_SECONDS):
        raise Conflict("The terminal does not show this request now. Answer it there.")
    await terminal.press(key)
    if not await terminal.shows(lambda: not is_shown(), KEY_SECONDS):
        raise Conflict("The agent did not take the answer. Answer it in the terminal.")


def _only(menu: Menu, read: Read) -> Read:
    return lambda: now if (now := read()) and now.identity == menu.identity else None


async def _highlight(terminal: Terminal, read: Read, row: int) -> Menu:
    """Move the highlight to a row.

    Only a move of the highlight shows that an arrow was taken. One too many would move it before Enter.
    """

    def at() -> int | None:
        return now.at if (now := read()) else None

    await terminal.ready()
    while await terminal.shows(read, _REDRAW_SECONDS) and (now := read()) and now.at != row:
        if not await press(terminal, "down" if row > now.at else "up", at):
            raise Conflict("The agent did not take the answer. Answer it in the terminal.")
    if (now := read()) is None or now.at != row:
        raise Conflict("The terminal does not show this request now. Answer it there.")
    return now


@dataclass
class Shown:
    """A part of the driver's memory: the card that is open, and the identity of its menu."""

    card: str = ""
    menu: str = ""


@dataclass
class MenuCard:
    """Keeps one `dialog` card in step with the menu on the screen."""

    _report: Reporter
    _terminal: HostedTerminal
    _shown: Shown
    _read: Read

    def review(self, menu: Menu | None) -> None:
        """Open, keep or close the card, at each look, for the menu that the agent waits at."""
        shown, identity = self._shown, menu.identity if menu else ""
        if identity != shown.menu:
            self._report.close_approval(shown.card)
            shown.card, shown.menu = secrets.token_hex(6) if menu else "", identity
            self._report.changed()
        if menu:
            self._report.open_approval(_card(shown.card, menu))

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        async with self._terminal.exclusive():
            menu = self._read()
            if menu is None or (approval.id, menu.identity) != (self._shown.card, self._shown.menu):
                raise Conflict("The terminal does not show this request now. Answer it there.")
            if choice == _REJECT:
                await dismiss(self._terminal, _only(menu, self._read))
            elif choice and not menu.ticks:
                try:
                    await choose(self._terminal, self._read, menu, int(choice.id) - 1)
                except Conflict:  # an agent that is told to exit leaves its menu on the screen
                    if not (choice.effect == "deny" and self._terminal.runtime.exited):
                        raise
            else:
                picked = menu.labels if choice else (answer.answers or [[]])[0]
                ticked = [box for box in menu.ticks if menu.labels[box] in picked]
                await choose(self._terminal, self._read, menu, len(menu.labels) - 1, ticked)


def _card(card: str, menu: Menu) -> Approval:
    if not menu.ticks:
        choices = [Choice(str(number), label, _effect(label)) for number, label in enumerate(menu.labels, 1)]
        return Approval(card, "dialog", menu.title, choices, menu.text)
    options = [Option(menu.labels[box]) for box in menu.ticks]
    ticked = [menu.labels[box] for box, is_ticked in menu.ticks.items() if is_ticked]
    question = Question(menu.labels[-1], options, multiple=True, free_text=False, default=ticked)
    choices = [Choice("all", "Enable all", "allow"), _REJECT]
    return Approval(card, "dialog", menu.title, choices, menu.text, questions=[question])


def _effect(label: str) -> Literal["allow", "allow_always", "deny"]:
    return "deny" if _REFUSING.match(label) else "allow_always" if _LASTING.search(label) else "allow"

"""Takes Claude Code back to before a prompt, through its own /rewind dialog. It never restores code."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.outbox import normalised
from roost.providers.claude import screen, tools
from roost.providers.driving import menus
from roost.providers.driving.controls import KEY_SECONDS, press
from roost.providers.driving.terminal import Terminal

_CONFIRMING = "point before you sent this message"
_LISTING = "Restore the code and/or conversation"
_CONVERSATION_ONLY = "Restore conversation"
_NOT_OFFERED = "Claude Code did not offer to go back. Use /rewind in its terminal."
_CUT_CHARS = 12  # a row is cut to the terminal's width, which leaves at least this many


@dataclass(frozen=True)
class Place:
    """Where the list's highlight is. The rest of the list changes by itself, as Claude looks at the files."""

    label: str
    hidden: str
    """What it says of the rows that have scrolled out above."""
    above: int
    """How many paragraphs show above it."""
    is_top: bool


def place_in(lines: list[str]) -> Place | None:
    dialog = screen.dialog(lines)
    pointers = [row for row, line in enumerate(dialog) if line.startswith("❯")]
    if len(pointers) != 1 or not _is_listing(lines):
        return None
    above = dialog[: pointers[0]]
    return Place(
        label=dialog[pointers[0]][1:].strip(),
        hidden=next((line for line in above if line.startswith("↑")), ""),
        above=sum(bool(line and not before) for before, line in pairwise(["", *above])),
        is_top=" ".join(above).strip().endswith("point before…"),
    )


def is_confirming(lines: list[str]) -> bool:
    return not screen.BOX.rows(lines) and screen.says(screen.dialog(lines), _CONFIRMING)


def _is_listing(lines: list[str]) -> bool:
    return not screen.BOX.rows(lines) and screen.says(screen.dialog(lines), _LISTING)


async def restore(terminal: Terminal, wanted: Item, prompts: Sequence[Item]) -> None:
    """Choose the `wanted` prompt in the dialog that is opening, and confirm.

    `prompts` are all that are not undone, newest first.
    """
    lines = terminal.screen.lines

    def confirming() -> menus.Menu | None:
        menu = menus.menu_in(lines()) if is_confirming(lines()) else None
        return menu and replace(menu, text="")  # that has a clock in it, and follows the highlight

    try:
        await _highlight(terminal, wanted, prompts)
        await press(terminal, "enter", confirming)
        await asyncio.sleep(menus.DEAF_SECONDS)  # its rows settle once Claude has looked at the files
        if not (menu := confirming()) or _CONVERSATION_ONLY not in menu.labels:
            raise Conflict(_NOT_OFFERED)
        await menus.choose(terminal, confirming, menu, menu.labels.index(_CONVERSATION_ONLY))
    except Conflict:
        await leave(terminal)
        raise


async def leave(terminal: Terminal) -> None:
    """Close the dialog, at whichever of its two steps it is."""
    lines = terminal.screen.lines
    if is_confirming(lines()):
        await menus.dismiss(terminal, lambda: is_confirming(lines()))
        await terminal.shows(lambda: _is_listing(lines()) or screen.BOX.rows(lines()), KEY_SECONDS)
    if _is_listing(lines()):
        await menus.dismiss(terminal, lambda: _is_listing(lines()))


async def _highlight(terminal: Terminal, wanted: Item, prompts: Sequence[Item]) -> None:
    def place() -> Place | None:
        return place_in(terminal.screen.lines())

    async def step(key: str) -> Place:
        if await terminal.shows(place, KEY_SECONDS) and await press(terminal, key, place):
            await terminal.ready()  # for the rest of the frame
            if await terminal.shows(place, KEY_SECONDS) and (now := place()):
                return now
        raise Conflict(_NOT_OFFERED)

    if not await terminal.shows(place, KEY_SECONDS):
        raise Conflict(_NOT_OFFERED)
    await asyncio.sleep(menus.DEAF_SECONDS)
    alike = [each.id for each in prompts if _first_line(each.text) == _first_line(wanted.text)]
    rows: list[str] = []  # newest first
    while True:
        rows.append((now := await step("up")).label)
        row = row_of(wanted, prompts, rows) if now.is_top or alike == [wanted.id] else None
        if now.is_top or row is not None:
            break
    if row is None:
        raise Conflict("Claude Code does not list that message beyond doubt. Fork from it instead.")
    for label in reversed(rows[row:-1]):
        if (await step("down")).label != label:
            raise Conflict(_NOT_OFFERED)


def row_of(wanted: Item, prompts: Sequence[Item], rows: Sequence[str]) -> int | None:
    """The index of the row that stands for a prompt, if that is certain.

    Claude leaves some prompts out, so only a full count tells apart those that read alike.
    """
    label = next((row for row in rows if _stands_for(row, wanted.text)), None)
    alike = [each.id for each in prompts if label and _stands_for(label, each.text)]
    found = [index for index, row in enumerate(rows) if row == label]
    return found[alike.index(wanted.id)] if wanted.id in alike and len(found) == len(alike) else None


def _stands_for(row: str, text: str) -> bool:
    """Whether a row shows this prompt: its first line, and an ellipsis for anything more."""
    shown, first = _first_line(row.removesuffix("…")), _first_line(text)
    if not row.endswith("…") or shown == first:
        return shown == first and row.endswith("…") == ("\n" in text.strip())
    return _first_line(row) == first or (len(shown) >= _CUT_CHARS and first.startswith(shown))


def _first_line(text: str) -> str:
    return normalised(tools.unnumbered(text).replace(tools.IMAGE, "").strip().partition("\n")[0])

"""Takes Claude Code back to before a prompt, through its own /rewind dialog. It never restores code."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.outbox import normalised
from roost.providers.claude import screen
from roost.providers.driving import menus
from roost.providers.driving.controls import KEY_SECONDS, press
from roost.providers.driving.terminal import Terminal

CONFIRMING = "point before you sent this message"
_LISTING = "Restore the code and/or conversation"
_CONVERSATION_ONLY = "Restore conversation"
_CUT_CHARS = 12  # a row is cut to the terminal's width, which leaves at least this many


async def restore(terminal: Terminal, wanted: Item, prompts: Sequence[Item]) -> None:
    """With the dialog on its way. `prompts` are all that are not undone, newest first."""
    lines = terminal.screen.lines

    def listing() -> list[str] | None:
        dialog = screen.dialog(lines())
        is_whole = screen.says(dialog, _LISTING) and any(line.startswith("❯") for line in dialog)
        return dialog if is_whole else None

    def confirming() -> menus.Menu | None:
        menu = menus.menu_in(lines()) if screen.says(screen.dialog(lines()), CONFIRMING) else None
        return menu and replace(menu, text="")  # that has a clock in it, and follows the highlight

    if not await terminal.shows(listing, KEY_SECONDS):
        raise Conflict("Claude Code did not offer to go back. Use /rewind in its terminal.")
    await asyncio.sleep(menus.DEAF_SECONDS)
    try:
        alike = [each.id for each in prompts if _first_line(each.text) == _first_line(wanted.text)]
        rows: list[str] = []  # newest first
        while (dialog := listing()) and not _is_at_top(dialog) and await press(terminal, "up", listing):
            rows.append(_highlighted(listing() or []))
            if alike == [wanted.id] and row_of(wanted, prompts, rows) is not None:
                break
        if (row := row_of(wanted, prompts, rows)) is None:
            raise Conflict("Claude Code does not list that message beyond doubt. Fork from it instead.")
        for _ in rows[row + 1 :]:
            await press(terminal, "down", listing)
        if _highlighted(listing() or []) == rows[row]:
            await press(terminal, "enter", confirming)
            await asyncio.sleep(menus.DEAF_SECONDS)  # its rows settle once Claude has looked at the files
        if not (menu := confirming()) or _CONVERSATION_ONLY not in menu.labels:
            raise Conflict("Claude Code did not offer to go back. Use /rewind in its terminal.")
        await menus.choose(terminal, confirming, menu, menu.labels.index(_CONVERSATION_ONLY))
    except Conflict:
        for is_shown in (confirming, listing):
            if is_shown():
                await menus.dismiss(terminal, is_shown)
        raise


def row_of(wanted: Item, prompts: Sequence[Item], rows: Sequence[str]) -> int | None:
    """Claude leaves some prompts out, so only a full count tells apart those that read alike."""
    label = next((row for row in rows if _stands_for(row, wanted.text)), None)
    alike = [each.id for each in prompts if label and _stands_for(label, each.text)]
    found = [index for index, row in enumerate(rows) if row == label]
    return found[alike.index(wanted.id)] if wanted.id in alike and len(found) == len(alike) else None


def _stands_for(row: str, text: str) -> bool:
    """A row has the first line of its prompt, and an ellipsis for anything more."""
    shown, first = _first_line(row.removesuffix("…")), _first_line(text)
    if not row.endswith("…") or shown == first:
        return shown == first and row.endswith("…") == ("\n" in text.strip())
    return _first_line(row) == first or (len(shown) >= _CUT_CHARS and first.startswith(shown))


def _first_line(text: str) -> str:
    return normalised(screen.unnumbered(text).replace(screen.IMAGE, "").strip().partition("\n")[0])


def _highlighted(dialog: list[str]) -> str:
    return next((line[1:].strip() for line in dialog if line.startswith("❯")), "")


def _is_at_top(dialog: list[str]) -> bool:
    above = dialog[: next(row for row, line in enumerate(dialog) if line.startswith("❯"))]
    return " ".join(above).strip().endswith("point before…")

"""Changes Claude Code's model through its own picker, for this session only."""

import re

from roost.model.errors import Conflict
from roost.model.session import Setting
from roost.providers.claude import screen
from roost.providers.driving import menus
from roost.providers.driving.controls import KEY_SECONDS, press
from roost.providers.driving.terminal import Terminal

MODELS = [Setting(name.lower(), name) for name in ("Default", "Opus", "Fable", "Sonnet", "Haiku")]
_MODES = {"default": "Manual", "acceptEdits": "Accept edits", "plan": "Plan", "auto": "Auto"}
MODES = [Setting(*mode) for mode in _MODES.items()]

_CHOICE = re.compile(r"\s*(❯)?\s*[↑↓]?\s*(\d+)\. (\S+).*")
_SESSION_ONLY = "s to use this session only"  # Enter would save the choice in the user's settings


def model_family(model: str | None) -> str | None:
    return next((setting.id for setting in MODELS if setting.id in (model or "")), model)


async def choose(terminal: Terminal, opening_keys: str, wanted: str) -> None:
    lines = terminal.screen.lines

    def is_open() -> bool:
        return _is_open(lines()) and screen.says(lines(), _SESSION_ONLY)

    def highlighted() -> int | None:
        return next((row for row, (_, is_at) in _rows(lines()).items() if is_at), None) if is_open() else None

    def asks() -> bool:
        return _asks(lines()) and _rows(lines()).get(1) == ("yes,", True)

    try:
        await press(terminal, opening_keys, highlighted)
        target = next((row for row, (name, _) in _rows(lines()).items() if name == wanted), None)
        if not is_open() or target is None:
            raise Conflict(
                "Claude Code does not offer that model for one session. Choose it in the terminal."
            )
        while await terminal.shows(highlighted, KEY_SECONDS) and (at := highlighted()) and at != target:
            if not await press(terminal, "down" if target > at else "up", highlighted):
                break
        has_chosen = highlighted() == target and await press(terminal, "s", is_open)
        if has_chosen:
            await terminal.shows(lambda: asks() or screen.BOX.rows(lines()), KEY_SECONDS)
        if not has_chosen or (asks() and not await press(terminal, "enter", asks)):
            raise Conflict("Claude Code's model picker did not follow. Choose the model in the terminal.")
    except Conflict:
        await leave(terminal)
        raise


async def leave(terminal: Terminal) -> None:
    """Close the picker, and no other dialog: there, Escape would be an answer."""
    lines = terminal.screen.lines
    if _asks(lines()):
        await menus.dismiss(terminal, lambda: _asks(lines()))
        await terminal.shows(lambda: _is_open(lines()) or screen.BOX.rows(lines()), KEY_SECONDS)
    if _is_open(lines()):
        await menus.dismiss(terminal, lambda: _is_open(lines()))


def _is_open(lines: list[str]) -> bool:
    return _has_title(lines, "Select model")


def _asks(lines: list[str]) -> bool:
    """Whether Claude warns that the new model must read the whole conversation again."""
    return _has_title(lines, "Switch model?")


def _has_title(lines: list[str], title: str) -> bool:
    return not screen.BOX.rows(lines) and next(filter(None, screen.dialog(lines)), "").startswith(title)


def _rows(lines: list[str]) -> dict[int, tuple[str, bool]]:
    """The picker's rows by number: the first word of each, and whether it is highlighted."""
    found = filter(None, map(_CHOICE.fullmatch, screen.dialog(lines)))
    return {int(row[2]): (row[3].lower(), bool(row[1])) for row in found}

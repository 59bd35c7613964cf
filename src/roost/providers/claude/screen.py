"""What only Claude Code's screen can tell: its input box, its mode, and its menus."""

import re

from roost.terminal.screen import Screen

_RULE = re.compile(r"─{3}.*─|─+")
_SCROLLED = re.compile(r"─+ ↑ \d+ more ─")
_CHOICE = re.compile(r"\s*(❯)?\s*[↑↓]?\s*(\d+)\. (.+?)(?: ✔)?(?:\s{2,}.*)?")
_MODES = {
    "manual mode on": "default",
    "accept edits on": "acceptEdits",
    "plan mode on": "plan",
    "auto mode on": "auto",
    "bypass permissions on": "bypassPermissions",
    "don't ask on": "dontAsk",
}


def draft(screen: Screen) -> str | None:
    """The text in the input box; None if no input box is on the screen."""
    lines = screen.lines()
    rows = _input_rows(lines)
    if rows is None:
        return None
    shell_mode = "!" if lines[rows[0]].startswith("!") else ""
    # A placeholder is faint, but for the cursor on its first letter.
    drawn = [cell for cell in screen.cells(rows[0])[2:] if cell.text.strip()]
    if any(cell.faint for cell in drawn) and all(cell.faint or cell.inverse for cell in drawn):
        return shell_mode
    return shell_mode + "\n".join(lines[row][2:].rstrip() for row in rows)


def mode(screen: Screen) -> str | None:
    lines = screen.lines()
    rows = _input_rows(lines)
    footer = " ".join(lines[rows[-1] + 2 : rows[-1] + 6]) if rows else ""
    return next((name for words, name in _MODES.items() if words in footer), None)


def offers_choice(screen: Screen) -> bool:
    """Whether a menu, numbered or not, stands in the place of the input box."""
    lines = screen.lines()
    return _input_rows(lines) is None and any(re.match(r"\s+❯\s+\S", line) for line in lines)


def menu(screen: Screen) -> tuple[list[str], int | None]:
    """The labels of the lowest numbered menu, and which of them is highlighted."""
    labels: list[str] = []
    highlighted = None
    for found in filter(None, map(_CHOICE.fullmatch, map(str.rstrip, screen.lines()))):
        if found[2] == "1":
            labels, highlighted = [], None
        if found[1]:
            highlighted = len(labels)
        labels.append(found[3])
    return labels, highlighted


def _input_rows(lines: list[str]) -> range | None:
    """The box lies between the two lowest rules."""
    rules = [row for row, line in enumerate(lines) if _RULE.fullmatch(line.rstrip())][-2:]
    if len(rules) < 2 or rules[1] - rules[0] < 2:
        return None
    has_prompt_sign = lines[rules[0] + 1][:2].strip() in ("❯", "!")
    return range(rules[0] + 1, rules[1]) if has_prompt_sign or _SCROLLED.match(lines[rules[0]]) else None

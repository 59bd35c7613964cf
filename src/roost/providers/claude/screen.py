"""What only Claude Code's screen can tell: its input box, its mode, its retries and its menus."""

import os
import re
from pathlib import Path

from roost.providers.claude import files
from roost.providers.claude.keys import keys_for
from roost.providers.driving.box import InputBox, ends_like

_CHOICE = re.compile(r"\s*(❯)?\s*[↑↓]?\s*(\d+)\. (.+?)(?: ✔)?(?:\s{2,}.*)?")
_RETRY = re.compile(r"\S (.+?) · [Rr]etrying in .+? · (attempt \d+/\d+)")
_EXITS = ("exit", "quit", ":q", ":q!", ":wq", ":wq!")
_MODES = {
    "manual mode on": "default",
    "accept edits on": "acceptEdits",
    "plan mode on": "plan",
    "auto mode on": "auto",
    "bypass permissions on": "bypassPermissions",
    "don't ask on": "dontAsk",
}


class Box(InputBox):
    """It takes a paste and the submit key in each of vim's modes too."""

    signs = ("❯", "!")
    clear = "ctrl+c"

    def __init__(self, config: Path | None = None) -> None:
        self._config = config

    @property
    def submit(self) -> str:
        return keys_for("submit", self._config or files.config_folder(os.environ))

    def holds(self, draft: str, text: str) -> bool:
        """Claude turns an image's path into the image."""
        return ends_like(draft, text) or "[Image #" in draft

    def is_command(self, text: str) -> bool:
        return super().is_command(text) or text.strip() in _EXITS


BOX = Box()


def footer(lines: list[str]) -> str:
    rows = BOX.rows(lines)
    return " ".join(lines[rows[-1] + 2 : rows[-1] + 6]) if rows else ""


def mode(lines: list[str]) -> str | None:
    shown = footer(lines)
    return next((name for words, name in _MODES.items() if words in shown), None)


def retry(lines: list[str]) -> str | None:
    """What its spinner, the lowest line that begins at the edge, says of a request that has failed."""
    rows = BOX.rows(lines)
    spinner = next((line for line in reversed(lines[: rows[0] - 1]) if line[:1].strip()), "") if rows else ""
    found = _RETRY.match(spinner)
    return f"Retrying ({found[2]}): {found[1]}" if found else None


def offers_choice(lines: list[str]) -> bool:
    """Whether a menu, numbered or not, stands in the place of the input box."""
    return BOX.rows(lines) is None and any(re.match(r"\s+❯\s+\S", line) for line in lines)


def says(lines: list[str], words: str) -> bool:
    """However its lines are wrapped."""
    return words in " ".join(" ".join(lines).split())


def menu(lines: list[str]) -> tuple[list[str], int | None]:
    """The labels of the lowest numbered menu, and which of them is highlighted."""
    labels: list[str] = []
    highlighted = None
    for found in filter(None, map(_CHOICE.fullmatch, map(str.rstrip, lines))):
        if found[2] == "1":
            labels, highlighted = [], None
        if found[1]:
            highlighted = len(labels)
        labels.append(found[3])
    return labels, highlighted

"""What only Claude Code's screen can tell: its input box, its mode, its retries and its menus."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.claude import files
from roost.providers.claude.keys import keys_for
from roost.providers.claude.tools import IMAGE, unnumbered
from roost.providers.driving.box import InputBox, ends_like
from roost.providers.driving.menus import Menu, menu_in
from roost.terminal.screen import Screen

_RETRY = re.compile(r"\S (.+?) · [Rr]etrying in .+? · (attempt \d+/\d+)")
_IMAGE_PATH = re.compile(r"\.(png|jpe?g|gif|webp)\b", re.I)
_HINTS = ("enter to confirm", "space to select")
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
    """Claude Code's input box. It takes a paste and the submit key in each of vim's modes too."""

    signs = ("❯", "!")
    clear = "ctrl+c"

    def __init__(self, config: Path | None = None) -> None:
        self._config = config

    @property
    def submit(self) -> str:
        return keys_for("submit", self._config or files.config_folder(os.environ))

    def draft(self, screen: Screen) -> str | None:
        draft = super().draft(screen)
        return draft and unnumbered(draft)

    def text_of(self, message: Message) -> str:
        # The images come last, where they show however long the text is.
        return unnumbered(message.prompt) + f" {IMAGE}" * len(message.images)

    def pastes(self, message: Message) -> Iterator[str]:
        # Claude turns a paste that is an image's path into the image.
        yield from self.pieces(message.prompt)
        if message.prompt and message.images:
            yield " "
        yield from (image.path for image in message.images)

    def holds(self, draft: str, text: str) -> bool:
        images = len(text.rpartition("\n")[2].split(f" {IMAGE}")) - 1 if text.endswith(IMAGE) else 0
        return draft.count(IMAGE) >= images and (ends_like(draft, text) or shows_own_image(draft, text))

    def is_command(self, text: str) -> bool:
        return super().is_command(text) or text.strip() in _EXITS


BOX = Box()


def shows_own_image(shown: str, text: str) -> bool:
    """Whether Claude has made an image of a path in the user's text, which leaves little to compare."""
    return shown.count(IMAGE) > text.count(IMAGE) and _IMAGE_PATH.search(text) is not None


def said(lines: list[str]) -> list[str]:
    """The entries of the conversation above the input box. Each begins at the edge, with a sign."""
    rows = BOX.rows(lines)
    above = "\n".join(lines[: rows[0] - 1]) if rows else ""
    return [" ".join(entry.split()) for entry in re.findall(r"^\S.*(?:\n  \S.*)*", above, re.M)]


def refusal(entries: list[str], command: str) -> str | None:
    """Claude's words, if the last that it said is that it has no such command."""
    last = next((each for each in reversed(entries) if "Args from unknown skill" not in each[:30]), "")
    found = re.match(rf"[^❯●] (Unknown command: {re.escape(command)}(\. Did you mean \S+\?|$| ))", last)
    return found[1].strip() if found else None


def dialog(lines: list[str]) -> list[str]:
    """The rows of a panel that lies over the conversation, without their margins."""
    top = max((row for row, line in enumerate(lines) if line.startswith("▔▔▔")), default=None)
    top = top or max((row for row, line in enumerate(lines) if line.startswith("───")), default=-1)
    return [line.strip() for line in lines[top + 1 :]]


def own_menu(lines: list[str]) -> Menu | None:
    """A plain question of Claude's own, such as whether to trust a folder. Other dialogs have other keys."""
    found = None if BOX.rows(lines) else menu_in(lines)
    return found if found and found.hint.lower().startswith(_HINTS) else None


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
    """Whether the screen has these words, however its lines are wrapped."""
    return normalised(words) in normalised("".join(lines))

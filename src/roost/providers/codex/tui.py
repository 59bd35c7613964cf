"""Works the TUI's keys for the few things in which it does not follow another client."""

import re
from collections.abc import Callable

from roost.model.approval import Approval, Choice
from roost.model.errors import Conflict
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.base import NotSent, Unconfirmed
from roost.providers.codex.menus import PERMISSIONS, Menu, choose, menu_in
from roost.providers.driving import controls
from roost.providers.driving.box import InputBox
from roost.providers.driving.composer import Composer, Typed
from roost.providers.driving.terminal import Terminal
from roost.terminal.screen import Screen

_RUN_SECONDS = 30.0
_STEP_SECONDS = 3.0
_CROPPED_CHARS = 200  # a prompt that is longer may not fit on the screen
_WARNING = "› 1. Yes, continue anyway"  # of full access, in a window above the box
_BROWSING = re.compile(r"Browsing|↵ rewind")
_STARS = re.compile("[\u2800-\u28ff]")  # an animation that is drawn behind the box


class Box(InputBox):
    """Codex's input box: from the last prompt sign to the empty row or rule above the footer."""

    clear = "ctrl+u"

    def rows(self, lines: list[str]) -> range | None:
        filled = [row for row, line in enumerate(lines) if _STARS.sub("", line).strip(" ─")]
        first = max((row for row in filled if lines[row][0] in "›»"), default=None)
        if first is None or menu_in(lines):
            return None
        return range(first, max({*range(first + 1, filled[-1])} - {*filled}, default=first + 1))

    def draft(self, screen: Screen) -> str | None:
        if (rows := self.rows(screen.lines())) is None:
            return None
        typed = (
            "".join(cell.text or " " for cell in screen.cells(row)[2:] if not cell.faint) for row in rows
        )
        return _STARS.sub(" ", "\n".join(typed)).strip()


class Tui:
    """Runs commands, picks a level and rewinds, by the TUI's keys."""

    def __init__(self, terminal: Terminal, obstacle: Callable[[Message], str | None]) -> None:
        self.is_picking = False
        """Whether the menu that is open is Roost's own doing, and so waits for nobody."""
        self._terminal = terminal
        self.composer = Composer(terminal, Box(), Typed(), obstacle)

    async def run(self, command: str, has_run: Callable[[], object]) -> None:
        """Type a command, and wait until it has run or opened a menu, whose card must stay answerable."""
        await self._terminal.shows(lambda: self.composer.draft() is not None, _RUN_SECONDS)
        await self.composer.send(Message("", "", command))
        if not await self._terminal.shows(lambda: has_run() or self._menu(), _RUN_SECONDS):
            raise Unconfirmed(f"Codex did not run {command}. Look in its terminal before you retry.")

    async def pick_level(self, label: str, is_set: Callable[[], bool]) -> None:
        """Choose a level in `/permissions`.

        The TUI undoes a level that another client sets, at `/new` or with its own next message.
        """
        terminal, self.is_picking = self._terminal, True
        try:
            await self.run("/permissions", lambda: False)
            async with terminal.exclusive():
                await terminal.shows(lambda: self._pick(label), controls.KEY_SECONDS)
                if picked := self._pick(label):
                    await choose(terminal, *picked)
                    await terminal.shows(lambda: is_set() or self._is_warning(), controls.KEY_SECONDS)
                if picked and self._is_warning():
                    await terminal.press("enter")
                if not (picked and await terminal.shows(is_set, controls.KEY_SECONDS)):
                    raise Conflict("Codex's menu did not take that level. Choose it in the terminal.")
        finally:
            self.is_picking = False

    async def go_back(self, text: str, later: int, is_undone: Callable[[], bool]) -> None:
        """Rewind to before the prompt with this text, which `later` others follow."""
        terminal, self.is_picking = self._terminal, True
        try:
            async with terminal.exclusive():
                if reason := self.composer.hold(Message("", "", "")):
                    raise NotSent(reason)
                was_inserting = "INSERT" in self._footer()
                await self._mark(text, later)
                await terminal.press("enter")
                if not await terminal.shows(lambda: is_undone() and self.composer.draft(), _RUN_SECONDS):
                    raise Conflict("Codex did not go back. Look in its terminal.")
                await controls.press(terminal, "ctrl+c", self.composer.draft)  # the prompt is given back
                if was_inserting and "NORMAL" in self._footer():
                    await terminal.press("i")
        finally:
            self.is_picking = False

    async def _mark(self, text: str, later: int) -> None:
        """Open the view of earlier prompts, and move to this one."""
        terminal, whole = self._terminal, normalised(text)

        def is_marked() -> bool:
            shown = normalised("".join(self._marked().values()))
            return shown == whole or (len(shown) > _CROPPED_CHARS and shown in whole)

        for _ in range(3):  # in vim mode the first only ends inserting
            if not self._is_browsing():
                await controls.press(terminal, "escape", self._footer, _STEP_SECONDS)
        for _ in range(later if await terminal.shows(self._is_browsing, _STEP_SECONDS) else 0):
            await controls.press(terminal, "left", lambda: self._marked() or None, _STEP_SECONDS)
        if not (self._is_browsing() and await terminal.shows(is_marked, _STEP_SECONDS)):
            await terminal.press("escape" if self._is_browsing() else "")
            raise Conflict("Codex's terminal did not show that message. Fork from it instead.")

    def _marked(self) -> dict[int, str]:
        """The inverse text of each row that has any."""
        screen = self._terminal.screen
        rows = (screen.cells(row) for row in range(len(screen.lines())))
        texts = ("".join(cell.text for cell in cells if cell.inverse) for cells in rows)
        return {row: text for row, text in enumerate(texts) if text.strip()}

    def _footer(self) -> str:
        return "\n".join(self._terminal.screen.text().rstrip().splitlines()[-2:])

    def _is_browsing(self) -> bool:
        return bool(_BROWSING.search(self._footer()))

    def _pick(self, label: str) -> tuple[Approval, Choice] | None:
        menu = self._menu()
        card = menu.card("", "") if menu and menu.heading == PERMISSIONS else None
        return next(((card, it) for it in card.choices if it.label == label), None) if card else None

    def _menu(self) -> Menu | None:
        return menu_in(self._terminal.screen.lines())

    def _is_warning(self) -> bool:
        return _WARNING in self._terminal.screen.text()

"""Claude Code's own dialogs: menus that become cards, and those that Roost works through itself."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from math import inf

from roost.model.errors import Conflict
from roost.providers.claude import going_back, picker, screen
from roost.providers.claude.memory import Memory
from roost.providers.driving import menus
from roost.providers.driving.pulse import Pulse
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.reporter import Reporter
from roost.system.tasks import spawn

_LIMIT_MENU = "Stop and wait for limit to reset"
_WATCH_SECONDS = 60


class OwnDialogs:
    """Shows Claude's own menus as cards, and closes those that would hold up messages for nobody."""

    def __init__(self, report: Reporter, terminal: HostedTerminal, memory: Memory, pulse: Pulse) -> None:
        self._report, self._terminal, self._memory, self._pulse = report, terminal, memory, pulse
        self.card = menus.MenuCard(report, terminal, memory.menu, self._menu)
        self._was_cut_short, memory.in_dialog = memory.in_dialog, False
        self._is_closing = False

    @property
    def is_working(self) -> bool:
        return self._memory.in_dialog or self._is_closing

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """A block in which a dialog is Roost's own business: it is no card, and people's keys wait."""
        async with self._terminal.exclusive():
            self._memory.in_dialog = True
            self._report.changed()
            try:
                yield
            finally:
                self._memory.in_dialog = self._pulse.closed  # if the daemon stops, the next one clears up
                self._report.changed()
                self._pulse.soon(1.0)

    def review(self, lines: list[str], is_blocked: bool, now: float) -> None:
        """Bring the card in step with the screen, at each look.

        The menu at a usage limit holds up every message, so it stays only for a person at the terminal.
        """
        if self._was_cut_short:
            self._was_cut_short = False
            self._close(self._leave_pickers)
        menu = screen.own_menu(lines) if is_blocked and not self.is_working else None
        failure = self._report.session.failure
        if menu and _LIMIT_MENU in menu.labels and failure and failure.at != self._memory.left_menu_of:
            wait = (failure.resets_at or inf) - now if self._terminal.runtime.is_watched else 0
            if wait <= 0:
                self._close(lambda: self._leave_limit(menu, failure.at))
                return
            self._pulse.after(min(wait, _WATCH_SECONDS))
        self.card.review(None if menu and going_back.is_confirming(lines) else menu)

    def _menu(self) -> menus.Menu | None:
        return screen.own_menu(self._terminal.screen.lines())

    def _close(self, leave: Callable[[], Awaitable[None]]) -> None:
        async def close() -> None:
            try:
                with suppress(Conflict):
                    async with self.working():
                        await leave()
            finally:
                self._is_closing = False

        self._is_closing = True
        spawn(close())

    async def _leave_pickers(self) -> None:
        """Close what a daemon was working when it died, which would hold up every message."""
        await going_back.leave(self._terminal)
        await picker.leave(self._terminal)

    async def _leave_limit(self, menu: menus.Menu, failed_at: float) -> None:
        with suppress(Conflict):
            await menus.dismiss(self._terminal, lambda: self._menu() == menu)
        self._memory.left_menu_of = failed_at  # only now, so that a crash before this leaves it to do

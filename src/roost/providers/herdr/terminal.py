"""A pane as a terminal to type into.

Herdr's `agent.prompt` presses Enter blindly, and Herdr calls an agent idle while a picker is open or a
draft is half typed. So a message goes through the composer, which reads the pane's screen before each step.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from math import inf

from roost.herdr.client import Client, Pane
from roost.herdr.protocol import HerdrError
from roost.providers.base import NotSent
from roost.providers.driving.box import InputBox
from roost.providers.driving.composer import Composer, Typed, left_in_doubt
from roost.terminal.screen import Screen

_NOTHING_SENT = ("unreachable", "invalid_text", "too_large", "pane_not_found", "pane_send_failed")
_ECHO_SECONDS = 10.0
_LOOK_SECONDS = 0.05
_COLUMNS = 1000  # Herdr does not tell a pane's width
_OPENING = re.compile(r"[^\n]{1,60}(?![/~.])|[^\n]{0,60}")


class PaneTerminal:
    """The `Terminal` of a pane, for as long as that has the occupant that it has in `pane`."""

    is_watched = False
    last_typed_at = inf

    def __init__(self, client: Client, pane: Pane, box: InputBox) -> None:
        self.screen = Screen(1, 1)
        self.obstacle: str | None = None
        """Why no key may be pressed, as of the last look."""
        self._client, self._pane, self._box = client, pane, box
        self.composer = Composer(self, box, Typed(), lambda _: self.obstacle)

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        # Herdr cannot hold back a person's keys.
        await self.ready()
        try:
            yield
        except HerdrError as error:
            raise left_in_doubt(error.message) from error

    async def paste(self, pieces: Iterable[str]) -> None:
        # The first piece has no line end, which would run it if a shell had taken the agent's place.
        text, box = "".join(pieces).lstrip(), self._box
        opening = _OPENING.findall(text)[0]
        try:
            await self._client.send_input(self._pane.pane_id, opening)
        except HerdrError as error:
            if error.code in _NOTHING_SENT:
                raise NotSent(f"Herdr did not take the text: {error.message}") from error
            raise
        shown = await self.shows(lambda: box.holds(box.draft(self.screen) or "", opening), _ECHO_SECONDS)
        if self.obstacle or not shown:
            raise left_in_doubt(self.obstacle or "The pane's input box did not show the message alone")
        for piece in box.pieces(text.removeprefix(opening)):
            await self._client.send_input(self._pane.pane_id, piece)

    async def press(self, keys: str) -> None:
        await self._client.send_input(self._pane.pane_id, keys=keys.split())

    async def ready(self) -> None:
        try:
            now = await self._client.pane(self._pane.pane_id)
            rows = (await self._client.read_pane(now.pane_id, ansi=True)).splitlines()
        except HerdrError as error:
            self.obstacle = f"Herdr does not show the pane: {error.message}"
            return
        self.screen = Screen(_COLUMNS, len(rows) + 1)
        self.screen.feed("\r\n".join(rows).encode())
        self.obstacle = None if now.status in ("idle", "done") else f"The agent in the pane is {now.status}"
        if _occupant(now) != _occupant(self._pane):
            self.obstacle = "The pane has gone on to another conversation"

    async def shows(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition comes true in time. An obstacle ends the wait."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        while not (condition() or self.obstacle) and clock() < deadline:
            await asyncio.sleep(_LOOK_SECONDS)
            await self.ready()
        return bool(condition())


def _occupant(pane: Pane) -> tuple[str | None, ...]:
    return pane.terminal_id, pane.agent, pane.session_id, pane.session_path

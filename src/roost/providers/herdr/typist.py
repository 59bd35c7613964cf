"""Typing a message into a pane.

Herdr's `agent.prompt` presses Enter blindly, and Herdr calls an agent idle while a picker is open or a
draft is half typed. So the text is pasted only into an empty input box, and submitted only once that
box is seen to hold the message and nothing else.
"""

import asyncio
import re
from collections.abc import Iterator

from roost.herdr.client import Client, Pane
from roost.herdr.protocol import HerdrError
from roost.model.outbox import normalised
from roost.providers.base import NotSent, Unconfirmed
from roost.providers.driving.box import InputBox
from roost.providers.driving.keyboard import as_visible_text

_NOTHING_SENT = ("unreachable", "invalid_text", "too_large", "pane_not_found", "pane_send_failed")
_ECHO_SECONDS = 10.0
_LOOK_SECONDS = 0.05
# Agents fold a longer paste into a placeholder, which cannot be checked and which some models trust less.
_PIECE = re.compile(r"(?:[^\n]{0,160}\n){1,2}|[^\n]{1,400}(?![/~.])|[^\n]{1,400}")
_OPENING = re.compile(r"[^\n]{1,60}(?![/~.])|[^\n]{1,60}")
_SCROLLED = "… "  # stands for the lines that have left the top of the box
_RULE = re.compile(r"─{3,}(?: .+ ─+)?")  # it may carry a name, or a count of hidden lines
_STYLE_OR_TEXT = re.compile(r"\x1b\[([\d;:]*)m|([^\x1b]+)")
_COLOUR = re.compile(r"\b[345]8;(?:5;\d+|2;\d+;\d+;\d+)")


def contents(screen: str, box: InputBox) -> str | None:
    """What is typed in the box, less white space and any faint hint. None if the screen shows no box."""
    rows = [_runs(row) for row in screen.splitlines()]
    rules = [at for at, row in enumerate(rows) if _RULE.fullmatch("".join(text for text, _ in row).rstrip())]
    if len(rules) < 2 or rules[-1] - rules[-2] < 2:
        return None
    runs = [run for row in rows[rules[-2] + 1 : rules[-1]] for run in row]
    # The cursor, drawn in inverse, may stand on the first letter of a hint.
    typed = "".join(
        text
        for (text, style), (_, following) in zip(runs, [*runs[1:], ("", frozenset())], strict=False)
        if "2" not in style and not ("7" in style and "2" in following)
    )
    if any("↑" in text for text, _ in rows[rules[-2]]):
        return _SCROLLED + normalised(typed.removeprefix("".join(box.signs[:1])))
    return (
        normalised(typed.removeprefix("".join(box.signs[:1])))
        if typed.startswith("".join(box.signs[:1]))
        else None
    )


def _runs(row: str) -> list[tuple[str, frozenset[str]]]:
    runs: list[tuple[str, frozenset[str]]] = []
    style = frozenset[str]()
    for codes, text in _STYLE_OR_TEXT.findall(row):
        if text:
            runs.append((text, style))
        else:
            for code in _COLOUR.sub("colour", codes).split(";"):
                style = frozenset() if code in ("", "0") else style | {code}
    return runs


def pieces(text: str) -> Iterator[str]:
    """The first has no line end, which would run it if a shell had taken the agent's place."""
    opening = _OPENING.match(text)
    yield opening[0] if opening else ""
    yield from _PIECE.findall(text, opening.end() if opening else 0)


class Typist:
    def __init__(self, client: Client, pane: Pane, box: InputBox) -> None:
        self._client = client
        self._pane = pane
        self._box = box

    async def obstacle(self) -> str | None:
        """Why nothing may be typed now."""
        try:
            if reason := await self._not_idle():
                return reason
            typed = await self._typed()
        except HerdrError as error:
            return f"Herdr does not show the pane: {error.message}"
        if typed is None:
            return "The pane shows no input box; a dialog may be open"
        return "A draft or a menu is open in the pane" if typed else None

    async def send(self, prompt: str) -> None:
        if reason := await self.obstacle():
            raise NotSent(reason)
        text = as_visible_text(prompt).strip()
        opening, *rest = pieces(text)
        try:
            await self._client.send_input(self._pane.pane_id, opening)
        except HerdrError as error:
            if error.code in _NOTHING_SENT:
                raise NotSent(f"Herdr did not take the text: {error.message}") from error
            raise _stopped(error.message) from error
        try:
            await self._see(opening)
            for piece in rest:
                await self._client.send_input(self._pane.pane_id, piece)
            await self._see(text)
            await self._client.send_input(self._pane.pane_id, keys=self._box.submit.split())
        except HerdrError as error:
            raise _stopped(error.message) from error

    async def _see(self, text: str) -> None:
        """Wait until the agent is still idle and its box holds this text, or the end of a long one."""
        wanted, loop = normalised(text), asyncio.get_running_loop()
        deadline = loop.time() + _ECHO_SECONDS
        while loop.time() < deadline:
            if reason := await self._not_idle():
                raise _stopped(reason)
            typed = await self._typed() or ""
            ending = typed.partition(_SCROLLED)[2]
            if typed == wanted or (ending and wanted.endswith(ending)):
                return
            await asyncio.sleep(_LOOK_SECONDS)
        raise _stopped("The pane's input box did not show the message alone")

    async def _not_idle(self) -> str | None:
        now = await self._client.pane(self._pane.pane_id)
        if _occupant(now) != _occupant(self._pane):
            return "The pane has gone on to another conversation"
        return None if now.status in ("idle", "done") else f"The agent in the pane is {now.status}"

    async def _typed(self) -> str | None:
        return contents(await self._client.read_pane(self._pane.pane_id, ansi=True), self._box)


def _occupant(pane: Pane) -> tuple[str | None, ...]:
    return pane.terminal_id, pane.agent, pane.session_id, pane.session_path


def _stopped(reason: str) -> Unconfirmed:
    return Unconfirmed(f"{reason.rstrip('.')}. The text may be in the pane: look there before you retry.")

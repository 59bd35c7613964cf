"""Stopping a turn by Ctrl+C, and undoing what that does to the input box.

Escape does nothing under a draft, and without one may drop the prompt, which a resume then brings back.
Ctrl+C over some text does neither.
"""

from collections.abc import Callable

from roost.model.errors import Conflict
from roost.providers.driving import controls
from roost.providers.driving.box import InputBox
from roost.providers.driving.controls import KEY_SECONDS
from roost.providers.driving.terminal import Terminal
from roost.providers.qwen.screen import View
from roost.providers.reporter import Reporter

_GOES_ON = "Qwen Code did not stop, and its turn goes on. Interrupt it in its terminal."
_UNDO_SECONDS = 2.0
_QUIT_SECONDS = 1.2  # a second Ctrl+C within a second quits
_MOST_UNDONE = 3


async def cancel(
    terminal: Terminal, report: Reporter, view: Callable[[], View], is_idle: Callable[[], bool]
) -> None:
    """Stop the turn. Roost's messages in the agent's own queue go back to Roost's."""
    draft, queued = view().draft, view().queued
    own = [each.id for each in report.in_flight if each.now and each.status == "accepted"]
    has_theirs = queued > len(own)  # it empties its queue into the box, where a person's messages stay
    if draft and has_theirs:
        raise Conflict(_GOES_ON)
    if not (draft or queued):
        await terminal.paste(["."])
        await terminal.shows(lambda: view().draft, KEY_SECONDS)
    await terminal.press("ctrl+c")
    if not await terminal.shows(is_idle, KEY_SECONDS):
        raise Conflict(_GOES_ON)
    if not has_theirs:
        for message in [each for each in report.in_flight if each.id in own]:
            report.returned(message.id)
        await _restore(terminal, draft, lambda: view().draft)
    elif not view().draft:
        await controls.press(terminal, "ctrl+z", lambda: view().draft)
    await terminal.shows(lambda: False, _QUIT_SECONDS)


async def _restore(terminal: Terminal, draft: str, shown: Callable[[], str]) -> None:
    """Bring a draft back by Ctrl+Z or, where Qwen Code has forgotten it, as the screen showed it."""
    for _ in range(_MOST_UNDONE):
        if shown() == draft or not await controls.press(terminal, "ctrl+z", shown, _UNDO_SECONDS):
            break
    if draft and not shown():
        await terminal.paste(InputBox().pieces(draft))

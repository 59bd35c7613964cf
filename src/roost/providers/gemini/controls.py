"""Interrupting Gemini CLI and changing its mode, by its own keys."""

from collections.abc import Callable

from roost.model.errors import Conflict
from roost.model.session import Setting
from roost.providers.driving import outgoing
from roost.providers.gemini import screen
from roost.providers.gemini.pace import ready_for_key
from roost.terminal.runtime import Runtime

MODELS = [Setting(name.lower(), name) for name in ("Auto", "Pro", "Flash", "Flash-Lite")]
MODES = [Setting("default", "Manual"), Setting("auto_edit", "Accept edits"), Setting("plan", "Plan")]
BETWEEN_TURNS = "Gemini CLI changes its model and mode between turns. Try again when it is idle."

_KEY_SECONDS = 20.0
_REDRAW_SECONDS = 5.0
_WINDING_DOWN_SECONDS = 1.0
_MOST_DIALOGS = 20


async def set_mode(runtime: Runtime, wanted: str, is_idle: Callable[[], bool]) -> None:
    """Under a dialog the same key would approve an edit."""

    def mode() -> str | None:
        return screen.mode(runtime.screen.lines())

    async with runtime.exclusive_input():
        await outgoing.settle(runtime)
        for _ in range(len(MODES) + 1):
            await ready_for_key(runtime)
            if not await outgoing.screen_shows(runtime, is_idle, _WINDING_DOWN_SECONDS):
                raise Conflict(BETWEEN_TURNS)
            if not await outgoing.screen_shows(runtime, mode, _REDRAW_SECONDS):
                raise Conflict("Gemini CLI's screen does not show its mode. Change it in the terminal.")
            if mode() == wanted:
                return
            if not await _press(runtime, outgoing.SHIFT_TAB, mode):
                break
    raise Conflict("Gemini CLI does not offer that mode now. Choose another.")


async def interrupt(runtime: Runtime, *, turn_is_coming: bool) -> None:
    """In a dialog Escape denies only that call, so it is pressed until the turn is over."""

    def is_idle() -> bool:
        return screen.state(runtime.screen.title) == "idle"

    def scene() -> object:
        state = screen.state(runtime.screen.title)
        return screen.dialog(runtime.screen.lines()) if state == "blocked" else state

    async with runtime.exclusive_input():  # a message that is being typed goes first
        if turn_is_coming:
            await outgoing.screen_shows(runtime, lambda: not is_idle(), _KEY_SECONDS)
        for _ in range(_MOST_DIALOGS):
            await ready_for_key(runtime)
            # Two Escapes at rest would clear the draft, or open the rewind menu.
            if is_idle() or not await _press(runtime, outgoing.ESCAPE, scene):
                return
            await outgoing.screen_shows(runtime, is_idle, _WINDING_DOWN_SECONDS)


async def _press(runtime: Runtime, key: bytes, look: Callable[[], object]) -> bool:
    before = look()
    runtime.write(key)
    return await outgoing.screen_shows(runtime, lambda: look() not in (before, None), _KEY_SECONDS)

"""An agent's own keys as controls. Each sees its effect on the screen, or fails with a reason."""

from collections.abc import Callable

from roost.model.errors import Conflict
from roost.providers.driving.terminal import Terminal

KEY_SECONDS = 10.0

_WINDING_DOWN_SECONDS = 1.0
_MOST_PRESSES = 20


async def press(
    terminal: Terminal, keys: str, look: Callable[[], object], seconds: float = KEY_SECONDS
) -> bool:
    """Whether the keys change what `look` sees. It gives None while the screen is half drawn."""
    await terminal.ready()
    before = look()
    await terminal.press(keys)
    return await terminal.shows(lambda: look() not in (before, None), seconds)


async def cycle(
    terminal: Terminal, keys: str, read: Callable[[], str | None], wanted: str, is_idle: Callable[[], bool]
) -> None:
    """Press the keys until `read` gives the wanted setting. Under a dialog they could approve an edit."""
    seen: list[str | None] = []
    while await terminal.shows(read, KEY_SECONDS / 2) and read() not in (wanted, *seen):
        seen.append(read())
        await terminal.ready()
        if not await terminal.shows(is_idle, _WINDING_DOWN_SECONDS):
            raise Conflict("The agent changes this between turns only. Try again when it is idle.")
        if not await press(terminal, keys, read):
            raise Conflict(f"The agent did not react to {keys}. Change it in the terminal.")
    if read() is None:
        raise Conflict("The agent's screen does not show this setting. Change it in the terminal.")
    if read() != wanted:
        raise Conflict("The agent does not offer that now. Choose another.")


async def interrupt(
    terminal: Terminal, keys: str, is_over: Callable[[], bool], scene: Callable[[], object]
) -> None:
    """Press the keys until the turn is over. One press may only close a dialog or leave an editing mode, as
    a change of the `scene` shows. Without such a change there is no second: at rest, two open a menu."""
    for _ in range(_MOST_PRESSES):
        await terminal.ready()
        if is_over():
            return
        if not await press(terminal, keys, lambda: is_over() or scene()):
            break
        await terminal.shows(is_over, _WINDING_DOWN_SECONDS)
    raise Conflict(f"The agent did not stop for {keys}, and its turn goes on. Interrupt it in its terminal.")

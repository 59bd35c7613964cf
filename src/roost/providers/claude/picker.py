"""Changes Claude Code's model through its own picker, for this session only."""

from roost.model.errors import Conflict
from roost.model.session import Setting
from roost.providers.claude import screen
from roost.providers.driving.controls import KEY_SECONDS, press
from roost.providers.driving.terminal import Terminal

MODELS = [Setting(name.lower(), name) for name in ("Default", "Opus", "Fable", "Sonnet", "Haiku")]
_MODES = {"default": "Manual", "acceptEdits": "Accept edits", "plan": "Plan", "auto": "Auto"}
MODES = [Setting(*mode) for mode in _MODES.items()]

_SESSION_ONLY = "s to use this session only"  # Enter would save the choice in the user's settings


def model_family(model: str | None) -> str | None:
    return next((setting.id for setting in MODELS if setting.id in (model or "")), model)


async def choose(terminal: Terminal, opening_keys: str, wanted: str) -> None:
    lines = terminal.screen.lines

    def is_open() -> bool:
        return screen.says(lines(), _SESSION_ONLY)

    def menu() -> tuple[list[str], int | None]:
        return screen.menu(lines())

    def asks() -> bool:
        """In a conversation, Claude warns that the new model must read it all again."""
        labels, at = menu()
        return at == 0 and labels[0].startswith("Yes, switch") and screen.says(lines(), "Switch model?")

    await press(terminal, opening_keys, is_open)
    labels, at = menu()
    target = next((row for row, label in enumerate(labels) if label.lower().split()[0] == wanted), None)
    if not is_open() or at is None or target is None:
        if not screen.BOX.rows(lines()):
            await press(terminal, "escape", is_open)
        raise Conflict("Claude Code does not offer that model for one session. Choose it in the terminal.")
    for _ in range(abs(target - at)):
        await press(terminal, "down" if target > at else "up", menu)
    has_chosen = menu()[1] == target and await press(terminal, "s", is_open)
    if has_chosen:
        await terminal.shows(lambda: asks() or screen.BOX.rows(lines()), KEY_SECONDS)
    if not has_chosen or (asks() and not await press(terminal, "enter", asks)):
        raise Conflict("Claude Code's model picker did not follow. Finish the choice in the terminal.")

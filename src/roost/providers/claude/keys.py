"""The keys that Claude Code's input box takes for each action, with the user's own bindings applied."""

from contextlib import suppress
from pathlib import Path

from roost.model.errors import Conflict
from roost.providers.driving import keyboard
from roost.providers.fields import object_at, object_in, objects_in

_DEFAULTS = {
    "ctrl+c": "app:interrupt",
    "escape": "chat:cancel",
    "ctrl+x enter": "chat:queueSubmit",
    "enter": "chat:submit",
    "shift+tab": "chat:cycleMode",
    "meta+p": "chat:modelPicker",
}
_ACTIONS = {
    # The first submits like Enter, but confirms no dialog and does not turn a last backslash into a newline.
    "submit": ("chat:queueSubmit", "chat:submit"),
    "interrupt": ("chat:cancel", "app:interrupt"),
    "mode": ("chat:cycleMode",),
    "model": ("chat:modelPicker",),
}


def keys_for(action: str, config: Path) -> str:
    """The keys bound to an action. Claude applies a change of the file at once, so it is read each time."""
    path, bindings = config / "keybindings.json", list(_DEFAULTS.items())
    for block in objects_in(object_at(path).get("bindings")):
        if block.get("context") in ("Chat", "Global"):
            bindings += object_in(block.get("bindings")).items()
    in_force: dict[bytes, tuple[str, object]] = {}  # by what is sent, since a key has several spellings
    for keys, bound in bindings:
        with suppress(LookupError):
            in_force[keyboard.encode(keys)] = keys, bound
    for name in _ACTIONS[action]:
        if found := next((keys for keys, bound in in_force.values() if bound == name), None):
            return found
    raise Conflict(f"{path} leaves no key for {_ACTIONS[action][-1]}. Bind one, or use the terminal.")

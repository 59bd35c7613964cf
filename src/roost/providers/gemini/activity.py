"""Gemini CLI's state: what its title says, weighed against its screen and its transcript.

The title says "Ready" while it loads and under every picker, and it trails the transcript. A screen may be
half drawn. So where they disagree the state stays as it is for a while, and then the title is believed only
as far as it goes.
"""

from dataclasses import dataclass

from roost.model.session import State
from roost.model.transitions import Source
from roost.providers.gemini.screen import Dialog

NO_TITLE = "Its window title tells no state, so only the terminal works. See `roost doctor`"
NO_BOX = "Its input box is not on the screen, or is not recognised. Use the terminal"

_QUIET_COMMAND = "A command may be waiting for input"
_SECONDS = {"redraw": 0.3, "no box": 5.0, "loading": 10.0, "open turn": 10.0, "untitled turn": 3.0}


@dataclass
class Signs:
    said: State | None
    has_title: bool
    has_box: bool
    dialog: Dialog | None
    starting: bool
    loaded: bool
    open_turn: bool
    """The transcript is in the middle of a turn."""
    untitled_turn: bool
    """The transcript has a turn that the title has not shown yet."""


@dataclass
class Activity:
    state: State | None
    source: Source = "title"
    label: str | None = None
    problem: str | None = None


class Judge:
    def __init__(self) -> None:
        self.is_waiting = False
        self._doubt, self._since = "", 0.0

    def verdict(self, signs: Signs, now: float) -> Activity | None:
        """None leaves the state as it is."""
        doubt, activity = _weigh(signs)
        if doubt != self._doubt:
            self._doubt, self._since = doubt, now
        self.is_waiting = bool(doubt) and now - self._since < _SECONDS[doubt]
        return None if self.is_waiting else activity


def _weigh(signs: Signs) -> tuple[str, Activity | None]:
    """What must last a while, if anything, and the state after that."""
    if signs.said is None:
        if signs.starting and not (signs.has_title or signs.has_box or signs.dialog):
            return "", None
        return "", Activity(None, problem=NO_TITLE)
    if signs.said == "blocked":
        if signs.dialog and (signs.dialog.choices or not signs.has_box):
            return "", Activity("blocked")
        return "redraw", Activity("blocked", label=_QUIET_COMMAND if signs.has_box else None)
    if signs.dialog and not signs.has_box:
        return "redraw", Activity("blocked", "screen", signs.dialog.heading or None)
    if signs.said == "working":
        return "", Activity("working")
    if not signs.has_box:
        return ("", None) if signs.starting else ("no box", Activity(None, problem=NO_BOX))
    if signs.starting and not signs.loaded:
        return "loading", Activity("idle")
    if signs.open_turn:
        return "open turn", Activity("idle")
    return "untitled turn" if signs.untitled_turn else "", Activity("idle")

"""Gemini CLI's state: what its title says, weighed against its screen and its transcript.

The title says "Ready" while it loads and under every picker, and it trails the transcript. A screen may be
half drawn. So where they disagree the state stays as it is for a while, and then the title is believed only
as far as it goes.
"""

from roost.providers.driving.judge import Evidence
from roost.providers.gemini import screen

NO_TITLE = "Its window title tells no state, so only the terminal works. See `roost doctor`"
NO_BOX = "Its input box is not on the screen, or is not recognised. Use the terminal"

_QUIET_COMMAND = "A command may be waiting for input"
_REDRAW_SECONDS = 0.3
_NO_BOX_SECONDS = 5.0


def weigh(title: str, lines: list[str], starting: bool, idle_after: float) -> Evidence | None:
    """The state that the title and screen show. `idle_after` is how long the transcript doubts "Ready"."""
    said, has_box, dialog = screen.state(title), screen.draft(lines) is not None, screen.dialog(lines)
    if said is None:
        is_blank = not (title.strip() or has_box or dialog)
        return None if starting and is_blank else Evidence(None, "title", problem=NO_TITLE)
    if said == "blocked":
        if dialog and (dialog.choices or not has_box):
            return Evidence("blocked", "title")
        return Evidence("blocked", "title", _QUIET_COMMAND if has_box else None, _REDRAW_SECONDS)
    if dialog and not has_box:
        return Evidence("blocked", "screen", dialog.heading or None, _REDRAW_SECONDS)
    if said == "working":
        return Evidence("working", "title", "Retrying a request" if screen.is_retrying(lines) else None)
    if not has_box:
        return None if starting else Evidence(None, "title", after=_NO_BOX_SECONDS, problem=NO_BOX)
    return Evidence("idle", "title", after=idle_after)

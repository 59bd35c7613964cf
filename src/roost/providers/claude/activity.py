"""What Claude Code's OSC 7501 reports, its status file and its screen each say of its state."""

from collections.abc import Iterator, Mapping

from roost.providers.base import state_of
from roost.providers.claude import screen
from roost.providers.claude.files import StatusFile
from roost.providers.driving.judge import Evidence
from roost.terminal.status import Status

PICKER = "dialog open"


def dialogs(statuses: Mapping[str, Status], lines: list[str]) -> dict[str, Status]:
    """The statuses that stand for an open dialog, by agent.

    An expired login is reported as blocked, but leaves the input box: that is a failed turn.
    """
    blocked = {agent: status for agent, status in statuses.items() if status.state == "blocked"}
    return {agent: it for agent, it in blocked.items() if it.kind != "auth" or not screen.BOX.rows(lines)}


def evidence(
    statuses: Mapping[str, Status], process: StatusFile | None, lines: list[str]
) -> Iterator[Evidence]:
    """What each channel says of the state.

    The file trails OSC 7501, so while that speaks the file only tells what OSC 7501 leaves out.
    """
    own = statuses.get("")
    for dialog in dialogs(statuses, lines).values():
        yield Evidence("blocked", "osc7501", dialog.message or None)
    if process and process.state and (own is None or process.waiting_for == PICKER):
        yield Evidence(process.state, "status_file", process.waiting_for or None)
    if own is None:
        yield Evidence("blocked" if process is None and screen.offers_choice(lines) else None, "screen")
    elif process and process.status == "shell" and own.message.endswith("still running"):
        yield Evidence("idle", "status_file")  # OSC 7501 counts a command in the background as work
    elif own.state == "working":
        yield Evidence("working", "osc7501", screen.retry(lines))
    else:
        yield Evidence("idle" if own.kind == "auth" else state_of(own), "osc7501")

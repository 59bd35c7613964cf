"""What is kept of a hosted runtime, in the database and in a note beside it, to take it up again."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from roost.herdr.receiver import PaneState
from roost.model import wire
from roost.model.approval import Approval
from roost.model.events import Tail
from roost.model.session import Session
from roost.model.transitions import Claim, Source
from roost.terminal.folder import RuntimeFolder
from roost.terminal.progress import Progress

SAVED = "runtime"
"""The kind of the record that holds a `Saved`."""
LAST_SCREEN = "last_screen"
"""The kind of the record that holds the text of an ended runtime's screen."""


@dataclass
class Saved:
    """All that is needed to go on with a runtime after a restart."""

    progress: Progress = field(default_factory=Progress)
    memory: dict[str, Any] = field(default_factory=dict)
    claims: dict[Source, Claim] = field(default_factory=dict)
    tails: list[Tail] = field(default_factory=list)
    pane: PaneState = field(default_factory=PaneState)
    recovered: bool = False
    """It comes from the note beside the runtime, not from the database."""
    approvals: list[Approval] = field(default_factory=list)
    limitation: str | None = None
    """This and `approvals` are the session's own, put aside here while its holder does not answer."""


@dataclass
class Note:
    """A copy of a session, kept beside its runtime to recover it when the database has lost it."""

    session: Session
    saved: Saved


def read_note(folder: RuntimeFolder) -> Note | None:
    """The note of a runtime, or None if it is missing or damaged."""
    if found := folder.read_note():
        with suppress(wire.DecodeError):
            note = wire.decode(found[0], Note)
            note.saved.progress = found[1]
            return note
    return None


def write_note(folder: RuntimeFolder, note: Note) -> None:
    """Replace the note of a runtime that is not followed. One that is keeps its own note current."""
    with suppress(OSError):
        folder.write_note(wire.encode(note), note.saved.progress)

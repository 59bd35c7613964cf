"""What a session changed in its repository, turn by turn, and a person's comments on it."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.wire import Data

FileStatus = Literal["added", "modified", "deleted", "renamed"]
Side = Literal["old", "new"]


@dataclass
class ChangedFile(Data):
    """One file's part of a session's changes."""

    path: str
    """From the repository's root."""
    status: FileStatus
    old_path: str | None = None
    added: int = 0
    removed: int = 0
    binary: bool = False
    """Not text, or too large to compare."""
    mode: str | None = None
    """A changed mode, such as `100644 → 100755`."""
    diff: str = ""
    """Its hunks."""
    truncated: bool = False
    version: str = ""
    """Names this very change of this file. It is another once the file changes again."""
    viewed: bool = False


@dataclass
class Overlap(Data):
    """Files that another session has changed too."""

    session: str
    paths: list[str]
    conflict: bool | None
    """Whether merging the two sessions' work would conflict in these files; None if git cannot tell."""
    same_checkout: bool = False
    """Both write to the very same files, so there is nothing to merge, and one may undo the other."""


@dataclass
class Turn(Data):
    """One stretch of an agent's work, from a prompt until it rests or takes the next."""

    number: int
    prompt: str
    """Its opening words. Empty if the agent began by itself."""
    began_at: float
    ended_at: float | None
    doubt: Literal["raced", "missed"] | None = None
    """Why its changes may include some from before or after it.

    `raced`: files changed while a snapshot was due. `missed`: the daemon was not running.
    """


@dataclass
class Changes(Data):
    """The diff of a session's checkout, in all or for one turn."""

    repository: str | None
    """The root of the checkout; None outside one."""
    base: str | None = None
    """The commit that it is compared with; None before the first, and for a turn."""
    branched_from: str | None = None
    """In a worktree of Roost's, where that began."""
    files: list[ChangedFile] = field(default_factory=list)
    more_files: bool = False
    turn: Turn | None = None
    """The turn that these changes are of, if one was asked for."""
    overlaps: list[Overlap] = field(default_factory=list)
    skipped_filters: list[str] = field(default_factory=list)
    """Git filters that were not run, because the repository got them after the session had started."""


@dataclass
class Viewed(Data):
    version: str
    viewed: bool = True


@dataclass
class Comment(Data):
    """A remark on one line, which waits to be sent to the agent."""

    id: str
    path: str
    line: int
    """Where the quoted code is now, or else where it was."""
    side: Side
    """`old` for a line that was removed."""
    quote: str
    text: str
    outdated: bool = False
    """The file no longer has the quoted code."""


@dataclass
class NewComment:
    """A request to comment on one line of the changes."""

    path: str
    """From the repository's root, or else from the session's folder."""
    line: int
    text: str
    side: Side = "new"
    quote: str | None = None
    """The line as the person saw it. Without it, it is read from the file."""
    id: str | None = None
    """Repeating a request with the same id adds nothing twice."""


@dataclass
class CommentEdit:
    text: str


@dataclass
class SendComments:
    ids: list[str] | None = None
    """Only these. If they were all sent already, the answer is the message that took them."""

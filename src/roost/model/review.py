"""The worktrees that Roost made."""

from dataclasses import dataclass

from roost.model.wire import Data

TRASH_DAYS = 14


@dataclass
class Worktree(Data):
    """A git worktree that Roost made for a session."""

    name: str
    path: str
    branch: str | None
    session: str | None
    """The session that it was made for, unless that was deleted."""
    kept_because: str | None
    """Why it cannot be removed now."""


@dataclass
class TrashedWorktree(Data):
    """A worktree that was removed, and can be restored until it expires."""

    name: str
    path: str
    """Where it was, and where it comes back."""
    branch: str | None
    sessions: list[str]
    """The ids of the sessions that it was made for, deleted ones too."""
    title: str
    """The name of the first of them."""
    size: int
    """The bytes in its files."""
    removed_at: float
    expires_at: float


@dataclass
class WorktreeStart(Data):
    """The choices for a new worktree of one repository."""

    branch: str | None
    """The branch that is checked out, which it begins from unless told otherwise."""
    branches: list[str]
    setup: str
    """The set-up command that is remembered for the repository."""
    offered: str
    """The text of the repository's `.roost-setup`. It runs only if a client sends it as `setup`."""
    offer_is_new: bool
    """The user has neither taken nor passed over this text."""


@dataclass
class SetupProgress(Data):
    """A part of what making a worktree has printed."""

    output: str
    next: int
    """The `after` that gives what follows."""

"""Committing, merging and pushing a session's work: the requests, and how each turned out."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.wire import Data

LISTED_FILES = 1000


@dataclass(kw_only=True)
class GitRequest(Data):
    env: dict[str, str] | None = None
    """Variables for git and its hooks, on top of the login shell's."""


@dataclass
class Commit(GitRequest):
    """A request to commit a session's work."""

    message: str
    paths: list[str] | None = None
    """From the repository's root. Without them: all of a worktree of Roost's, or else the agent's files."""
    all: bool = False
    """Every uncommitted file, whoever changed it."""


@dataclass
class Merge(GitRequest):
    """A request to merge the commits of a session's worktree."""

    squash: bool = False
    message: str | None = None
    into: str | None = None
    """A local branch, in place of the one that the worktree began from."""
    hand_over: bool = False
    """If there is a conflict, ask the agent to resolve it."""


@dataclass
class Push(GitRequest):
    pull_request: bool = True


@dataclass
class Outcome(Data):
    """How a commit, a merge or a push turned out."""

    result: Literal["done", "nothing", "conflict", "handed_over", "failed"]
    """Only `done` has changed anything. `failed`: git or a hook refused, and `output` says why."""
    text: str
    files: list[str] = field(default_factory=list)
    """Those that `text` speaks of."""
    output: str = ""
    """The end of what git and its hooks printed."""
    commit: str | None = None
    url: str | None = None
    """The pull request, or the page that opens one."""


@dataclass
class UncommittedFile(Data):
    path: str
    by_agent: bool
    """A commit takes it unless told otherwise."""


@dataclass
class Standing(Data):
    """What there is to commit, merge or push in a session's checkout."""

    repository: str | None = None
    branch: str | None = None
    in_worktree: bool = False
    """It is a worktree of Roost's."""
    target: str | None = None
    """The branch that a merge goes into."""
    branches: list[str] = field(default_factory=list)
    uncommitted: list[UncommittedFile] = field(default_factory=list)
    more_files: bool = False
    unmerged: int = 0
    """The number of commits whose work the target lacks."""
    merged: bool = False
    """It has made commits, and the target has all their work."""
    remote: str | None = None
    discarded: bool = False
    """Its worktree is in the trash."""

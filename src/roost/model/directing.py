"""One agent directing others: who is calling, how much a session may do unasked, and what it may ask for."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from roost.model.wire import Data

Access = Literal["ask", "edit", "sandbox", "auto", "full"]
"""What an agent changes without asking a person. Each includes those before it.

`ask`: nothing. `edit`: the files in its folder. `sandbox`: it also runs commands, confined to that folder.
`auto`: a model approves the rest in the person's place. `full`: anything.
"""
ACCESS: tuple[Access, ...] = get_args(Access)

DEPTH = 2
"""The most levels of sessions below a person's own: children and grandchildren."""
CHILDREN = 6
DIRECTED = 20
"""The most sessions that run at once for one caller, and for all callers on a machine."""


def is_wider(one: Access, other: Access) -> bool:
    return ACCESS.index(one) > ACCESS.index(other)


@dataclass
class Caller(Data):
    """The agent behind a request, as `roost mcp` has found it."""

    folder: str
    """Where it works, if it has no `session`."""
    session: str | None = None
    access: Access | None = "ask"
    """None: it is that session's own agent, and has the access of the session's present mode."""
    started: list[str] = field(default_factory=list)
    """The sessions that it has started, if it has no `session` to be their parent."""


@dataclass
class Scope(Data):
    """What a caller may do at this moment."""

    access: Access
    folder: str
    agents: dict[str, Access]
    """The installed agents that can be directed, each with the narrowest access that it can be held to."""


@dataclass
class NewChild(Data):
    """An agent's request to start another."""

    caller: Caller
    provider: str
    prompt: str | None = None
    access: Access = "ask"
    """The agent gets its widest mode that stays within this."""
    cwd: str = "."
    """The caller's folder or one inside it, from there or as a full path."""
    name: str | None = None
    model: str | None = None
    worktree: bool = False


@dataclass
class Instruction(Data):
    """A message from one agent to another."""

    caller: Caller
    text: str
    id: str | None = None
    """As in `NewMessage`."""

"""What a new session can be given, and the other ways to begin one: several at once, or a take-over."""

from dataclasses import dataclass, field

from roost.model.requests import Launch
from roost.model.session import Session, Setting
from roost.model.wire import Data


@dataclass
class Offers(Data):
    """The models and modes that an agent has on one machine, as far as is known before it runs."""

    models: list[Setting] = field(default_factory=list)
    modes: list[Setting] = field(default_factory=list)


@dataclass
class Entrant(Data):
    """One agent in a comparison."""

    provider: str
    model: str | None = None
    mode: str | None = None
    progress: str | None = None
    """As in `NewSession`."""


@dataclass(kw_only=True)
class NewComparison(Launch):
    """One task for several agents, each in a worktree of its own. The other fields are `NewSession`'s."""

    agents: list[Entrant]
    cwd: str
    prompt: str
    name: str | None = None
    base: str | None = None
    setup: str | None = None


@dataclass
class NotStarted(Data):
    provider: str
    error: str


@dataclass
class Comparison(Data):
    """The sessions that began on one task, and the agents that failed to start."""

    sessions: list[Session]
    not_started: list[NotStarted]


@dataclass
class OutsideProcess(Data):
    """The process that a take-over would end."""

    pid: int
    terminal: str
    args: list[str]
    """Those that the resumed agent gets. Secret values are masked."""


@dataclass
class TakeOver(Launch):
    """A request to end the process that has a watch-only session open, and resume it in Roost.

    The agent gets the environment of the process that it replaces, so `env` is not used.
    """

    pid: int | None = None
    """The process that the user agreed to end. If it is another by now, the request gets 409."""

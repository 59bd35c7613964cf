"""IDEs that Roost watches through their debug ports."""

from dataclasses import dataclass, field

from roost.model.wire import Data


@dataclass
class IdeWindow(Data):
    provider: str
    folder: str


@dataclass
class Ide(Data):
    """An IDE's debug port, and the windows that Roost sees through it."""

    address: str
    """HOST:PORT of its debug port."""
    added: bool
    """Named by the user, and so remembered. Any other was found running."""
    connected: bool
    problem: str | None = None
    windows: list[IdeWindow] = field(default_factory=list)


@dataclass
class IdeApp(Data):
    """An IDE that Roost can launch."""

    name: str
    title: str
    installed: bool


@dataclass
class IdeAddress(Data):
    address: str


@dataclass
class IdeLaunch(Data):
    name: str
    folder: str | None = None
    env: dict[str, str] | None = None
    """Without it the IDE gets the login shell's environment."""


@dataclass
class PastChat(Data):
    """A conversation that a session's window can open."""

    native_id: str
    title: str
    active_at: float


@dataclass
class OpenChat(Data):
    native_id: str | None = None
    """None starts a new chat."""

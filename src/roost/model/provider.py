"""What a provider declares about itself."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.session import Capability, SessionKind
from roost.model.wire import Data


@dataclass
class ProviderInfo(Data):
    """A kind of agent: what it can do, how well it is tested, and whether it is installed."""

    name: str
    title: str
    capabilities: list[Capability]
    support: Literal["verified", "unverified"]
    """Verified: tested against the real program. Unverified: built from its documentation."""
    kind: SessionKind = "cli"
    command: str | None = None
    """The program looked for on PATH."""
    tested_version: str | None = None
    description: str = ""
    install_hint: str = ""
    launchable: bool = True
    takes_command: bool = False
    """Its arguments are the program to run."""
    notes: list[str] = field(default_factory=list)
    """Limits that a user should know."""
    installed: bool = True

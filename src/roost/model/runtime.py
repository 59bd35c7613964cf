"""A holder process and the program in it, as the Hosted Runtimes tool shows them."""

from dataclasses import dataclass
from typing import Literal

from roost.model.wire import Data


@dataclass
class HostedRuntime(Data):
    """A holder process, and the program that it keeps running for a session."""

    session: str
    state: Literal["attached", "detached", "dead"]
    """`detached`: it runs, but the daemon does not follow it. `dead`: only its folder is left."""
    name: str = ""
    provider: str = ""
    cwd: str = ""
    listed: bool = False
    """The database has its session."""
    holder_pid: int | None = None
    pid: int | None = None
    """The hosted program."""
    memory: int = 0
    """Resident bytes of the holder and every process under it."""
    holder_memory: int = 0
    started_at: float | None = None

"""The interface behind which SSH and NATS sit, and the pace at which both are tried again."""

import random
from typing import NoReturn, Protocol

from roost.machines.multiplexer import Multiplexer

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15.0


class Link(Protocol):
    """A way to move bytes to and from one other machine."""

    streamed: bool
    """The log arrives by another way, so the machine is asked for it only to fill a gap."""
    patience: float
    """Seconds that the first answer may take."""

    async def carry(self, multiplexer: Multiplexer) -> NoReturn:
        """Move the multiplexer's bytes both ways, until cancelled or until a `LinkError` is raised."""

    def renew(self) -> None:
        """Get ready for another try, which a person has asked for."""


def pause_after(failures: int) -> float:
    """The seconds before the next try. They vary, so that a fleet does not come back all at once."""
    return min(_FIRST_PAUSE * 1.6 ** min(failures, 20), _LONGEST_PAUSE) * random.uniform(0.8, 1.2)

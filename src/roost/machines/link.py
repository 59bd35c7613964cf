"""The interface behind which SSH and NATS sit."""

from typing import TYPE_CHECKING, NoReturn, Protocol

from roost.model.errors import Unavailable

if TYPE_CHECKING:
    from roost.machines.trunk import Trunk


class LinkError(Unavailable):
    def __init__(self, message: str, *, final: bool = False) -> None:
        super().__init__(message)
        self.final = final
        """Trying again will not help."""


class Link(Protocol):
    streamed: bool
    """The log arrives by another way, so the machine is asked for it only to fill a gap."""
    patience: float
    """Seconds that the first answer may take."""

    async def carry(self, trunk: "Trunk") -> NoReturn:
        """Move the trunk's bytes both ways, until cancelled or until a `LinkError` says why it cannot."""

    def renew(self) -> None:
        """A person asks for another try."""

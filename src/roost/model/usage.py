"""The tokens that models have used, and what they are estimated to cost."""

from dataclasses import astuple, dataclass
from operator import add, sub

from roost.model.session import Usage


@dataclass(frozen=True)
class Tokens:
    """Tokens by how they are priced. None is in two of the fields."""

    fresh: int = 0
    """Input that was neither read from a cache nor written to one."""
    output: int = 0
    """With the reasoning."""
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """Written to a cache that lasts an hour, which costs more."""

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(add, astuple(self), astuple(other)))

    def __sub__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(sub, astuple(self), astuple(other)))

    @property
    def prompt(self) -> int:
        """All the input."""
        return self.fresh + self.cache_read + self.cache_write + self.cache_write_1h

    @property
    def usage(self) -> Usage:
        """As Roost shows them: what is written to a cache counts as input."""
        return Usage(self.prompt - self.cache_read, self.output, self.cache_read)


@dataclass
class Response:
    """One answer of a model, as an agent has recorded it. However often it is told, it counts once."""

    id: str
    """The same in every copy of the record, as in a fork, and unlike that of any other response."""
    at: float
    model: str | None
    """As its service names it, or as `SERVICE/MODEL`."""
    tokens: Tokens
    inherited: bool = False
    """The record is a fork's copy, so the tokens are another conversation's."""
    speed: str = ""
    """How it was served, where that changes its price: `fast`, `priority` or `flex`."""

"""The tokens that models have used, and what they are estimated to cost."""

from dataclasses import dataclass
from operator import add, sub

from roost.model.session import Usage
from roost.model.wire import Data


@dataclass(slots=True)
class Tokens:
    """Counts of tokens, by how they are priced. No token is in two of the fields."""

    fresh: int = 0
    """Input that was neither read from a cache nor written to one."""
    output: int = 0
    """With the reasoning."""
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """Written to a cache that lasts an hour, which costs more."""

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(add, self.counts, other.counts))

    def __sub__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(sub, self.counts, other.counts))

    @property
    def counts(self) -> tuple[int, ...]:
        return self.fresh, self.output, self.cache_read, self.cache_write, self.cache_write_1h

    @property
    def prompt(self) -> int:
        """All the input."""
        return self.fresh + self.cache_read + self.cache_write + self.cache_write_1h

    @property
    def usage(self) -> Usage:
        """The counts as Roost shows them: what is written to a cache counts as input."""
        return Usage(self.prompt - self.cache_read, self.output, self.cache_read)


@dataclass(slots=True)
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


@dataclass(frozen=True)
class Group:
    """What responses are summed by. Those of a group have one price, and one day in every time zone."""

    at: int
    """The start of their quarter of an hour."""
    provider: str
    model: str
    """Empty if the agent did not say."""
    folder: str
    past_size: int = 0
    """The largest number of tokens that their prompts exceed, of those at which some price rises."""
    speed: str = ""


@dataclass
class Sum(Data):
    group: Group
    tokens: Tokens


@dataclass
class Sums(Data):
    """The sums of a machine that have changed, for another that keeps a copy."""

    sums: list[Sum]
    epoch: str
    revision: int
    """With `epoch`, what to ask for next time."""
    from_start: bool
    """These replace all earlier ones."""
    has_more: bool


@dataclass
class UsageRow(Data):
    """What one agent used of one model, in one project on one day."""

    day: str
    provider: str
    model: str | None
    folder: str
    input_tokens: int
    """With those written to a cache, and without those read from one."""
    output_tokens: int
    cached_tokens: int
    cost: float | None
    """An estimate in US dollars, at the API's list prices. None for a model whose price is unknown."""


@dataclass
class Lagging(Data):
    """A machine that has not given its latest figures."""

    machine: str
    name: str
    as_of: float | None
    """The time of its figures in the report. None if it has yet to give them all."""


@dataclass
class UsageReport(Data):
    """The tokens used on every machine, and what the figures may still lack."""

    rows: list[UsageRow]
    lagging: list[Lagging]
    is_reading: bool
    """Past conversations are being read, so the figures may still grow."""

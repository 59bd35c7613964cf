"""Merges what an agent's channels say into one state. It is pure: the time is passed in."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import get_args

from roost.model.session import State
from roost.model.transitions import Source

RANKS: tuple[Source, ...] = get_args(Source)


@dataclass(frozen=True)
class Evidence:
    """What one channel says at this moment."""

    state: State | None
    """None where the channel is there but cannot tell."""
    source: Source
    label: str | None = None
    after: float = 0.0
    """It is believed once it has stood for this many seconds. Until then the state stays as it is."""
    problem: str | None = None
    """Why only the terminal works for as long as this holds."""


class Judge:
    """Believes the strongest evidence, once that is old enough."""

    def __init__(self) -> None:
        self.due = inf
        """When the evidence that is in doubt will be believed."""
        self._strongest: Evidence | None = None
        self._since = 0.0

    def verdict(self, evidence: Iterable[Evidence], now: float) -> Evidence | None:
        """The evidence to believe now. None leaves the state as it is."""
        found = strongest(evidence)
        if found != self._strongest:
            self._strongest, self._since = found, now
        ripe_at = self._since + found.after if found else now
        self.due = ripe_at if now < ripe_at else inf
        return None if now < ripe_at else found


def strongest(evidence: Iterable[Evidence]) -> Evidence | None:
    """The evidence that counts most: a dialog, since a message could answer it, and otherwise by rank."""

    def weakness(each: Evidence) -> tuple[bool, bool, int]:
        return each.state != "blocked", each.state is None, RANKS.index(each.source)

    return min(evidence, key=weakness, default=None)

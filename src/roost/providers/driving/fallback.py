"""Drops a session to its terminal, wholly or in part, while a channel to its agent is broken."""

from collections.abc import Sequence

from roost.model.session import Capability
from roost.providers.base import CHAT, EXTRAS
from roost.providers.reporter import Reporter


class Fallback:
    """Keeps the problem of each broken channel, and limits the session by them."""

    def __init__(self, report: Reporter) -> None:
        self._report = report
        self._broken: dict[str, tuple[str, Sequence[Capability]]] = {}
        self._told: object = None

    def note(
        self, channel: str, problem: str | None, needed_for: Sequence[Capability] = CHAT + EXTRAS
    ) -> None:
        """Record what is wrong with a channel, or None while it works.

        An empty problem withholds in silence.
        """
        if problem is None:
            self._broken.pop(channel, None)
        else:
            self._broken[channel] = problem, needed_for
        reason = next((text for text, _ in self._broken.values() if text), None)
        without = sorted({capability for _, needs in self._broken.values() for capability in needs})
        if (reason, without) != self._told:
            self._told = reason, without
            self._report.limit(reason, without=without)

"""When a turn of Claude Code is over and how it ended, from its status reports and its transcript."""

from dataclasses import dataclass
from math import inf

from roost.model.session import Failure, State
from roost.providers.claude.memory import Memory
from roost.providers.claude.rewinds import Rewinds
from roost.providers.reporter import Reporter

# The transcript trails the state by a moment, and `idle` promises that the reply can be read. A turn
# that ends without a record (a command, an early interrupt) is not waited for as long.
_RECORD_SECONDS = 6.0
_NO_RECORD_SECONDS = 0.5
_HOOK_SECONDS = 2.0


@dataclass
class Turns:
    """Decides when a turn is over, and reports how it ended."""

    _report: Reporter
    _memory: Memory
    _rewinds: Rewinds
    _busy_since: float = 0.0

    def on_busy(self, now: float) -> None:
        self._busy_since = now - _NO_RECORD_SECONDS / 10
        self._memory.prompted |= not self._memory.has_hooks

    def is_on_record(self) -> bool:
        return (self._memory.reader.rests_since or 0) >= (self._memory.prompted_at or self._busy_since)

    def _was_refused(self) -> bool:
        """Whether a hook has blocked this turn's prompt. Claude does not wait for Roost's hook then."""
        memory, reader = self._memory, self._memory.reader
        is_last_record = reader.at == reader.refused_at > (memory.prompted_at or inf) - _HOOK_SECONDS
        return is_last_record and (memory.ending is None or memory.ending.state == "idle")

    def seconds_for_record(self, last: State | None) -> float:
        """How long `idle` waits for the transcript, after this state."""
        memory = self._memory
        is_ending = last == "working" or memory.ending or memory.prompted
        is_recorded = self.is_on_record() and not memory.streams.open_tails
        if not (last and is_ending) or is_recorded or self._was_refused():
            return 0.0
        has_begun = memory.streams.open_tails or last == "blocked" or memory.has_called
        is_accepted = any(message.status == "accepted" for message in self._report.in_flight)
        leaves_record = has_begun or is_accepted or (memory.ending and memory.ending.state != "idle")
        return _RECORD_SECONDS if leaves_record else _NO_RECORD_SECONDS

    def end(self) -> None:
        """Report how the turn ended, if one has and that is not passed on yet."""
        memory, recorded = self._memory, self._memory.reader.facts.ending
        if ending := memory.ending:
            is_recorded, was_refused = self.is_on_record(), self._was_refused()
            memory.ending, memory.has_called, memory.prompted_at = None, False, None
            if isinstance(recorded, Failure) and (is_recorded or ending.state == "error"):
                self._report.turn_ended(recorded)
            elif ending.state == "error":
                self._report.turn_ended(Failure(ending.message or "The turn failed"))
            elif ending.state == "done":
                self._report.turn_ended("completed")
            elif not was_refused:
                self._report.turn_ended("interrupted")
                self._rewinds.on_interrupt()

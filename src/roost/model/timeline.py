"""When a conversation's turns ran and when its checkout was seen, and which snapshots therefore bound a turn.

Nothing waits for a snapshot. Instead each says from when until when the files are known to have been so,
and a turn whose start or end falls outside every such stretch is marked as doubtful.
"""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.changes import Turn

MOST_TURNS = 50
_SENDING_SECONDS = 3.0  # from the snapshot before a message is handed over, until its turn begins
_STARTING_SECONDS = 30.0  # from a prompt until the agent is seen to work on it


@dataclass
class Moment:
    """A snapshot, and the stretch of time in which the files are known to have been so."""

    name: str
    first_change: float
    """The earliest time of a file that differs from the moment before."""
    since: float
    until: float


@dataclass
class Span:
    """A turn, with what is needed to follow it."""

    number: int
    began: float
    ended: float | None = None
    prompt: str = ""
    item: str | None = None
    working_since: float | None = None
    completed_at: float | None = None
    missed: bool = False


@dataclass
class Timeline:
    """The turns of one conversation, and the snapshots of its checkout."""

    folder: str
    """The name of the folder that holds its snapshots."""
    since: float
    spans: list[Span] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)
    root: bytes = b""
    """The top of the checkout, at the last snapshot."""
    repository: bytes = b""
    """A path that is the same for all worktrees of one repository."""
    trusted: list[str] | None = None
    """The programs that the repository's configuration named when the session started."""

    def prompted(self, item: str, replaces: str | None, words: str, at: float, *, is_command: bool) -> None:
        """Note a prompt, which begins a turn or names one seen first. A command alone begins none."""
        last = self.spans[-1] if self.spans else None
        if known := next((span for span in self.spans if span.item and span.item in (item, replaces)), None):
            known.item = item
        elif at < self.since or (last and last.item and at < last.began):
            return  # of the conversation's past, read again
        elif last and not last.item and (last.ended is None or at <= last.ended):
            last.item, last.prompt, last.began = item, words, min(at, last.began)
        elif not is_command:
            if last and not last.item and self._changed_nothing(last):
                self.spans.pop()  # it was only busy starting, or clearing its conversation
            self._begin(at).item = item
            self.spans[-1].prompt = words

    def working(self, since: float) -> None:
        """Note that the agent is at work, as it has been since this time."""
        if any(span.working_since == since for span in self.spans[-2:]):
            return
        last = self.spans[-1] if self.spans else None
        is_awaited = last and not (last.working_since or last.completed_at)
        span = last if last and is_awaited and since - last.began < _STARTING_SECONDS else self._begin(since)
        span.working_since, span.ended = since, None

    def resting(self, now: float, completed_at: float | None) -> None:
        if not self.spans:
            return
        last = self.spans[-1]
        if completed_at and completed_at > last.began and not last.completed_at:
            last.completed_at, last.ended = completed_at, last.ended if last.working_since else now
        last.ended = last.ended or now

    def bounds(self, span: Span) -> tuple[Moment | None, Moment | None]:
        """The snapshots from before and after a turn. None if there is none, or none yet."""
        before = next((moment for moment in reversed(self.moments) if moment.since <= span.began), None)
        after = next((moment for moment in self.moments if span.ended and moment.until >= span.ended), None)
        return before, after

    def starts_true(self, span: Span) -> bool:
        """Whether the snapshot from before a turn shows the files as they were when it began."""
        before = self.bounds(span)[0]
        if before is None or before.until >= span.began:
            return before is not None
        later = self.moments[self.moments.index(before) + 1 :][:1]
        is_fresh = span.began - before.until < _SENDING_SECONDS
        return is_fresh and all(moment.first_change >= span.began for moment in later)

    def turn(self, span: Span) -> Turn:
        after = self.bounds(span)[1]
        ends_true = span.ended is None or (after is not None and after.since <= span.ended)
        raced: Literal["raced"] | None = None if self.starts_true(span) and ends_true else "raced"
        return Turn(span.number, span.prompt, span.began, span.ended, "missed" if span.missed else raced)

    def span_at(self, time: float) -> Span | None:
        return next((span for span in self.spans if span.began <= time <= (span.ended or time)), None)

    def forget(self, keep: int = MOST_TURNS) -> None:
        """Keep the newest turns, and no snapshot from before the oldest of those."""
        del self.spans[:-keep]
        first = self.bounds(self.spans[0])[0] if self.spans else None
        self.moments = self.moments[self.moments.index(first) if first else 0 :][-4 * keep :]

    def _changed_nothing(self, span: Span) -> bool:
        before, after = self.bounds(span)
        return before is None or before is (after or self.moments[-1])

    def _begin(self, at: float) -> Span:
        last = self.spans[-1] if self.spans else None
        if last:
            last.ended = min(last.ended or at, at)
        self.spans.append(Span(last.number + 1 if last else 1, at))
        del self.spans[:-MOST_TURNS]
        return self.spans[-1]

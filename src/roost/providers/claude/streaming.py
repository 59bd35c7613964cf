"""Text that the MessageDisplay hook streams ahead of the transcript.

The hook's message id is not the transcript's, so a stream is matched to its record by how both begin.
Hook calls overlap, and may even come after the record. A busy daemon may read a whole turn's records
before it hears the first of that turn's hooks.
"""

from dataclasses import dataclass, field

from roost.model.outbox import normalised
from roost.providers.reporter import Reporter

_HEAD_CHARS = 200
_REMEMBERED = 50


@dataclass
class Stream:
    """One text that is being streamed, whose parts may come out of order."""

    head: str = ""
    next_index: int = 0
    early: dict[int, str] = field(default_factory=dict)
    replaced: bool = False


@dataclass
class Streams:
    """The streamed texts, each a tail until the transcript's record replaces it."""

    by_tail: dict[str, Stream] = field(default_factory=dict)
    unstreamed: list[tuple[str, float]] = field(default_factory=list)
    """This turn's texts that were recorded before any of their lines came: how each begins, and its time."""

    @property
    def open_tails(self) -> list[str]:
        return [tail for tail, stream in self.by_tail.items() if stream.head and not stream.replaced]

    def add(self, report: Reporter, message_id: str, index: int, delta: str) -> None:
        tail = f"shown-{message_id}"
        stream = self.by_tail.setdefault(tail, Stream())
        stream.early[index] = delta
        while stream.next_index in stream.early:
            text = stream.early.pop(stream.next_index)
            stream.next_index += 1
            begins = not stream.head
            stream.head = (stream.head + normalised(text))[:_HEAD_CHARS]
            if begins and (late := next((it for it in self.unstreamed if _alike(it[0], stream.head)), None)):
                self.unstreamed.remove(late)
                stream.replaced = True
            if text and stream.head and not stream.replaced:
                report.tail(tail, "assistant", text)

    def replaced_by(self, text: str, at: float) -> str | None:
        """The tail that this recorded text replaces."""
        head = normalised(text[: _HEAD_CHARS * 20])[:_HEAD_CHARS]
        for tail in self.open_tails:
            if _alike(head, self.by_tail[tail].head):
                self.by_tail[tail].replaced = True
                return tail
        self.unstreamed = [*self.unstreamed[-_REMEMBERED:], (head, at)]
        return None

    def drop_unrecorded(self, report: Reporter) -> None:
        """Drop the open tails of a turn that is on record without them: Claude threw these attempts away."""
        for tail in self.open_tails:
            self.by_tail[tail].replaced = True
            report.drop_tail(tail)

    def begin_turn(self, began_at: float) -> None:
        self.unstreamed = [(head, at) for head, at in self.unstreamed if at >= began_at]
        self.by_tail = dict(list(self.by_tail.items())[-_REMEMBERED:])


def _alike(one: str, other: str) -> bool:
    return bool(one and other) and (one.startswith(other) or other.startswith(one))

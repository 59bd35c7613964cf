"""The text that is being generated now, as it follows from events."""

from dataclasses import dataclass, field, replace

from roost.model import limits
from roost.model.events import Event, ItemChanged, SessionRemoved, Tail, TailDropped


@dataclass
class _Growing:
    first: Tail
    pieces: list[str] = field(default_factory=list)
    length: int = 0


class Tails:
    """The unfinished text of every session, put together from events."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str], _Growing] = {}

    def apply(self, event: Event) -> None:
        match event:
            case Tail():
                key = (event.session, event.id)
                if not event.append or key not in self._open:
                    self._open[key] = _Growing(event)
                growing = self._open[key]
                if growing.length < limits.ITEM_CHARS:
                    growing.pieces.append(event.text)
                    growing.length += len(event.text)
            case TailDropped():
                self._open.pop((event.session, event.id), None)
            case ItemChanged():
                self._open.pop((event.session, event.item.id), None)
                self._open.pop((event.session, event.replaces or ""), None)
            case SessionRemoved():
                self._open = {key: tail for key, tail in self._open.items() if key[0] != event.session}

    def is_open(self, session: str, item_id: str) -> bool:
        return (session, item_id) in self._open

    def whole(self) -> list[Tail]:
        return [replace(tail.first, text="".join(tail.pieces), append=False) for tail in self._open.values()]

"""Lasting ids for a chat that its IDE draws anew, with other ids and with some rows left out."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import count

from roost.model.item import Item
from roost.providers.ide.chat import Entry


class Redrawn:
    """Numbers the entries of each series. In a new drawing, one gets the number of the stored item that
    says the same, and a number that is free otherwise."""

    def __init__(self, stored: Callable[[str], Item | None]) -> None:
        self._stored = stored
        self._drawing: str | None = None
        self._ids: dict[str, str] = {}
        self._taken: set[str] = set()
        self._last: Counter[str] = Counter()

    def learn(self, drawing: str | None, entries: Iterable[Entry]) -> None:
        if is_new := drawing != self._drawing:
            self._drawing, self._ids, self._taken, self._last = drawing, {}, set(), Counter()
        for entry in entries:
            if not (series := entry.series) or entry.item.id in self._ids:
                continue
            for number in count(self._last[series] + 1):
                stored = self._stored(lasting := f"{series}.{number}")
                if lasting not in self._taken and (
                    not stored or (is_new and _says_the_same(stored, entry.item))
                ):
                    break
            self._ids[entry.item.id] = lasting
            self._taken.add(lasting)
            # A row that Roost had missed must not hide the stored ones after it.
            if stored or not is_new or number == self._last[series] + 1:
                self._last[series] = number

    def lasting(self, item_id: str) -> str:
        """The id that lasts for an entry of a series, or for an item that is named `ID:…` after one."""
        head, colon, rest = item_id.partition(":")
        return self._ids.get(head, head) + colon + rest


def _says_the_same(stored: Item, drawn: Item) -> bool:
    """Whether a drawn item is this stored one.

    Either text may have been cut short. A call that was denied is not the same one run later.
    """
    if stored.tool and drawn.tool:
        has_run = drawn.tool.status in ("completed", "failed")
        return stored.tool.summary in (drawn.tool.summary, "") and not (
            has_run and stored.tool.status == "denied"
        )
    shorter, longer = sorted((stored.text.strip(), drawn.text.strip()), key=len)
    return longer.startswith(shorter)

"""A transcript's batches, made ready to store. This is all the work that needs no database."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any, TypeVar

from roost.model.item import Item, updated, within_limits
from roost.providers.fields import text_in
from roost.providers.history import Batch, History
from roost.providers.transcript import MISREADINGS, Facts
from roost.store.rows import Row, row_of
from roost.store.usage import Counted, counted

T = TypeVar("T")
U = TypeVar("U")

log = logging.getLogger(__name__)

_PART_BYTES = 1024 * 1024
_PART_SPAN = (
    4 * _PART_BYTES
)  # of the file: the size leaves out what tools were given, which may be most of it
_ROW_BYTES = 1536  # a row or a response, however short, takes as long as this many bytes do


@dataclass
class Part:
    """Several batches joined. No two of its rows have one id: a call and its result are stored once."""

    rows: list[Row]
    responses: list[Counted]
    facts: Facts
    bookmark: dict[str, Any]
    done: int
    total: int

    @property
    def size(self) -> int:
        """A measure of the work that reading it took, in bytes."""
        return sum(row.size for row in self.rows) + _ROW_BYTES * (len(self.rows) + len(self.responses) + 4)

    def step(self, start: int, size: int) -> tuple[list[Row], list[Counted], int]:
        """About `size` bytes of work from the place `start` on, and the next place, which is 0 at the end.

        The places count the rows and then the responses, so that a short step writes to few tables.
        """
        end, count = start, len(self.rows)
        while size > 0 and end < count:
            size -= _ROW_BYTES + len(self.rows[end].body)
            end += 1
        end += max(0, ceil(size / _ROW_BYTES))
        responses = self.responses[max(start - count, 0) : max(end - count, 0)]
        return self.rows[start:end], responses, end if end < count + len(self.responses) else 0


def parts_of(history: History, location: str, bookmark: dict[str, Any] | None) -> Iterator[Part]:
    """A transcript from the bookmark on, in parts of about equal work."""
    batches: list[Batch] = []
    size = 0
    try:
        for batch in history.read(location, bookmark):
            batches.append(batch)
            size += sum(len(text_in(item.text)) for item in batch.items)
            size += _ROW_BYTES * (len(batch.items) + len(batch.facts.responses) + 4)
            if size >= _PART_BYTES or batch.done - batches[0].done >= _PART_SPAN:
                joined, batches, size = batches, [], 0
                yield _part(joined)
    except Exception:
        if batches:  # what came before a fault is kept
            yield _part(batches)
        raise
    if batches:
        yield _part(batches)


def _part(batches: list[Batch]) -> Part:
    latest: dict[str, Item] = {}
    for batch in batches:
        for item in batch.items:
            latest[item.id] = updated(latest[item.id], item) if item.id in latest else item
    rows = _storable(latest.values(), lambda item: row_of(within_limits(item)))
    responses = _storable((each for batch in batches for each in batch.facts.take_responses()), counted)
    last = batches[-1]
    return Part(rows, responses, last.facts, last.bookmark, last.done, last.total)


def _storable(given: Iterable[T], as_stored: Callable[[T], U]) -> list[U]:
    """Those that can be stored, in that form. A plug-in's history may give anything."""
    stored = []
    for each in given:
        try:
            stored.append(as_stored(each))
        except MISREADINGS as error:
            log.warning("Left out an entry of a transcript that cannot be stored: %r", error)
    return stored

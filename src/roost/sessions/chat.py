"""One session's chat: its items, the text still being generated, and the calls that have no result yet."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from roost.model import events, transitions
from roost.model.item import Item, ToolStatus, cut_off, is_open_call, updated, within_limits
from roost.model.session import Session
from roost.model.tails import Tails
from roost.store.items import ItemTable
from roost.store.log import Log

_PAGE_ITEMS = 20


class Chat:
    """Publishes the changes to one session's items and tails, and keeps track of its open calls."""

    def __init__(self, log: Log, session_id: str) -> None:
        self.tails = Tails()
        self._log, self._items = log, log.tables.items
        self._session_id = session_id
        self._notice_over_tails: str | None = None

    def put(self, stored: Item | None, item: Item, replaces: str | None) -> Item | None:
        """Add or change an item. Gives it as it now is, or None if that is how it was."""
        item = item.but(tool=item.tool and item.tool.but())  # its driver may go on changing its own
        item = updated(stored, within_limits(item))
        if item == stored:
            for tail_id in (item.id, replaces):
                if tail_id and self.tails.is_open(self._session_id, tail_id):
                    self.publish(events.TailDropped(self._session_id, tail_id))
            return None
        self.publish(events.ItemChanged(self._session_id, item, replaces))
        if stored is None:
            is_over_tails = item.kind == "notice" and item.parent is None and self.tails.whole()
            self._notice_over_tails = item.id if is_over_tails else None
        if item.undoes != (stored and stored.undoes):
            self._log.append(events.TranscriptChanged(self._session_id))
        self.note_call(item)
        return item

    def publish(self, event: events.ItemChanged | events.Tail | events.TailDropped) -> None:
        self.tails.apply(event)
        self._log.append(event)

    def unfinished(self) -> list[tuple[Item, str | None]]:
        """The items to store for the open tails, each with the one that it replaces. Blank tails are dropped.

        A notice such as "Interrupted" may have come while they were open. It is moved behind them.
        """
        kept: list[tuple[Item, str | None]] = []
        for tail in self.tails.whole():
            if tail.text.strip():
                kept.append((Item(tail.id, time.time(), tail.kind, tail.text, parent=tail.parent), None))
            else:
                self.publish(events.TailDropped(self._session_id, tail.id))
        if kept and (notice := self._items.get(self._session_id, self._notice_over_tails or "")):
            return [(kept[0][0], notice.id), *kept[1:], (replace(notice, position=0), None)]
        return kept

    def note_call(self, item: Item) -> None:
        """Remember an item if it is a call without a result, so that it can be cut off if it never ends."""
        if is_open_call(item):
            self._open_calls.add(item.id)

    def mark_open_calls(
        self, status: ToolStatus, spared: Callable[[Item], bool] = lambda call: False
    ) -> None:
        """Give this status to the calls that have no result."""
        stored = (self._items.get(self._session_id, call_id) for call_id in self._open_calls)
        calls = [call for call in stored if call and is_open_call(call)]
        self._open_calls = {call.id for call in calls}
        for call in calls:
            if not spared(call) and cut_off(call, status) != call:
                self.publish(events.ItemChanged(self._session_id, cut_off(call, status)))

    def reopen(self, call_id: str) -> None:
        """Show a call that was cut off as running again."""
        if call := self._items.get(self._session_id, call_id):
            self.publish(events.ItemChanged(self._session_id, cut_off(call, "running")))
            self._open_calls.add(call_id)

    def reload(self) -> None:
        """Read the open calls anew, after the session has got another conversation."""
        self._open_calls = set(self._items.open_calls(self._session_id))

    @cached_property
    def _open_calls(self) -> set[str]:
        """The ids of the tool items that may still lack a result."""
        return set(self._items.open_calls(self._session_id))


def renew_last_line(session: Session, items: ItemTable) -> None:
    """After a rewind: take the session's last line from the newest item that the agent still has."""
    session.last_line, position = "", None
    while page := items.before(session.id, position, _PAGE_ITEMS).items:
        for item in reversed(page):
            if item.parent is None and not item.undone:
                transitions.note_item(session, item)
                if session.last_line:
                    return
        position = page[0].position

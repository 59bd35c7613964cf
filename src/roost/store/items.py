"""The table of transcript items.

An item's key rises with its time, in whatever order history is read, so search gives the newest hits first
without sorting them all. Reads name `items` and writes `main.items`, for the reason that `former` gives.
"""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from math import inf
from typing import Any

from roost.model import limits, wire
from roost.model.item import Item, ItemPage, is_open_call, preview
from roost.store import former
from roost.store.conversations import ConversationTable
from roost.store.database import Damaged
from roost.store.erasing import Eraser
from roost.store.index import Index
from roost.store.inserting import insert
from roost.store.records import Records
from roost.store.rows import Row, item_in, row_of

log = logging.getLogger(__name__)

_KEYS_A_SECOND = 4096
_LAST_SECOND = 2**40
_STEP_BYTES = 64 * 1024
"""About as many bytes of rows as can be converted or removed without holding up live sessions."""
_ROW_BYTES = 500  # a row, however short, takes as long as this many bytes do
_SHOWN = "coalesce(preview, body)"


def first_key(at: float) -> int:
    """The key that those of the items of this second come after."""
    return int(at if at < _LAST_SECOND else _LAST_SECOND) * _KEYS_A_SECOND if at > 0 else 0


def stored_item(body: bytes, position: int) -> Item:
    """An item from its row. It was sound when it was stored, so a failure now is damage."""
    try:
        item = item_in(body)
    except wire.DecodeError as error:
        raise Damaged(error) from error
    item.position = position
    return item


class ItemTable:
    """The items of every conversation. It is asked by session, and answers from that one's conversation."""

    def __init__(self, db: sqlite3.Connection, index: Index) -> None:
        self._db = db
        self._index = index
        self._conversations = ConversationTable(db)
        self._records = Records(db)
        self._eraser = Eraser(db)

    def put(self, session: str, item: Item, replaces: str | None = None, *, as_given: bool = False) -> Item:
        """Store the item in the place of the one with its id, or the one it replaces. Gives its preview.

        `as_given`: what is undone has been worked out already, by the item's own machine.
        """
        conversation = self._conversations.for_writing(session)
        place = self._place(conversation, item.id) or self._place(conversation, replaces)
        key, position = place or (next(self._new_keys([item.at])), 0)
        stored = self._read(_SHOWN, key) if place else None
        position = position or item.position or self._next_position(conversation)
        item = replace(item, position=position, undone=(item if as_given else stored or item).undone)
        self._write(conversation, [(key, position, row_of(item))])
        if not as_given and item.undoes != (stored and stored.undoes):
            self._undo(conversation, item.undoes)
        return preview(item)

    def known(self, session: str, ids: Iterable[str]) -> set[str]:
        """Which of these ids are stored."""
        if not (conversation := self._conversations.of(session)):
            return set()
        query = "SELECT id FROM items WHERE conversation = ? AND id IN (SELECT value FROM json_each(?))"
        rows = self._db.execute(query, (conversation, wire.encode(list(ids)).decode()))
        return {item_id for (item_id,) in rows}

    def add(self, session: str, rows: Sequence[Row]) -> None:
        """Store items whose ids are new and distinct. It is `put` for each of them, and much quicker."""
        if not rows:
            return
        conversation = self._conversations.for_writing(session)
        last, placed = self._next_position(conversation) - 1, []
        for row, key in zip(rows, self._new_keys([row.at for row in rows]), strict=True):
            position = row.position or last + 1
            last = position if position > last else last
            placed.append((key, position, row))
            if row.undoes:
                self._write(conversation, placed, are_new=True)
                self._undo(conversation, row.undoes)
                placed = []
        if placed:
            self._write(conversation, placed, are_new=True)

    def open_calls(self, session: str) -> list[str]:
        """The ids of the tool calls that have no result."""
        query = f"SELECT {_SHOWN}, position FROM items WHERE conversation = ? AND role = 'open call'"
        rows = self._db.execute(query, (self._conversations.of(session),))
        return [item.id for row in rows if is_open_call(item := stored_item(*row))]

    def prompts(self, session: str) -> Iterator[Item]:
        """What the user said and the agent still has, newest first. Each is read when it is asked for."""
        conversation, position = self._conversations.of(session), 2**62
        query = """SELECT body, position FROM items WHERE conversation = ? AND position < ?
            AND role = 'prompt' ORDER BY position DESC LIMIT 1"""
        while rows := self._db.execute(query, (conversation, position)).fetchall():
            [(body, position)] = rows
            item = stored_item(body, position)
            if item.kind == "user" and item.parent is None and not item.undone:
                yield item

    def mirror(self, session: str, after: int, items: list[Item], *, to_end: bool) -> None:
        """Make the transcript past a position equal to another machine's, up to the last of `items`."""
        conversation = self._conversations.of(session)
        last = 2**62 if to_end else max((item.position for item in items), default=after)
        wanted = {item.id: item.position for item in items}
        query = """SELECT key, id, position FROM items
            WHERE conversation = ? AND position > ? AND position <= ?"""
        rows = self._db.execute(query, (conversation, after, last)).fetchall()
        stale = {key for key, item_id, position in rows if wanted.get(item_id) != position}
        known = {item.id: self._place(conversation, item.id) for item in items}
        stale |= {place[0] for item_id, place in known.items() if place and place[1] != wanted[item_id]}
        if conversation and stale:
            self._remove(stale)
            self._eraser.note_removed(len(stale) * _ROW_BYTES)
            self._index.outdate(conversation)
        for item in items:
            self.put(session, item, as_given=True)

    def discard(self, conversation: str) -> None:
        """Delete a conversation's items. Most of a long transcript is left for `sweep`."""
        self._index.forget(conversation)
        if self._remove_some(conversation):
            self._db.execute("INSERT OR IGNORE INTO discarded VALUES (?)", (conversation,))

    def discarded(self) -> str | None:
        row = self._db.execute("SELECT conversation FROM discarded LIMIT 1").fetchone()
        return row[0] if row else None

    def sweep(self) -> None:
        """Remove a step's worth of the items that `discard` left."""
        if (conversation := self.discarded()) and not self._remove_some(conversation):
            self._db.execute("DELETE FROM discarded WHERE conversation = ?", (conversation,))

    def is_converting(self) -> bool:
        """Whether some items may still be in the file of format 1."""
        return self._records.get(*former.PROGRESS, int) is not None

    def convert(self) -> None:
        """Move a step's worth of items out of the file of format 1, the newest first."""
        query = f"""SELECT length(body), key, conversation, position, body FROM items
            WHERE pack = {former.PACK} ORDER BY key DESC"""
        found, more = self._step_of(query)
        placed: dict[str, list[tuple[int, int, Row]]] = {}
        for _, key, conversation, position, body in found:
            try:
                placed.setdefault(conversation, []).append((key, position, row_of(item_in(body))))
            except wire.DecodeError:
                log.warning("A damaged item of format 1 is left out")
        for conversation, rows in placed.items():
            if rows and self._conversations.exists(conversation):
                self._write(conversation, rows)
        if more:
            self._records.put(*former.PROGRESS, found[-1][1] - 1)
        else:
            self._records.remove(*former.PROGRESS)

    def end_conversion(self) -> None:
        self._db.execute("DELETE FROM removed_former_items")

    def detach_former(self) -> None:
        former.detach(self._db)

    def last(self, session: str) -> Item | None:
        return next(iter(self.before(session, None, 1).items), None)

    def get(self, session: str, item_id: str) -> Item | None:
        query = "SELECT body, position FROM items WHERE conversation = ? AND id = ?"
        row = self._db.execute(query, (self._conversations.of(session), item_id)).fetchone()
        return stored_item(*row) if row else None

    def before(self, session: str, position: int | None, limit: int, *, whole: bool = False) -> ItemPage:
        """The page that ends before `position`, or the newest."""
        items, more = self._page(
            session, "position < ? ORDER BY position DESC", position or 2**62, limit, whole
        )
        return ItemPage(items[::-1], more_before=more, more_after=position is not None)

    def after(self, session: str, position: int, limit: int, *, whole: bool = False) -> ItemPage:
        items, more = self._page(session, "position > ? ORDER BY position", position, limit, whole)
        return ItemPage(items, more_before=position > 0, more_after=more)

    def around(self, session: str, position: int, limit: int) -> ItemPage:
        earlier = self.before(session, position, limit // 2)
        later = self.after(session, position - 1, limit - limit // 2)
        return ItemPage(earlier.items + later.items, earlier.more_before, later.more_after)

    def _read(self, column: str, key: int) -> Item:
        row = self._db.execute(f"SELECT {column}, position FROM items WHERE key = ?", (key,)).fetchone()
        if row is None:
            raise Damaged("an item is in an index, and not in its table")
        return stored_item(*row)

    def _write(self, conversation: str, placed: list[tuple[int, int, Row]], *, are_new: bool = False) -> None:
        """Store rows, each with its key and position."""
        keys, size = [key for key, _, _ in placed], sum([row.size for _, _, row in placed])
        pack = self._index.take(conversation, keys, size)
        verb = "IGNORE" if are_new else "REPLACE"  # being ready to replace doubles the time
        rows = [(key, conversation, r.id, at, pack, r.role, r.preview, r.body) for key, at, r in placed]
        insert(self._db, f"INSERT OR {verb} INTO main.items", rows)

    def _step_of(self, query: str, *values: object) -> tuple[list[Any], bool]:
        """A step's worth of rows, whose first column is a size, and whether there are more."""
        rows, size = [], 0
        with closing(self._db.execute(query, values)) as found:
            while size < _STEP_BYTES and (row := found.fetchone()):
                rows.append(row)
                size += row[0] + _ROW_BYTES
            return rows, found.fetchone() is not None

    def _remove_some(self, conversation: str) -> bool:
        """Remove a step's worth of a conversation's items. Says whether any are left."""
        query = "SELECT length(body), key, position FROM items WHERE conversation = ? ORDER BY position"
        rows, more = self._step_of(query, conversation)
        self._remove(key for _, key, _ in rows)
        self._eraser.note_removed(sum(size for size, _, _ in rows))
        return more

    def _undo(self, conversation: str, item_id: str | None) -> None:
        """Mark what is undone, now that an item has gone back to this one.

        Walk back from the newest along each `undoes`: what the walk passes over is undone.
        """
        if not (first := self._place(conversation, item_id)):
            return
        goes_on_before, wrong = inf, []
        query = f"SELECT key, {_SHOWN}, position FROM items WHERE conversation = ? ORDER BY position DESC"
        with closing(self._db.execute(query, (conversation,))) as rows:
            for key, *row in rows:
                item = stored_item(*row)
                undone = item.position >= goes_on_before
                if undone != item.undone:
                    wrong.append(key)
                elif not undone and item.position < first[1]:
                    break  # the walk is back on the way that it took before
                if not undone and (target := self._place(conversation, item.undoes)):
                    goes_on_before = target[1]
        for key in wrong:
            item = self._read("body", key)
            self._write(conversation, [(key, item.position, row_of(replace(item, undone=not item.undone)))])

    def _page(
        self, session: str, clause: str, position: int, limit: int, whole: bool
    ) -> tuple[list[Item], bool]:
        column = "body" if whole else _SHOWN
        query = f"SELECT {column}, position FROM items WHERE conversation = ? AND {clause} LIMIT ?"
        items: list[Item] = []
        size = 0
        with closing(self._db.execute(query, (self._conversations.of(session), position, limit + 1))) as rows:
            for row in rows:
                item = stored_item(*row) if whole else preview(stored_item(*row))
                size += len(wire.encode(item))
                if len(items) == limit or (items and size > limits.PAGE_BYTES):
                    return items, True
                items.append(item)
        return items, False

    def _place(self, conversation: str | None, item_id: str | None) -> tuple[int, int] | None:
        """An item's key and position."""
        if item_id is None:
            return None
        query = "SELECT key, position FROM items WHERE conversation = ? AND id = ?"
        place: tuple[int, int] | None = self._db.execute(query, (conversation, item_id)).fetchone()
        return place

    def _new_keys(self, times: list[float]) -> Iterator[int]:
        """For each time, the next free key in its second or, if that is full, in the first later one."""
        query = """SELECT (SELECT key FROM items WHERE key >= ?1 AND key < ?2 ORDER BY key DESC LIMIT 1),
            (SELECT key FROM items WHERE key >= ?2 ORDER BY key LIMIT 1)"""
        taken: dict[int, int] = {}
        vacant_from = vacant_until = 0  # the seconds between these have no items, and need no query
        for first in map(first_key, times):
            while True:
                last, end = taken.get(first), first + _KEYS_A_SECOND
                if last is None and not vacant_from <= first < end <= vacant_until:
                    last, following = self._db.execute(query, (first, end)).fetchone()
                    vacant_from, vacant_until = end, following or 2**62
                if (key := (last or first) + 1) < end:
                    break
                first = end
            taken[first] = key
            yield key

    def _remove(self, keys: Iterable[int]) -> None:
        """Delete items. One that still shows afterwards is in the file of format 1, and is noted as gone."""
        rows = [(key,) for key in keys]
        self._db.executemany("DELETE FROM main.items WHERE key = ?", rows)
        self._db.executemany("INSERT INTO removed_former_items SELECT key FROM items WHERE key = ?", rows)

    def _next_position(self, conversation: str) -> int:
        query = "SELECT position FROM items WHERE conversation = ? ORDER BY position DESC LIMIT 1"
        row = self._db.execute(query, (conversation,)).fetchone()
        return row[0] + 1 if row else 1

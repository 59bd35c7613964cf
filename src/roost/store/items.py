"""The table of transcript items. A long item has its preview beside it, so a page never reads more.

An item's key rises with its time, in whatever order history is read. The search index uses the same keys,
and so gives the newest hits first without sorting them all.
"""

import sqlite3
from contextlib import closing
from dataclasses import replace
from math import inf

from roost.model import limits, wire
from roost.model.item import Item, ItemPage, is_open_call, preview
from roost.store.index import Index, searchable

_KEYS_A_SECOND = 4096
_LAST_SECOND = 2**40
STEP_CHARS = 32 * 1024
"""About as much text as can be indexed, or taken out of the index, without holding up live sessions."""


def first_key(at: float) -> int:
    return int(min(at, _LAST_SECOND)) * _KEYS_A_SECOND if at > 0 else 0


class ItemTable:
    def __init__(self, db: sqlite3.Connection, index: Index) -> None:
        self._db = db
        self._index = index

    def put(self, session: str, item: Item, replaces: str | None = None) -> Item:
        """Store the item in the place of the one with its id, or the one it replaces. Gives its preview."""
        self.finish_discarding(session)
        place = self._place(session, item.id) or self._place(session, replaces)
        key, position, earlier = place or (self._new_key(item.at), None, None)
        stored = wire.decode(earlier, Item) if earlier else None
        position = position or item.position or self._next_position(session)
        item = replace(item, position=position, undone=(stored or item).undone)
        short = preview(item)
        body, whole = wire.encode(short), None if short is item else wire.encode(item)
        before, after = searchable(stored) if stored else "", _text_of(body)
        row = (key, session, item.id, item.position, body, whole)
        self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)", row)
        self._index.change(key, before, after)
        if item.undoes != (stored and stored.undoes) and (target := self._place(session, item.undoes)):
            self._mark_undone(session, target[1])
        return short

    def open_calls(self, session: str) -> list[str]:
        """The ids of the tool calls that have no result."""
        query = """SELECT preview FROM items WHERE session = ?
            AND (instr(preview, CAST('"status":"running"' AS BLOB))
                OR instr(preview, CAST('"status":"unknown"' AS BLOB)))"""
        found = (wire.decode(body, Item) for (body,) in self._db.execute(query, (session,)))
        return [item.id for item in found if is_open_call(item)]

    def mirror(self, session: str, after: int, items: list[Item], *, to_end: bool) -> None:
        """Make the transcript past a position equal to another machine's, up to the last of `items`."""
        last = 2**62 if to_end else max((item.position for item in items), default=after)
        wanted = {item.id: item.position for item in items}
        query = "SELECT key, id, position FROM items WHERE session = ? AND position > ? AND position <= ?"
        rows = self._db.execute(query, (session, after, last)).fetchall()
        stale = {key for key, item_id, position in rows if wanted.get(item_id) != position}
        places = {item.id: self._place(session, item.id) for item in items}
        stale |= {place[0] for item_id, place in places.items() if place and place[1] != wanted[item_id]}
        query = "SELECT key, preview FROM items WHERE key = ?"
        self._remove([self._db.execute(query, (key,)).fetchone() for key in stale])
        for item in items:
            self.put(session, item)

    def move_all(self, session: str, to: str) -> None:
        query = """SELECT key, preview FROM items AS old
            WHERE session = ? AND EXISTS (SELECT 1 FROM items WHERE session = ? AND id = old.id)"""
        self._remove(self._db.execute(query, (to, session)).fetchall())
        self._db.execute("UPDATE items SET session = ? WHERE session = ?", (to, session))

    def remove_some(self, session: str) -> bool:
        """Remove a step's worth of a session's items. Says whether any are left."""
        rows: list[tuple[int, bytes]] = []
        size = 0
        query = "SELECT key, preview FROM items WHERE session = ? ORDER BY position"
        with closing(self._db.execute(query, (session,))) as found:
            while size < STEP_CHARS and (row := found.fetchone()):
                rows.append(row)
                size += len(row[1])
            more = found.fetchone() is not None
        self._remove(rows)
        return more

    def remove_all(self, session: str) -> None:
        while self.remove_some(session):
            pass

    def discard(self, session: str) -> None:
        """Unindexing takes as long as indexing, so most of a long transcript is left for `sweep`."""
        if self.remove_some(session):
            self._db.execute("INSERT OR IGNORE INTO discarded VALUES (?)", (session,))

    def discarded(self) -> str | None:
        row = self._db.execute("SELECT session FROM discarded LIMIT 1").fetchone()
        return row[0] if row else None

    def sweep(self) -> None:
        if (session := self.discarded()) and not self.remove_some(session):
            self.finish_discarding(session)

    def finish_discarding(self, session: str) -> None:
        """A session that returns under its id, as another machine's may, starts with no items."""
        if self._db.execute("SELECT 1 FROM discarded WHERE session = ?", (session,)).fetchone():
            self.remove_all(session)
            self._db.execute("DELETE FROM discarded WHERE session = ?", (session,))

    def last(self, session: str) -> Item | None:
        return next(iter(self.before(session, None, 1).items), None)

    def get(self, session: str, item_id: str) -> Item | None:
        query = "SELECT coalesce(whole, preview) FROM items WHERE session = ? AND id = ?"
        row = self._db.execute(query, (session, item_id)).fetchone()
        return wire.decode(row[0], Item) if row else None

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

    def _mark_undone(self, session: str, changed_from: int) -> None:
        """Walk back from the newest item along each `undoes`. What the walk passes over is undone."""
        goes_on_before, wrong = inf, []
        query = "SELECT key, preview FROM items WHERE session = ? ORDER BY position DESC"
        with closing(self._db.execute(query, (session,))) as rows:
            for key, body in rows:
                item = wire.decode(body, Item)
                undone = item.position >= goes_on_before
                if undone != item.undone:
                    wrong.append((key, item))
                elif not undone and item.position < changed_from:
                    break  # the walk is back on the way that it took before
                if not undone and (target := self._place(session, item.undoes)):
                    goes_on_before = target[1]
        for key, item in wrong:
            whole = self.get(session, item.id) if item.truncated else None
            bodies = [each and wire.encode(replace(each, undone=not item.undone)) for each in (item, whole)]
            self._db.execute("UPDATE items SET preview = ?, whole = ? WHERE key = ?", (*bodies, key))

    def _page(
        self, session: str, clause: str, position: int, limit: int, whole: bool
    ) -> tuple[list[Item], bool]:
        column = "coalesce(whole, preview)" if whole else "preview"
        query = f"SELECT {column} FROM items WHERE session = ? AND {clause} LIMIT ?"
        items: list[Item] = []
        size = 0
        for (body,) in self._db.execute(query, (session, position, limit + 1)):
            size += len(body)
            if len(items) == limit or (items and size > limits.PAGE_BYTES):
                return items, True
            items.append(wire.decode(body, Item))
        return items, False

    def _place(self, session: str, item_id: str | None) -> tuple[int, int, bytes] | None:
        query = "SELECT key, position, preview FROM items WHERE session = ? AND id = ?"
        place: tuple[int, int, bytes] | None = self._db.execute(query, (session, item_id)).fetchone()
        return place

    def _new_key(self, at: float) -> int:
        """The next one in the item's second or, if that is full, in the first later one that is not."""
        first = first_key(at)
        query = "SELECT coalesce(max(key), ?1) + 1 FROM items WHERE key >= ?1 AND key < ?2"
        while True:
            key: int = self._db.execute(query, (first, first + _KEYS_A_SECOND)).fetchone()[0]
            first += _KEYS_A_SECOND
            if key < first:
                return key

    def _remove(self, rows: list[tuple[int, bytes]]) -> None:
        self._db.executemany("DELETE FROM items WHERE key = ?", [(key,) for key, _ in rows])
        for key, body in rows:
            self._index.change(key, _text_of(body), "")

    def _next_position(self, session: str) -> int:
        query = "SELECT coalesce(max(position), 0) + 1 FROM items WHERE session = ?"
        return int(self._db.execute(query, (session,)).fetchone()[0])


def _text_of(body: bytes) -> str:
    return searchable(wire.decode(body, Item))

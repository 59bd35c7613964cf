"""The table of transcript items. A long item has its preview beside it, so a page never reads more."""

import sqlite3
from dataclasses import replace

from roost.model import limits, wire
from roost.model.item import Item, ItemPage, preview


class ItemTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(self, session: str, item: Item, replaces: str | None = None) -> Item:
        """Store the item in the place of the one with its id, or the one it replaces. Gives its preview."""
        key, position = self._place(session, item.id) or self._place(session, replaces) or (None, None)
        item = replace(item, position=position or item.position or self._next_position(session))
        short = preview(item)
        whole = None if short is item else wire.encode(item)
        row = (key, session, item.id, item.position, wire.encode(short), whole)
        self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)", row)
        return short

    def move_all(self, session: str, to: str) -> None:
        self._db.execute("UPDATE OR REPLACE items SET session = ? WHERE session = ?", (to, session))

    def remove_all(self, session: str) -> None:
        self._db.execute("DELETE FROM items WHERE session = ?", (session,))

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

    def _place(self, session: str, item_id: str | None) -> tuple[int, int] | None:
        query = "SELECT key, position FROM items WHERE session = ? AND id = ?"
        place: tuple[int, int] | None = self._db.execute(query, (session, item_id)).fetchone()
        return place

    def _next_position(self, session: str) -> int:
        query = "SELECT coalesce(max(position), 0) + 1 FROM items WHERE session = ?"
        return int(self._db.execute(query, (session,)).fetchone()[0])

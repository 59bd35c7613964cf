"""The table of transcript items. A long item has its preview beside it, so a page never reads more.

An item's key rises with its time, in whatever order history is read. The search index uses the same keys,
and so gives the newest hits first without sorting them all.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from math import inf

from roost.model import limits, wire
from roost.model.item import Item, ItemPage, is_open_call, preview
from roost.store.conversations import ConversationTable
from roost.store.database import Damaged
from roost.store.index import Index, searchable

_KEYS_A_SECOND = 4096
_LAST_SECOND = 2**40
STEP_CHARS = 32 * 1024
"""About as much text as can be indexed, or taken out of the index, without holding up live sessions."""


def first_key(at: float) -> int:
    return int(min(at, _LAST_SECOND)) * _KEYS_A_SECOND if at > 0 else 0


def stored_item(body: bytes) -> Item:
    """An item from its row. Each was decoded before it was stored, so a failure now is damage."""
    try:
        return wire.decode(body, Item)
    except (wire.DecodeError, UnicodeError) as error:
        raise Damaged(error) from error


class ItemTable:
    """It is asked by session, and answers from the conversation that the session has."""

    def __init__(self, db: sqlite3.Connection, index: Index) -> None:
        self._db = db
        self._index = index
        self._conversations = ConversationTable(db)

    def put(self, session: str, item: Item, replaces: str | None = None, *, as_given: bool = False) -> Item:
        """Store the item in the place of the one with its id, or the one it replaces. Gives its preview.

        `as_given`: what is undone has been worked out already, by the item's own machine.
        """
        conversation = self._conversations.for_writing(session)
        row = self._row(conversation, item.id) or self._row(conversation, replaces)
        key, position, earlier = row or (self._new_key(item.at), None, None)
        stored = stored_item(earlier) if earlier else None
        position = position or item.position or self._next_position(conversation)
        item = replace(item, position=position, undone=(item if as_given else stored or item).undone)
        short = preview(item)
        body, whole = wire.encode(short), None if short is item else wire.encode(item)
        before, after = searchable(stored) if stored else "", searchable(wire.decode(body, Item))
        values = (key, conversation, item.id, item.position, body, whole)
        self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)", values)
        self._index.change(key, before, after)
        undoes_anew = not as_given and item.undoes != (stored and stored.undoes)
        if undoes_anew and (target := self._row(conversation, item.undoes)):
            self._mark_undone(conversation, target[1])
        return short

    def open_calls(self, session: str) -> list[str]:
        """The ids of the tool calls that have no result."""
        query = """SELECT preview FROM items WHERE conversation = ?
            AND (instr(preview, CAST('"status":"running"' AS BLOB))
                OR instr(preview, CAST('"status":"unknown"' AS BLOB)))"""
        rows = self._db.execute(query, (self._conversations.of(session),))
        return [item.id for (body,) in rows if is_open_call(item := stored_item(body))]

    def prompts(self, session: str) -> Iterator[Item]:
        """What the user said and the agent still has, newest first. Each is read when it is asked for."""
        conversation, position = self._conversations.of(session), 2**62
        query = """SELECT position, preview FROM items WHERE conversation = ? AND position < ?
            AND instr(preview, CAST('"kind":"user"' AS BLOB)) ORDER BY position DESC LIMIT 1"""
        while rows := self._db.execute(query, (conversation, position)).fetchall():
            [(position, body)] = rows
            item = stored_item(body)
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
        known = {item.id: self._row(conversation, item.id) for item in items}
        stale |= {row[0] for item_id, row in known.items() if row and row[1] != wanted[item_id]}
        query = "SELECT key, preview FROM items WHERE key = ?"
        self._remove([self._db.execute(query, (key,)).fetchone() for key in stale])
        for item in items:
            self.put(session, item, as_given=True)

    def discard(self, conversation: str) -> None:
        """Unindexing takes as long as indexing, so most of a long transcript is left for `sweep`."""
        if self._remove_some(conversation):
            self._db.execute("INSERT OR IGNORE INTO discarded VALUES (?)", (conversation,))

    def discarded(self) -> str | None:
        row = self._db.execute("SELECT conversation FROM discarded LIMIT 1").fetchone()
        return row[0] if row else None

    def sweep(self) -> None:
        if (conversation := self.discarded()) and not self._remove_some(conversation):
            self._db.execute("DELETE FROM discarded WHERE conversation = ?", (conversation,))

    def last(self, session: str) -> Item | None:
        return next(iter(self.before(session, None, 1).items), None)

    def get(self, session: str, item_id: str) -> Item | None:
        return self._whole(self._conversations.of(session), item_id)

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

    def _whole(self, conversation: str | None, item_id: str) -> Item | None:
        query = "SELECT coalesce(whole, preview) FROM items WHERE conversation = ? AND id = ?"
        row = self._db.execute(query, (conversation, item_id)).fetchone()
        return stored_item(row[0]) if row else None

    def _remove_some(self, conversation: str) -> bool:
        """Remove a step's worth of a conversation's items. Says whether any are left."""
        rows: list[tuple[int, bytes]] = []
        size = 0
        query = "SELECT key, preview FROM items WHERE conversation = ? ORDER BY position"
        with closing(self._db.execute(query, (conversation,))) as found:
            while size < STEP_CHARS and (row := found.fetchone()):
                rows.append(row)
                size += len(row[1])
            more = found.fetchone() is not None
        self._remove(rows)
        return more

    def _mark_undone(self, conversation: str, changed_from: int) -> None:
        """Walk back from the newest item along each `undoes`. What the walk passes over is undone."""
        goes_on_before, wrong = inf, []
        query = "SELECT key, preview FROM items WHERE conversation = ? ORDER BY position DESC"
        with closing(self._db.execute(query, (conversation,))) as rows:
            for key, body in rows:
                item = stored_item(body)
                undone = item.position >= goes_on_before
                if undone != item.undone:
                    wrong.append((key, item))
                elif not undone and item.position < changed_from:
                    break  # the walk is back on the way that it took before
                if not undone and (target := self._row(conversation, item.undoes)):
                    goes_on_before = target[1]
        for key, item in wrong:
            whole = self._whole(conversation, item.id) if item.truncated else None
            bodies = [each and wire.encode(replace(each, undone=not item.undone)) for each in (item, whole)]
            self._db.execute("UPDATE items SET preview = ?, whole = ? WHERE key = ?", (*bodies, key))

    def _page(
        self, session: str, clause: str, position: int, limit: int, whole: bool
    ) -> tuple[list[Item], bool]:
        column = "coalesce(whole, preview)" if whole else "preview"
        query = f"SELECT {column} FROM items WHERE conversation = ? AND {clause} LIMIT ?"
        items: list[Item] = []
        size = 0
        for (body,) in self._db.execute(query, (self._conversations.of(session), position, limit + 1)):
            size += len(body)
            if len(items) == limit or (items and size > limits.PAGE_BYTES):
                return items, True
            items.append(stored_item(body))
        return items, False

    def _row(self, conversation: str | None, item_id: str | None) -> tuple[int, int, bytes] | None:
        """An item's key, position and preview."""
        query = "SELECT key, position, preview FROM items WHERE conversation = ? AND id = ?"
        row: tuple[int, int, bytes] | None = self._db.execute(query, (conversation, item_id)).fetchone()
        return row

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
            self._index.change(key, searchable(stored_item(body)), "")

    def _next_position(self, conversation: str) -> int:
        query = "SELECT coalesce(max(position), 0) + 1 FROM items WHERE conversation = ?"
        return int(self._db.execute(query, (conversation,)).fetchone()[0])

"""The full-text index of items, by their key.

Trigrams find any text of three characters or more. Korean, Chinese and Japanese words are often shorter,
so a second table has each of their characters and pairs. Neither table keeps the text, and an entry is
removed by giving its text again: what `searchable` and `_short_words` return is part of the stored format.

A removal only masks the entry. Its pieces stay in the file until the index is purged: merged into one part.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from operator import add

from roost.model.item import Item
from roost.store.records import Records

SAID_CHARS = 100_000
TOOL_CHARS = 4_000
_MOST_CHANGES = 500
_TABLES = ("trigrams", "bigrams")
_REMOVED = ("owed", "purge")
"""The record of how many characters were removed since the last purge."""
_SMALL_BYTES = 64 * 2**20
_BYTES_A_CHAR = 100
_PURGE_PAGES = 32
_STRUCTURE_BYTES = 2000

CJK = re.compile(
    "[\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]+"
)


def normal(text: str) -> str:
    """macOS gives file names decomposed, and SQLite takes a NUL for the end of a text."""
    return unicodedata.normalize("NFC", text).replace("\0", " ")


def searchable(item: Item) -> str:
    """The text of an item that search can find. An item and its preview give the same text."""
    if item.tool:
        given = "\n".join([*_strings(item.tool.input), item.tool.diff or ""]).strip() or item.tool.summary
        return normal(f"{item.tool.name} {given[:TOOL_CHARS]}\n{item.text[:TOOL_CHARS]}")
    return normal(item.text[: TOOL_CHARS if item.kind in ("tool", "terminal") else SAID_CHARS])


class Index:
    """Changes are written together at the end of a transaction, by rising key.

    SQLite writes out a segment of the index whenever a key falls, and before most statements on other
    tables. A segment for each item, and merging them all, costs several times as much as the indexing.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._records = Records(db)
        self._changes: dict[int, tuple[str, str]] = {}
        self._purging = 0
        """How many of the removed characters the purge that is under way takes along."""

    def change(self, key: int, before: str, after: str) -> None:
        indexed, _ = self._changes.get(key, (before, ""))
        self._changes[key] = indexed, after
        if len(self._changes) >= _MOST_CHANGES:
            self.write()

    def write(self) -> None:
        for key, (before, after) in sorted(self._changes.items()):
            if before != after:
                self._remove(key, before)
                self._add(key, after)
        if removed := sum(len(before) for before, after in self._changes.values() if not after):
            self._records.put(*_REMOVED, self._removed() + removed)
        self._changes.clear()

    def roll_back(self) -> None:
        self._changes.clear()
        self._purging = 0

    def needs_purging(self) -> bool:
        """A purge costs as much as the index is large, so a large one waits until enough is removed."""
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        removed = self._removed()
        return bool(self._purging) or (
            removed > 0
            and self._db.execute(query).fetchone()[0] <= _SMALL_BYTES + _BYTES_A_CHAR * removed
            and all(map(self._can_be_purged, _TABLES))
        )

    def purge(self) -> None:
        """Take one short step. A negative number makes SQLite begin the merge, and a positive one go on."""
        pages = _PURGE_PAGES if self._purging else -_PURGE_PAGES
        self._purging, before = self._purging or self._removed(), self._db.total_changes
        for table in _TABLES:
            self._db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", (pages,))
        if self._db.total_changes - before <= len(_TABLES):  # neither had anything left to merge
            self._records.put(*_REMOVED, self._removed() - self._purging)
            self._purging = 0

    def _removed(self) -> int:
        return self._records.get(*_REMOVED, int) or 0

    def _can_be_purged(self, table: str) -> bool:
        """In older SQLite each purge adds four bytes to this row, and near 4,000 the index is unreadable."""
        query = f"SELECT length(block) < ? FROM {table}_data WHERE id = 10"
        return bool(self._db.execute(query, (_STRUCTURE_BYTES,)).fetchone()[0])

    def _add(self, key: int, text: str) -> None:
        for table, content in _entries(text):
            self._db.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", (key, content))

    def _remove(self, key: int, text: str) -> None:
        for table, content in _entries(text):
            query = f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)"
            self._db.execute(query, (key, content))


def _entries(text: str) -> Iterator[tuple[str, str]]:
    if text:
        yield "trigrams", text
    if not text.isascii() and (words := _short_words(text)):
        yield "bigrams", words


def _short_words(text: str) -> str:
    return " ".join({word for run in CJK.findall(text) for word in (*run, *map(add, run, run[1:]))})


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)

"""The search index, as the database knows it: which items make up each pack, and the name of its file.

An item is written into the open pack, the one that has no file name yet. A pack is sealed when it is full or
writing has gone quiet, and `indexing` then writes its file. The files only spare search some reading: a
pack without one is read whole. So a file can be removed at any moment, and that is how deleted words go.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from roost.store import former

PACK_BYTES = 32 * 2**20
LEAST_PACK_BYTES = 256 * 1024
"""The size below which a pack stays open, since it is read about as quickly as a file is asked."""
_NEW_NAME = "lower(hex(randomblob(8)))"


def folder_of(database: Path) -> Path:
    return database.absolute().with_suffix(".index")


def is_caught_up(database: Path) -> bool:
    """Whether all the items are indexed that will be, until more are written."""
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as db:
        db.execute("BEGIN")
        index = Index(db)
        is_written = all((folder_of(database) / name).exists() for name in index.files())
        return is_written and not former.path_of(database).exists() and index.open_bytes() < LEAST_PACK_BYTES


class Index:
    """The table of packs. Items name theirs by a number, and one that took in others has their numbers."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.on_change: Callable[[], object] = lambda: None
        """Called when there may be a pack to seal, or a file to write or remove."""
        self.written = 0
        """The bytes of the items that this object has counted."""
        self._db = db

    def take(self, conversation: str, keys: list[int], size: int) -> int:
        """Count some items of a conversation into the open pack, and give its number."""
        query = "SELECT last, size, file FROM packs ORDER BY last DESC LIMIT 1"
        number, before, file = self._db.execute(query).fetchone() or (0, 0, "none yet")
        if file:
            number, before = number + 1, 0
            self._db.execute("INSERT INTO packs VALUES (?1, ?1, 0, ?2, ?2, NULL)", (number, keys[0]))
        self._db.execute(
            f"""UPDATE packs SET size = ?1, oldest = min(oldest, ?2), newest = max(newest, ?3),
                file = iif(?1 >= ?4, {_NEW_NAME}, NULL) WHERE last = ?5""",
            (before + size, min(keys), max(keys), PACK_BYTES, number),
        )
        self._db.execute("INSERT OR IGNORE INTO packed VALUES (?, ?)", (conversation, number))
        self.written += size
        if before + size >= LEAST_PACK_BYTES:
            self.on_change()
        return int(number)

    def open_bytes(self) -> int:
        return int(self._db.execute("SELECT total(size) FROM packs WHERE file IS NULL").fetchone()[0])

    def seal(self) -> None:
        """Seal the open pack. It takes in the small ones before it, so that those stay few."""
        query = "SELECT last, first, size, oldest, newest FROM packs ORDER BY last DESC"
        if not self.open_bytes():
            return
        (last, first, size, oldest, newest), *earlier = self._db.execute(query).fetchall()
        for _, its_first, its_size, its_oldest, its_newest in earlier:
            if its_size > 2 * size or its_size + size > PACK_BYTES:
                break
            first, size = its_first, size + its_size
            oldest, newest = min(oldest, its_oldest), max(newest, its_newest)
        self._db.execute("DELETE FROM packs WHERE last >= ?", (first,))
        query = f"INSERT INTO packs VALUES (?, ?, ?, ?, ?, {_NEW_NAME})"
        self._db.execute(query, (last, first, size, oldest, newest))

    def files(self) -> list[str]:
        """The names of the files that there should be, those of the newest items first."""
        query = "SELECT file FROM packs WHERE file IS NOT NULL ORDER BY newest DESC"
        return [name for (name,) in self._db.execute(query)]

    def outdate(self, conversation: str) -> None:
        """Give a new name to each file with words of this conversation, so that the old file is removed."""
        query = f"""UPDATE packs SET file = {_NEW_NAME} WHERE file IS NOT NULL
            AND EXISTS (SELECT 1 FROM packed WHERE conversation = ? AND pack BETWEEN first AND last)"""
        self._db.execute(query, (conversation,))
        self.on_change()

    def forget(self, conversation: str) -> None:
        """Take a deleted conversation out, and with it the packs that had no other."""
        self.outdate(conversation)
        self._db.execute("DELETE FROM packed WHERE conversation = ?", (conversation,))
        query = "DELETE FROM packs WHERE NOT EXISTS (SELECT 1 FROM packed WHERE pack BETWEEN first AND last)"
        self._db.execute(query)

"""The index of one pack of items: a small SQLite file that is written once and never changed.

FTS5 says which items have a word. Beside that is the vocabulary, all the words in one text, in which a
part of a word is looked for. Run as a program, this writes the file, so that the daemon spends nothing on it.
"""

import json
import os
import sqlite3
import sys
from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from roost.model import wire
from roost.store import words
from roost.store.rows import item_in

_SCHEMA = f"""
    PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;
    CREATE VIRTUAL TABLE words USING fts5 (
        text, content='', columnsize=0, detail=none, tokenize="{words.TOKENIZER}");
    INSERT INTO words (words, rank) VALUES ('hashsize', 8388608);
    CREATE VIRTUAL TABLE temp.listed USING fts5vocab (main, words, row);
    CREATE TABLE vocabulary (words BLOB);
    CREATE TABLE keys (keys BLOB);
    BEGIN;
"""
_KEYS = "SELECT key FROM items, packs WHERE file = ? AND pack BETWEEN first AND last"
_BODY = """SELECT body FROM items JOIN conversations ON conversations.id = conversation WHERE key = ?"""
_WORDS_A_ROW = 8192
_MOST_WORDS = 400  # a part of more words than this is so common that reading the items is quicker
_FEW_ITEMS = 8  # and so is reading these, against looking for one more part


def write(database: Path, file: Path) -> None:
    """Index the items of the pack that has this file's name, less those of deleted conversations."""
    draft = file.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    with (
        closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as source,
        closing(sqlite3.connect(draft, isolation_level=None)) as db,
    ):
        db.executescript(_SCHEMA)
        keys = array("q", (key for (key,) in source.execute(_KEYS, (file.name,))))
        db.execute("INSERT INTO keys VALUES (?)", (keys.tobytes(),))
        db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", _texts(source, keys))
        db.execute("COMMIT")
        db.execute("BEGIN")
        listed = db.execute("SELECT CAST(term AS BLOB) FROM listed")
        while rows := listed.fetchmany(_WORDS_A_ROW):
            db.execute("INSERT INTO vocabulary VALUES (?)", (b" %b " % b" ".join(row[0] for row in rows),))
        db.execute("COMMIT")
    draft.rename(file)


def keys_with(file: Path, parts: list[bytes]) -> list[int] | None:
    """The keys of the items that may have all these parts of words. None if the file rules none out."""
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1&mode=ro", uri=True)) as db:
            numbers = _numbers_with(db, parts)
            keys = array("q", db.execute("SELECT keys FROM keys").fetchone()[0] if numbers else b"")
            return None if numbers is None else [keys[number] for number in numbers]
    except sqlite3.OperationalError:  # it is not written yet, or was just removed
        return None
    except (sqlite3.DatabaseError, ValueError, TypeError, IndexError):
        file.unlink(missing_ok=True)  # it is damaged, and will be written anew
        return None


def _texts(source: sqlite3.Connection, keys: "array[int]") -> Iterator[tuple[int, bytes]]:
    """Each is read by itself: a long read would keep the daemon from emptying its write-ahead log."""
    for number, key in enumerate(keys):
        for (body,) in source.execute(_BODY, (key,)).fetchall():
            with suppress(wire.DecodeError):  # the daemon deals with damage when it meets it
                yield number, words.indexed(words.searchable(item_in(body)))


def _numbers_with(db: sqlite3.Connection, parts: list[bytes]) -> list[int] | None:
    numbers, clauses = None, list[bytes]()
    for part in parts:
        found = _words_with(db, part)
        if not found:
            return []
        if len(found) <= _MOST_WORDS:
            clauses.append(b'("%b")' % b'" OR "'.join(found))
            query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH CAST(? AS TEXT)"
            numbers = json.loads(db.execute(query, (b" AND ".join(clauses),)).fetchone()[0])
            if len(numbers) <= _FEW_ITEMS:
                break
    return numbers


def _words_with(db: sqlite3.Connection, part: bytes) -> list[bytes]:
    """The words of the vocabulary that have a part. It stops once they are too many."""
    if part.startswith(b" ") and part.endswith(b" "):
        return [part.strip()]
    found = []
    for (listed,) in db.execute("SELECT words FROM vocabulary"):
        end = 0
        while (at := listed.find(part, end)) >= 0:
            start, end = listed.rindex(b" ", 0, at + 1) + 1, listed.index(b" ", at + 1)
            found.append(listed[start:end])
            if len(found) > _MOST_WORDS:
                return found
    return found


if __name__ == "__main__":
    os.nice(10)
    write(*map(Path, sys.argv[1:]))

"""The index of one pack of items: a small SQLite file that is written once and never changed.

FTS5 says which items have a word. Beside that is the vocabulary, all the words in one text, in which a
part of a word is looked for. Run as a program, this writes the file, so that the daemon spends nothing on it.
"""

import json
import os
import re
import sqlite3
import sys
from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread

from roost.model import wire
from roost.store import words
from roost.store.rows import decoded

_SCHEMA = f"""
    PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;
    CREATE VIRTUAL TABLE words USING fts5 (
        text, content='', columnsize=0, detail=none, tokenize="{words.TOKENIZER}");
    INSERT INTO words (words, rank) VALUES ('hashsize', 8388608), ('pgsz', 16000);
    CREATE VIRTUAL TABLE temp.listed USING fts5vocab (main, words, row);
    CREATE TABLE vocabulary (is_hex INTEGER, words BLOB);
    CREATE TABLE keys (keys BLOB);
    BEGIN;
"""
_KEYS = "SELECT key FROM items, packs WHERE file = ? AND pack BETWEEN first AND last ORDER BY key"
_BODIES = """SELECT key, body FROM items CROSS JOIN conversations ON conversations.id = conversation
    WHERE key IN (SELECT value FROM json_each(?))"""
_ITEMS_A_READ = 256  # a long read would keep the daemon from emptying its write-ahead log
_ROW_BYTES = 64 * 1024
_HEX = b"0123456789abcdef " + words.DOT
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
        keys = array("q")
        db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", _texts(source, file.name, keys))
        db.execute("INSERT INTO keys VALUES (?)", (keys.tobytes(),))
        db.execute("COMMIT")
        db.execute("BEGIN")
        _write_vocabulary(db)
        db.execute("COMMIT")
    with suppress(FileNotFoundError), open(f"{database.resolve()}-wal", "rb") as journal:
        os.fsync(journal)  # or a power cut could bring back items that the file has left out
    draft.rename(file)


def keys_with(file: Path, parts: list[bytes]) -> list[int] | None:
    """The rising keys of the items that may have all these parts. None if the file rules none out."""
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1&mode=ro", uri=True)) as db:
            db.execute("PRAGMA cache_size = 8")  # each page is read once, and fresh memory is slow
            numbers = _numbers_with(db, parts)
            keys = array("q", db.execute("SELECT keys FROM keys").fetchone()[0] if numbers else b"")
            return None if numbers is None else [keys[number] for number in numbers]
    except (sqlite3.Error, ValueError, TypeError, IndexError) as error:
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_CANTOPEN:  # not yet written, or removed
            with suppress(OSError):
                file.unlink()  # it is damaged, and will be written anew
        return None


def _texts(source: sqlite3.Connection, name: str, keys: "array[int]") -> Iterator[tuple[int, bytes]]:
    """The number and indexed text of each item. Its key is put at that number in `keys`."""
    listed = [key for (key,) in source.execute(_KEYS, (name,))]
    for start in range(0, len(listed), _ITEMS_A_READ):
        for key, body in source.execute(_BODIES, (json.dumps(listed[start : start + _ITEMS_A_READ]),)):
            try:
                text = words.searchable(decoded(body, words.Texts))
            except wire.DecodeError:  # the daemon deals with damage when it meets it
                continue
            keys.append(key)
            yield len(keys) - 1, words.indexed(text)


def _write_vocabulary(db: sqlite3.Connection) -> None:
    """List the indexed words. Hashes and numbers have rows of their own, which most searches pass over."""
    [listed] = db.execute("SELECT CAST(group_concat(term, ' ') AS BLOB) FROM listed").fetchone()
    for row in re.finditer(b"(?s).{1,%d}[^ ]*" % _ROW_BYTES, listed or b""):
        plain, hexadecimal = list[bytes](), list[bytes]()
        for word in row[0].split():
            (plain if word.lstrip(_HEX) else hexadecimal).append(word)
        for is_hex, chosen in enumerate((plain, hexadecimal)):
            db.execute("INSERT INTO vocabulary VALUES (?, ?)", (is_hex, b" %b " % b" ".join(chosen)))


def _numbers_with(db: sqlite3.Connection, parts: list[bytes]) -> list[int] | None:
    """The numbers in this file of the items that may have all the parts. None if every part is too common."""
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
    for (listed,) in db.execute("SELECT words FROM vocabulary WHERE is_hex <= ?", (not part.lstrip(_HEX),)):
        end = 0
        while (at := listed.find(part, end)) >= 0:
            start, end = listed.rindex(b" ", 0, at + 1) + 1, listed.index(b" ", at + 1)
            found.append(listed[start:end])
            if len(found) > _MOST_WORDS:
                return found
    return found


def _end_with_daemon() -> None:
    """The daemon holds this program's input open. A file that came after its end might keep deleted words."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    os.nice(10)
    Thread(target=_end_with_daemon, daemon=True).start()
    write(*map(Path, sys.argv[1:]))

"""Searching items, and sessions by name. Both block and have a connection of their own: use a thread."""

import heapq
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from math import inf
from pathlib import Path
from threading import Event

from roost.model import wire
from roost.model.errors import Invalid
from roost.model.history import Filter, Hit, SearchPage
from roost.model.session import Session
from roost.store import damage, former, index, pack_file
from roost.store.database import Damaged
from roost.store.items import first_key, stored_item
from roost.store.rows import decoded, uncompressed
from roost.store.sessions import SessionTable, conditions
from roost.store.words import Texts, folded, normal, parts, searchable

QUERY_CHARS = 500
_BEFORE_CHARS = 50
_SNIPPET_CHARS = 200
_KEYS_A_READ = 256
_UNESCAPED = re.compile(rb"[!#-\[\]-~]+")  # JSON has these characters as they are
_CJK = re.compile(
    "[\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]"
)


def search(
    database: Path, text: str, only: Filter, cursor: int | None, limit: int, stop: Event | None = None
) -> SearchPage:
    """Items that contain every word of `text`, in which no character has a special meaning.

    Once `stop` is set, the page ends where the search has come to.
    """
    terms = _terms(text)
    sought = list(map(folded, terms))
    pieces = sorted(_UNESCAPED.findall(" ".join(sought).encode()), key=len, reverse=True)
    phrase = re.compile(r"\s+".join(map(re.escape, sought)))
    since, until = _period(only)
    hits: list[Hit] = []
    following = None
    with _reading(database) as db:
        for key in _candidates(db, database, terms, only, cursor):
            if stop and stop.is_set():
                following = str(key)
                break
            row = db.execute(
                "SELECT body, position, conversation FROM items WHERE key = ?", (key,)
            ).fetchone()
            if row is None:
                raise Damaged("an item is in an index, and not in its table")
            body, position, conversation = row
            if _lacks_one(data := uncompressed(body), pieces):
                continue
            lowered = folded(content := searchable(decoded(data, Texts)))
            if not all(term in lowered for term in sought):
                continue
            session, item = _session_with(db, conversation), stored_item(data, position)
            if not (session and since <= item.at < until):
                continue
            if len(hits) == limit:
                following = str(key)
                break
            found = phrase.search(lowered) or re.search(re.escape(max(sought, key=len)), lowered)
            hits.append(
                Hit(session, item.id, _snippet(content, found), item.kind, item.at, undone=item.undone)
            )
        sessions = list(filter(None, map(SessionTable(db).get, {hit.session for hit in hits})))
    hits.sort(key=lambda hit: -hit.at)  # keys tell the time only to the second
    return SearchPage(hits, {session.id: session for session in sessions}, terms, following)


def named(database: Path, text: str, only: Filter, limit: int) -> list[Session]:
    """Sessions, with a tab or in history, whose name contains every word of `text`."""
    words = [term.casefold() for term in _terms(text)]
    clauses, values = conditions(only)
    values += _period(only)
    clause = " AND ".join([*clauses, "active_at >= ? AND active_at < ?"])
    with _reading(database) as db:
        rows = db.execute(f"SELECT id, name FROM sessions WHERE {clause} ORDER BY active_at DESC", values)
        ids = (found for found, name in rows if all(word in normal(name).casefold() for word in words))
        return list(filter(None, map(SessionTable(db).get, islice(ids, limit))))


@contextmanager
def _reading(database: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as db:
        former.attach(db, database)
        db.execute("BEGIN")  # the hits and their sessions are of one moment
        try:
            yield db
        except (wire.DecodeError, UnicodeError) as error:
            if damage.is_damage(error):
                raise Damaged(error) from error
            raise


def _period(only: Filter) -> tuple[float, float]:
    return -inf if only.since is None else only.since, inf if only.until is None else only.until


def _terms(text: str) -> list[str]:
    """What a hit must contain: each word of the search text, or the whole of it."""
    if len(text) > QUERY_CHARS:
        raise Invalid(f"The search text is over {QUERY_CHARS} characters. Search for a part of it.")
    words = normal(wire.whole_characters(text)).split()
    if not words:
        raise Invalid("The search text is empty. Give a word or a piece of code.")
    # Nearly everything contains the words of `x = 1`; only together do they say something.
    return words if any(len(word) > 2 or _CJK.search(word) for word in words) else [" ".join(words)]


def _candidates(
    db: sqlite3.Connection, database: Path, terms: list[str], only: Filter, cursor: int | None
) -> Iterator[int]:
    """The keys of the items that may be hits, falling, so that reading can stop when a page is full."""
    oldest = first_key(only.since or 0)
    newest = min(cursor or 2**62, 2**62 if only.until is None else first_key(only.until + 1))
    clauses, values = conditions(only)
    wanted = "true"
    if clauses:
        wanted = f"""+conversation IN (SELECT conversations.id FROM conversations
            JOIN sessions ON sessions.id = session WHERE {" AND ".join(clauses)})"""
    sought = parts(terms)

    def keys_in(rows: str, *given: object) -> Iterator[tuple[int, bool]]:
        query = f"SELECT key FROM {rows} AND key BETWEEN ? AND ? AND {wanted} ORDER BY key DESC"
        for (key,) in db.execute(query, (*given, oldest, newest, *values)):
            yield key, True

    def in_pack(first: int, last: int, its_newest: int, file: str | None) -> Iterator[tuple[int, bool]]:
        yield its_newest, False  # no file is opened until the newer hits are used up
        keys = pack_file.keys_with(index.folder_of(database) / file, sought) if file else None
        if keys is None:
            yield from keys_in("main.items INDEXED BY items_by_pack WHERE pack BETWEEN ? AND ?", first, last)
        while keys:  # the pack is checked too, since an item that has changed is in a later one
            rows = "main.items WHERE key IN (SELECT value FROM json_each(?)) AND +pack BETWEEN ? AND ?"
            yield from keys_in(rows, wire.encode(keys[-_KEYS_A_READ:]).decode(), first, last)
            del keys[-_KEYS_A_READ:]

    query = f"""SELECT first, last, newest, file FROM packs WHERE newest >= ? AND oldest <= ?
        AND EXISTS (SELECT 1 FROM packed WHERE pack BETWEEN first AND last AND {wanted})"""
    sources = [in_pack(*pack) for pack in db.execute(query, (oldest, newest, *values))]
    merged = heapq.merge(*sources, keys_in(f"items WHERE pack = {former.PACK}"), reverse=True)
    return (key for key, is_item in merged if is_item)


def _lacks_one(data: bytes, pieces: list[bytes]) -> bool:
    """Whether an item's body plainly lacks one of these pieces of ASCII, which spares decoding it."""
    return data.isascii() and not all(
        map(data.lower().__contains__, pieces)
    )  # other letters may fold to them


def _session_with(db: sqlite3.Connection, conversation: str) -> str | None:
    """The session that has a conversation. None if that is deleted."""
    query = """SELECT session FROM conversations JOIN sessions ON sessions.id = session
        WHERE conversations.id = ?"""
    row = db.execute(query, (conversation,)).fetchone()
    return row[0] if row else None


def _snippet(content: str, found: re.Match[str] | None) -> str:
    first, last = found.span() if found else (0, 0)
    start = max(0, first - _BEFORE_CHARS) if len(content) > 2 * _BEFORE_CHARS else 0
    if start and (space := content.find(" ", start, first)) >= 0:
        start = space + 1
    end = max(last, start + _SNIPPET_CHARS)
    return f"{'…' * (start > 0)}{' '.join(content[start:end].split())}{'…' * (end < len(content))}"

"""Searching items, and sessions by name. Both block and have a connection of their own: use a thread."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from math import inf
from pathlib import Path

from roost.model import wire
from roost.model.errors import Invalid
from roost.model.history import Filter, Hit, SearchPage
from roost.model.item import Item
from roost.model.session import Session
from roost.store import damage
from roost.store.database import Damaged
from roost.store.index import CJK, normal, searchable
from roost.store.items import first_key, stored_item
from roost.store.sessions import SessionTable, conditions

QUERY_CHARS = 500
_BEFORE_CHARS = 50
_SNIPPET_CHARS = 200


def search(database: Path, text: str, only: Filter, cursor: int | None, limit: int) -> SearchPage:
    """Items that contain every word of `text`, in which no character has a special meaning."""
    terms = _terms(text)
    patterns = [re.compile(re.escape(term), re.IGNORECASE) for term in terms]
    phrase = re.compile(r"\s+".join(pattern.pattern for pattern in patterns), re.IGNORECASE)
    hits: list[Hit] = []
    following = None
    with _reading(database) as db:
        for key, session, item in _candidates(db, terms, only, cursor):
            content = searchable(item)
            in_period = (only.since is None or item.at >= only.since) and (
                only.until is None or item.at < only.until
            )
            if not (in_period and all(pattern.search(content) for pattern in patterns)):
                continue
            if len(hits) == limit:
                following = str(key)
                break
            found = phrase.search(content) or max(patterns, key=lambda p: len(p.pattern)).search(content)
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
    values += [-inf if only.since is None else only.since, inf if only.until is None else only.until]
    clause = " AND ".join([*clauses, "active_at >= ? AND active_at < ?"])
    with _reading(database) as db:
        rows = db.execute(f"SELECT id, name FROM sessions WHERE {clause} ORDER BY active_at DESC", values)
        ids = (found for found, name in rows if all(word in normal(name).casefold() for word in words))
        return list(filter(None, map(SessionTable(db).get, islice(ids, limit))))


@contextmanager
def _reading(database: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as db:
        db.execute("BEGIN")  # the hits and their sessions are of one moment
        try:
            yield db
        except (wire.DecodeError, UnicodeError) as error:
            if damage.is_damage(error):
                raise Damaged(error) from error
            raise


def _terms(text: str) -> list[str]:
    if len(text) > QUERY_CHARS:
        raise Invalid(f"The search text is over {QUERY_CHARS} characters. Search for a part of it.")
    words = normal(text).split()
    if not words:
        raise Invalid("The search text is empty. Give a word or a piece of code.")
    # Nearly everything contains the words of `x = 1`; only together do they say something.
    return words if any(len(word) > 2 or CJK.search(word) for word in words) else [" ".join(words)]


def _candidates(
    db: sqlite3.Connection, terms: list[str], only: Filter, cursor: int | None
) -> Iterator[tuple[int, str, Item]]:
    """By falling key, so that reading can stop as soon as a page is full."""
    table, words = "trigrams", [term for term in terms if len(term) > 2]
    if not words:
        table, words = "bigrams", [run for term in terms for run in CJK.findall(term)]
    clauses, values = conditions(only)
    if words:
        source, key = f"{table} CROSS JOIN items ON items.key = {table}.rowid", f"{table}.rowid"
        clauses.append(f"{table} MATCH ?")
        values.append(" ".join('"{}"'.format(word.replace('"', '""')) for word in words))
    else:
        source, key = "items", "items.key"
    for term in set(terms) - set(words):
        if term.isascii():  # LIKE knows no other letters' case. It spares decoding what cannot match.
            clauses.append("CAST(preview AS TEXT) LIKE ? ESCAPE '!'")
            values.append("%{}%".format(re.sub("[%_!]", r"!\g<0>", wire.encode(term).decode()[1:-1])))
    newest = min(cursor or 2**62, 2**62 if only.until is None else first_key(only.until + 1))
    query = f"""
        SELECT items.key, session, preview FROM {source}
        CROSS JOIN conversations ON conversations.id = conversation
        CROSS JOIN sessions ON sessions.id = session
        WHERE {" AND ".join([*clauses, f"{key} BETWEEN ? AND ?"])} ORDER BY {key} DESC"""
    for found, session, body in db.execute(query, (*values, first_key(only.since or 0), newest)):
        yield found, session, stored_item(body)


def _snippet(content: str, found: re.Match[str] | None) -> str:
    first, last = found.span() if found else (0, 0)
    start = max(0, first - _BEFORE_CHARS) if len(content) > 2 * _BEFORE_CHARS else 0
    if start and (space := content.find(" ", start, first)) >= 0:
        start = space + 1
    end = max(last, start + _SNIPPET_CHARS)
    return f"{'…' * (start > 0)}{' '.join(content[start:end].split())}{'…' * (end < len(content))}"

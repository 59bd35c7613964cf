"""The tokens that agents have used.

`responses` has a row for each answer of a model on this machine, so that none counts twice. `usage` has their
sums by `Group`, so that a report reads no single response, and a copy of each other machine's sums.
"""

import hashlib
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import neg
from typing import Any

import msgspec

from roost.model.usage import Group, Response, Sum, Tokens
from roost.store.conversations import ConversationTable
from roost.store.inserting import insert

PROMPT_SIZES = (0, 32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
"""The numbers of tokens past which a prompt costs more with some model."""

_QUARTER = 900
_COUNTS = ("fresh", "output", "cache_read", "cache_write", "cache_write_1h")
_TOKENS = ", ".join(_COUNTS)
_GROUP = "at, provider, model, folder, past_size, speed"
_OWN = ""
_REMOVE_RESPONSE = "DELETE FROM responses WHERE key = ?"
_ADD_TO_SUM = f"""INSERT INTO usage (revision, machine, {_GROUP}, {_TOKENS}) VALUES (?{", ?" * 12})
    ON CONFLICT ({_GROUP}, machine) DO UPDATE SET revision = excluded.revision,
    {", ".join(f"{name} = {name} + excluded.{name}" for name in _COUNTS)}"""

RESPONSES = f"""SELECT responses.key, conversation, is_lump, {_GROUP},
    {", ".join(f"responses.{name}" for name in _COUNTS)} FROM responses JOIN usage ON usage.key = sum"""
"""Selects the arguments of `UsageTable.put`: three, and then a row for `sum_in`."""


_Columns = tuple[Any, ...]


class _Booking(msgspec.Struct):
    """A response as it is stored: its conversation, and the columns of its `Group` and its `Tokens`."""

    owner: str | None
    group: _Columns
    counts: _Columns


class Counted(msgspec.Struct, array_like=True, gc=False):
    """A `Response` as the table takes it. Making one needs no database, so any process may do it."""

    key: int
    inherited: bool
    quarter: int
    model: str
    past_size: int
    speed: str
    counts: tuple[int, ...]


def counted(response: Response) -> Counted:
    tokens = response.tokens
    size = PROMPT_SIZES[bisect_left(PROMPT_SIZES, tokens.prompt, 1) - 1]
    group = (quarter_of(response.at), response.model or "", size, response.speed)
    return Counted(_key(response.id), response.inherited, *group, tokens.counts)


class UsageTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._conversations = ConversationTable(db)

    def add(self, session: str, provider: str, folder: str, responses: Sequence[Counted]) -> None:
        """A response belongs to the first conversation that calls it its own, and keeps its largest count."""
        own = self._conversations.for_writing(session)
        query = f"{RESPONSES} WHERE responses.key IN (SELECT value FROM json_each(?))"
        rows = self._db.execute(query, (str(sorted(response.key for response in responses)),))
        stored = {row[0]: _Booking(row[1], row[3:9], row[9:]) for row in rows}
        changed: dict[int, _Booking] = {}
        growth: dict[_Columns, list[_Columns]] = defaultdict(list)
        for key, inherited, quarter, model, size, speed, counts in map(msgspec.structs.astuple, responses):
            owner = None if inherited else own
            if had := changed.get(key) or stored.get(key):
                if sum(counts) <= sum(had.counts):
                    if had.owner or not owner:
                        continue
                    counts, size = had.counts, Group(*had.group).past_size
                owner = had.owner or owner
                growth[had.group].append(tuple(map(neg, had.counts)))
            group = (quarter, provider, model, folder, size, speed)
            changed[key] = _Booking(owner, group, counts)
            growth[group].append(counts)
        sums = {
            group: self._add_to_sum((*group, *map(sum, zip(*parts, strict=True))))
            for group, parts in growth.items()
        }
        self._db.executemany(_REMOVE_RESPONSE, zip(changed.keys() & stored.keys()))
        written = [(key, it.owner, 0, sums[it.group], *it.counts) for key, it in sorted(changed.items())]
        insert(self._db, "INSERT OR IGNORE INTO responses", written)  # being ready to replace is slow

    def add_lump(self, session: str, name: str, used: Sum) -> None:
        """Add tokens that an agent has told only as a total, without the responses that used them."""
        self.put(_key(name), self._conversations.for_writing(session), True, used)

    def remove_lumps(self, machine: str, native_id: str | None) -> None:
        """Remove those of every session that has this conversation of an agent."""
        query = f"""{RESPONSES} WHERE is_lump = 1 AND conversation IN (SELECT conversations.id FROM sessions
            JOIN conversations ON session = sessions.id WHERE native_id = ? AND +sessions.machine = ?)"""
        for row in self._db.execute(query, (native_id, machine)).fetchall():
            self._add_to_sum((*row[3:9], *map(neg, row[9:])))
            self._db.execute(_REMOVE_RESPONSE, row[:1])

    def put(self, key: int, conversation: str | None, is_lump: bool, used: Sum) -> None:
        """Write a row of `responses` whose tokens are in no sum yet."""
        row = (key, conversation, is_lump, self._add_to_sum(_row_of(used)), *used.tokens.counts)
        insert(self._db, "INSERT OR REPLACE INTO responses", [row])

    def release(self, conversation: str) -> None:
        """The conversation is deleted. What it used stays in the sums, and is not counted again."""
        self._db.execute("UPDATE responses SET conversation = NULL WHERE conversation = ?", (conversation,))

    def of(self, session: str) -> Tokens:
        """The tokens of the responses that belong to a session's conversation."""
        sums = ", ".join(f"coalesce(sum({name}), 0)" for name in _COUNTS)
        query = f"SELECT {sums} FROM responses WHERE conversation = ? AND NOT is_lump"
        return Tokens(*self._db.execute(query, (self._conversations.of(session),)).fetchone())

    def since(self, at: float, step: int) -> Iterator[list[Sum]]:
        """Every machine's sums from this time on, in steps between which the table may change."""
        query = f"""SELECT {_GROUP}, {_TOKENS}, machine FROM usage
            WHERE ({_GROUP}, machine) > (?, ?, ?, ?, ?, ?, ?) AND {" + ".join(_COUNTS)} > 0
            ORDER BY {_GROUP}, machine LIMIT ?"""
        after: tuple[object, ...] = (quarter_of(at), "", "", "", -1, "", "")
        while rows := self._db.execute(query, (*after, step)).fetchall():
            yield list(map(sum_in, rows))
            after = (*rows[-1][:6], rows[-1][-1])

    def revision(self) -> int:
        """A number that rises with each change of this machine's sums."""
        query = "SELECT coalesce(max(revision), 0) FROM usage WHERE machine = ?"
        return int(self._db.execute(query, (_OWN,)).fetchone()[0])

    def changed(self, revision: int, count: int) -> tuple[list[Sum], int]:
        """This machine's next sums that have changed since then, and the revision of the last."""
        query = f"""SELECT {_GROUP}, {_TOKENS}, revision FROM usage WHERE machine = ? AND revision > ?
            ORDER BY revision LIMIT ?"""
        rows = self._db.execute(query, (_OWN, revision, count)).fetchall()
        return list(map(sum_in, rows)), rows[-1][-1] if rows else revision

    def copy(self, machine: str, sums: Iterable[Sum]) -> None:
        """Keep these sums of another machine, in place of what it had told of them."""
        query = f"INSERT OR REPLACE INTO usage (machine, {_GROUP}, {_TOKENS}) VALUES (?{', ?' * 11})"
        self._db.executemany(query, ((machine, *_row_of(each)) for each in sums))

    def forget(self, machine: str) -> None:
        self._db.execute("DELETE FROM usage WHERE machine = ?", (machine,))

    def _add_to_sum(self, used: _Columns) -> int:
        """Add a group's tokens, given as one row. Gives the key of the sum."""
        self._db.execute(_ADD_TO_SUM, (revision := self.revision() + 1, _OWN, *used))
        query = "SELECT key FROM usage WHERE machine = ? AND revision = ?"
        return int(self._db.execute(query, (_OWN, revision)).fetchone()[0])


def sum_in(row: Any) -> Sum:
    return Sum(Group(*row[:6]), Tokens(*row[6:11]))


def quarter_of(at: float) -> int:
    return int(at // _QUARTER * _QUARTER)


def _row_of(used: Sum) -> tuple[object, ...]:
    return (*vars(used.group).values(), *used.tokens.counts)


def _key(name: str) -> int:
    digest = hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)

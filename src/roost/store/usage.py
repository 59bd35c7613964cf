"""The tokens that this machine's agents have used.

`responses` has a row for each answer of a model, so that none counts twice. `usage` has their sums, so that
a report reads no single response. A sum is of responses that have one price and fall on one day in every
time zone: those of a quarter of an hour, and of prompts of about one size.
"""

import hashlib
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any

from roost.model.usage import Response, Tokens
from roost.store.conversations import ConversationTable

QUARTER = 900
PROMPT_SIZES = (0, 32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
"""The numbers of tokens past which a prompt costs more with some model."""

_COUNTS = ("fresh", "output", "cache_read", "cache_write", "cache_write_1h")
_TOKENS = ", ".join(_COUNTS)
_GROUP = "at, provider, model, folder, past_size, speed"


@dataclass(frozen=True)
class Group:
    """What the responses of one sum have in common."""

    at: int
    """The start of their quarter of an hour."""
    provider: str
    model: str
    """Empty if the agent did not say."""
    folder: str
    past_size: int = 0
    """The largest of `PROMPT_SIZES` that their prompts exceed."""
    speed: str = ""


class UsageTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._conversations = ConversationTable(db)

    def add(self, session: str, provider: str, folder: str, responses: Iterable[Response]) -> None:
        """A response belongs to the first conversation that calls it its own, and keeps its largest count."""
        own = self._conversations.for_writing(session)
        for response in responses:
            key, tokens = _key(response.id), response.tokens
            size = PROMPT_SIZES[max(bisect_left(PROMPT_SIZES, tokens.prompt) - 1, 0)]
            group = Group(
                quarter_of(response.at), provider, response.model or "", folder, size, response.speed
            )
            owner = None if response.inherited else own
            if stored := self._stored(key):
                had_owner, had_group, had = stored
                has_grown = tokens.prompt + tokens.output > had.prompt + had.output
                if not has_grown and (had_owner or not owner):
                    continue
                owner = had_owner or owner
                group, tokens = (group, tokens) if has_grown else (group, had)
                self._add_to_sum(had_group, Tokens() - had)
            self.put(key, owner, False, group, tokens)

    def add_lump(self, session: str, name: str, group: Group, tokens: Tokens) -> None:
        """Add tokens that an agent has told only as a total, without the responses that used them."""
        if not self._stored(key := _key(name)):
            self.put(key, self._conversations.for_writing(session), True, group, tokens)

    def remove_lumps(self, session: str) -> None:
        query = "SELECT key FROM responses WHERE conversation = ? AND is_lump"
        for (key,) in self._db.execute(query, (self._conversations.of(session),)).fetchall():
            if stored := self._stored(key):
                self._add_to_sum(stored[1], Tokens() - stored[2])
                self._db.execute("DELETE FROM responses WHERE key = ?", (key,))

    def put(self, key: int, conversation: str | None, is_lump: bool, group: Group, tokens: Tokens) -> None:
        """Write a row of `responses` whose tokens are in no sum yet."""
        row = (key, conversation, is_lump, self._add_to_sum(group, tokens), *astuple(tokens))
        self._db.execute("INSERT OR REPLACE INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def release(self, conversation: str) -> None:
        """The conversation is deleted. What it used stays in the sums, and is not counted again."""
        self._db.execute("UPDATE responses SET conversation = NULL WHERE conversation = ?", (conversation,))

    def of(self, session: str) -> Tokens:
        """The tokens of the responses that belong to a session's conversation."""
        sums = ", ".join(f"coalesce(sum({name}), 0)" for name in _COUNTS)
        query = f"SELECT {sums} FROM responses WHERE conversation = ? AND NOT is_lump"
        return Tokens(*self._db.execute(query, (self._conversations.of(session),)).fetchone())

    def sums(self, after: Group, count: int) -> list[tuple[Group, Tokens]]:
        """The next sums, oldest first."""
        query = f"""SELECT {_GROUP}, {_TOKENS} FROM usage WHERE ({_GROUP}) > (?, ?, ?, ?, ?, ?)
            AND {" + ".join(_COUNTS)} > 0 ORDER BY {_GROUP} LIMIT ?"""
        return list(map(sum_in, self._db.execute(query, (*astuple(after), count))))

    def _stored(self, key: int) -> tuple[str | None, Group, Tokens] | None:
        row = self._db.execute(f"{RESPONSES} WHERE responses.key = ?", (key,)).fetchone()
        return (row[1], *sum_in(row[3:])) if row else None

    def _add_to_sum(self, group: Group, tokens: Tokens) -> int:
        """Gives the key of the sum."""
        added = ", ".join(f"{name} = {name} + excluded.{name}" for name in _COUNTS)
        query = f"""INSERT INTO usage ({_GROUP}, {_TOKENS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT ({_GROUP}) DO UPDATE SET {added}"""
        self._db.execute(query, (*(values := astuple(group)), *astuple(tokens)))
        query = f"SELECT key FROM usage WHERE ({_GROUP}) = (?, ?, ?, ?, ?, ?)"
        return int(self._db.execute(query, values).fetchone()[0])


RESPONSES = f"""SELECT responses.key, conversation, is_lump, {_GROUP},
    {", ".join(f"responses.{name}" for name in _COUNTS)} FROM responses JOIN usage ON usage.key = sum"""
"""Selects the arguments of `UsageTable.put`: three, and then a row for `sum_in`."""


def sum_in(row: Any) -> tuple[Group, Tokens]:
    return Group(*row[:6]), Tokens(*row[6:])


def quarter_of(at: float) -> int:
    return int(at // QUARTER * QUARTER)


def _key(name: str) -> int:
    digest = hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)

"""Small documents by kind and key: the workspace, marks, machines, devices, drivers' memory."""

import sqlite3
from typing import TypeVar

from roost.model import wire

T = TypeVar("T")


class Records:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, kind: str, key: str, shape: type[T]) -> T | None:
        row = self._db.execute("SELECT body FROM records WHERE kind = ? AND key = ?", (kind, key)).fetchone()
        return wire.decode(row[0], shape) if row else None

    def all(self, kind: str, shape: type[T]) -> dict[str, T]:
        rows = self._db.execute("SELECT key, body FROM records WHERE kind = ?", (kind,))
        return {key: wire.decode(body, shape) for key, body in rows}

    def put(self, kind: str, key: str, value: object) -> None:
        query = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (kind, key) DO UPDATE SET body = ?3"
        self._db.execute(query, (kind, key, wire.encode(value)))

    def remove(self, kind: str, key: str) -> None:
        self._db.execute("DELETE FROM records WHERE kind = ? AND key = ?", (kind, key))

    def remove_key(self, key: str) -> None:
        """Remove the records of every kind that belong to one session."""
        self._db.execute("DELETE FROM records WHERE key = ? AND kind != 'machine'", (key,))

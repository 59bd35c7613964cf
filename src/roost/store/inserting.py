"""Inserting many rows. One statement for several takes far less time than one for each."""

import sqlite3
from collections.abc import Sequence
from itertools import chain
from types import NoneType

_ROWS_A_STATEMENT = (32, 8, 1)

# For each value of a type that has no adapter, Python's driver looks for one, and that is slow.
for _plain in (bytes, bool, NoneType):
    sqlite3.register_adapter(_plain, lambda value: value)


def insert(db: sqlite3.Connection, into: str, rows: Sequence[tuple[object, ...]]) -> None:
    """Run an `INSERT` that is given up to its `VALUES`."""
    done = 0
    for count in _ROWS_A_STATEMENT:
        starts = range(done, len(rows) - count + 1, count)
        if starts:
            values = ",".join([f"({','.join('?' * len(rows[0]))})"] * count)
            db.executemany(f"{into} VALUES {values}", [[*chain(*rows[at : at + count])] for at in starts])
            done = starts[-1] + count

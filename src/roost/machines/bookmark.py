"""A `Cursor` that is kept in the database."""

from collections.abc import Iterable
from dataclasses import replace

from roost.machines.protocol import Cursor
from roost.store.log import Log, Write


class Bookmark:
    """A cursor in a machine's log, with the writes that store or erase it.

    Each transcript that is owed has a record of its own, because there may be many thousands.
    """

    def __init__(self, log: Log, name: str) -> None:
        self._records = log.tables.records
        self._key = f"place:{name}"
        self.cursor = self._records.get("place", self._key, Cursor) or Cursor()
        self.cursor.owed = self._records.all(self._key, int)

    def saving(self, sessions: Iterable[str] = ()) -> Write:
        """A write that stores the cursor as it is now, and what is owed of these sessions."""
        cursor = replace(self.cursor, owed={})
        owed = {session: self.cursor.owed.get(session) for session in sessions}

        def write() -> None:
            self._records.put("place", self._key, cursor)
            for session, position in owed.items():
                if position is None:
                    self._records.remove(self._key, session)
                else:
                    self._records.put(self._key, session, position)

        return write

    def erasing(self) -> Write:
        owed, self.cursor = self.cursor.owed, Cursor()
        forget_owed = self.saving(owed)

        def write() -> None:
            forget_owed()
            self._records.remove("place", self._key)

        return write

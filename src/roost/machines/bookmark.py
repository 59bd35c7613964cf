"""A `Place` that is kept in the database."""

from collections.abc import Iterable
from dataclasses import replace

from roost.machines.protocol import Place
from roost.store.log import Log, Write


class Bookmark:
    """Each transcript that is owed has a record of its own, because there may be many thousands."""

    def __init__(self, log: Log, name: str) -> None:
        self._records = log.tables.records
        self._key = f"place:{name}"
        self.place = self._records.get("place", self._key, Place) or Place()
        self.place.owed = self._records.all(self._key, int)

    def saving(self, sessions: Iterable[str] = ()) -> Write:
        """Stores the place as it is now, and what is owed of these sessions."""
        place = replace(self.place, owed={})
        owed = {session: self.place.owed.get(session) for session in sessions}

        def write() -> None:
            self._records.put("place", self._key, place)
            for session, position in owed.items():
                if position is None:
                    self._records.remove(self._key, session)
                else:
                    self._records.put(self._key, session, position)

        return write

    def erasing(self) -> Write:
        owed, self.place = self.place.owed, Place()
        forget_owed = self.saving(owed)

        def write() -> None:
            forget_owed()
            self._records.remove("place", self._key)

        return write

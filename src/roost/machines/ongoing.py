"""What far agents are in the middle of. None of it may look live while their machine is out of reach."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial

from roost.machines import screening
from roost.machines.protocol import Live
from roost.model import events, limits
from roost.model.item import Item, ToolStatus, cut_off
from roost.store.log import Log


class FarTails:
    """The text that is still being generated on one machine, by session and id."""

    def __init__(self, log: Log) -> None:
        self.open: set[tuple[str, str]] = set()
        self._log = log

    def take(self, live: Live, sessions: Collection[str]) -> None:
        kept = {(tail.session, tail.id) for tail in live.tails}
        self.drop(self.open - kept if live.whole else self.open.intersection(live.dropped))
        for tail in live.tails:
            key = (tail.session, tail.id)
            is_new = not tail.append and len(self.open) < screening.OPEN_TAILS
            if tail.session in sessions and (key in self.open or is_new):
                self.open.add(key)
                self._log.append(replace(tail, text=tail.text[: limits.ITEM_CHARS]))

    def drop(self, keys: set[tuple[str, str]]) -> None:
        self.open = self.open - keys
        for key in keys:
            self._log.append(events.TailDropped(*key))


class FarCalls:
    """The tool calls that one machine last reported as `running`, and that read `unknown` here.

    They are noted on disk, to tell them from those that are `unknown` to the machine itself.
    """

    def __init__(self, log: Log, machine: str) -> None:
        self._log = log
        self._kind = f"unseen:{machine}"
        self._unseen = log.tables.records.all(self._kind, set[str])

    def shown(self, session: str, item: Item, *, in_sight: bool) -> Item:
        """An item that the machine reports, as it is to be stored."""
        is_unseen = not in_sight and _has_status(item, "running")
        if is_unseen != (item.id in (ids := self._unseen.get(session, set()))):
            self._note(session, ids ^ {item.id})
        return cut_off(item, "unknown") if is_unseen else item

    def lose_sight(self, sessions: Iterable[str]) -> None:
        for session in sessions:
            for call in self._calls(session, self._log.tables.items.open_calls(session), "running"):
                self._log.append(events.ItemChanged(session, self.shown(session, call, in_sight=False)))

    def regain_sight(self, but: Collection[str]) -> None:
        for session in [session for session in self._unseen if session not in but]:
            for call in self._calls(session, self._unseen[session], "unknown"):
                self._log.append(events.ItemChanged(session, cut_off(call, "running")))
            self._note(session, set())

    def _calls(self, session: str, ids: Iterable[str], status: ToolStatus) -> list[Item]:
        items = (self._log.tables.items.get(session, item_id) for item_id in ids)
        return [item for item in items if item and _has_status(item, status)]

    def _note(self, session: str, ids: set[str]) -> None:
        self._unseen[session] = ids
        if ids:
            self._log.append(partial(self._log.tables.records.put, self._kind, session, ids))
        else:
            del self._unseen[session]
            self._log.append(partial(self._log.tables.records.remove, self._kind, session))


def _has_status(item: Item, status: ToolStatus) -> bool:
    return item.tool is not None and item.tool.status == status

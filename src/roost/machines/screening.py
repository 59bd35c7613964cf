"""What a replica accepts. Data from another machine is untrusted, so each value is bounded first."""

import re
from dataclasses import replace
from typing import TypeVar

from roost.machines.errors import garbled
from roost.machines.protocol import Origin
from roost.model import limits, wire
from roost.model.item import Item, within_limits
from roost.model.machine import PROTOCOL
from roost.model.message import Message
from roost.model.session import Session
from roost.model.usage import Sum, Sums

T = TypeVar("T")

MACHINES = 1000
SESSIONS = 100_000
ACTIVE_SESSIONS = 1000
OPEN_TAILS = 1000
SESSION_BYTES = 8 * 1024 * 1024
_ID_CHARS = 1000
_LAST_POSITION = 2**53
_LAST_TIME = 2**37
# Names are looked up after ids, and other records share their keys, so an id may look like nothing else.
_ID = re.compile("[0-9a-f]{12,64}")


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def read(data: bytes | str, kind: type[T]) -> T:
    try:
        return wire.decode(data, kind)
    except (ValueError, RecursionError) as error:
        raise garbled(f"data that this Roost cannot read ({str(error)[:100]})") from error


def origin(given: Origin) -> Origin:
    if given.protocol > PROTOCOL or not is_id(given.id) or len(given.epoch) > 64:
        raise garbled(f"data of Roost {given.version[:40]}, which this version cannot follow")
    name = " ".join(given.name[: limits.NAME_CHARS].split())
    return replace(given, name=name, version=given.version[:40], home=given.home[:_ID_CHARS])


def session(given: Session) -> Session:
    """A far session as it may be stored. One too large keeps little but its state, so is never stale."""
    if len(wire.encode(given)) <= SESSION_BYTES:
        return given
    return Session(
        id=given.id,
        provider=given.provider[: limits.NAME_CHARS],
        machine=given.machine,
        cwd=given.cwd[:_ID_CHARS],
        name=given.name[: limits.NAME_CHARS],
        capabilities=list(dict.fromkeys(given.capabilities)),
        archived=given.archived,
        state=given.state,
        state_since=given.state_since,
        limitation="Its details are too large to copy from its machine. Use its terminal.",
        created_at=given.created_at,
        active_at=given.active_at,
    )


def item(given: Item) -> Item | None:
    if len(given.id) > _ID_CHARS or not 0 < given.position <= _LAST_POSITION:
        return None
    # Twice the limit, because what its own machine has cut is a little over it.
    text = given.text if len(given.text) <= 2 * limits.ITEM_CHARS else None
    bounded = within_limits(given)
    return bounded if text is None else replace(bounded, text=text)


def sums(given: Sums) -> Sums:
    def fits(each: Sum) -> bool:
        group, counts = each.group, each.tokens.counts
        names = (group.provider, group.model, group.folder, group.speed)
        in_range = all(0 <= number <= _LAST_POSITION for number in (group.past_size, *counts))
        return in_range and 0 <= group.at < _LAST_TIME and all(len(name) <= 5 * _ID_CHARS for name in names)

    if len(given.epoch) > 64 or not 0 <= given.revision <= _LAST_POSITION:
        raise garbled("figures of usage that this Roost cannot read")
    return replace(given, sums=list(filter(fits, given.sums)))


def message(given: Message) -> Message | None:
    fits = len(given.id) <= limits.NAME_CHARS and len(wire.encode(given)) <= 2 * limits.REQUEST_BYTES
    return replace(given, held=False) if fits and abs(given.position) <= _LAST_POSITION else None

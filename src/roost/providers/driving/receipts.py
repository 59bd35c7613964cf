"""Receipts for agents that keep a token with each message, and so need no comparing of texts."""

import hashlib
from collections.abc import Iterable

from roost.model.item import Item
from roost.model.message import Message

MARK = "roost"


def token(message: Message) -> str:
    """Names one attempt to send. The id of the user item that it becomes must end with it."""
    return MARK + hashlib.sha256(f"{message.id}:{message.sent_at}".encode()).hexdigest()[:20]


def message_of(item: Item, in_flight: Iterable[Message]) -> str | None:
    """The `message` to report an item with.

    What a person typed in the terminal is the receipt of none, even if it reads the same. A token
    that comes too late for its message to be still in flight is left to be matched by text.
    """
    if MARK not in item.id:
        return ""
    return next((message.id for message in in_flight if item.id.endswith(token(message))), None)

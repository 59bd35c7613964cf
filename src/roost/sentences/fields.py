"""Where in the API's data a sentence of Roost's can stand, and adding its code there.

An object with such a sentence gains `sentences`, which has a `Sentence` under the name of each field.
"""

from dataclasses import is_dataclass
from functools import cache
from typing import Any, get_args, get_type_hints

import msgspec

from roost.model import events, wire
from roost.model.approval import Approval, Choice
from roost.model.attention import Attention
from roost.model.buttons import Buttons
from roost.model.digest import Wait
from roost.model.health import Check, Recovery
from roost.model.ide import Ide
from roost.model.item import Item
from roost.model.landing import Outcome
from roost.model.launching import NotStarted
from roost.model.machine import Machine, Membership
from roost.model.message import Message
from roost.model.notification import Channels, Notification
from roost.model.provider import ProviderInfo
from roost.model.review import Worktree
from roost.model.session import Command, Failure, Hold, Session, Setting
from roost.model.ways import WayIn, WayOffer
from roost.sentences.catalog import Sentence, composed, recognise

FIELDS: dict[type, tuple[str, ...]] = {
    Approval: ("title", "description"),
    Attention: ("text",),
    Buttons: ("signed_out", "unconfirmed"),
    Channels: ("push_problem", "webhook_problem"),
    Check: ("text", "cure"),
    Choice: ("label",),
    Command: ("description",),
    Failure: ("text",),
    Hold: ("text",),
    Ide: ("problem",),
    Item: ("text",),
    Machine: ("problem",),
    Membership: ("problem",),
    Message: ("problem",),
    NotStarted: ("error",),
    Notification: ("title", "text"),
    Outcome: ("text",),
    ProviderInfo: ("title", "description", "install_hint", "notes"),
    Recovery: ("text",),
    Session: ("label", "limitation", "paused"),
    Setting: ("label",),
    Wait: ("text",),
    WayIn: ("problem", "notes"),
    WayOffer: ("text", "obstacle"),
    Worktree: ("kept_because",),
    events.Progress: ("label",),
    events.StorageChanged: ("failure",),
}
_QUOTING = ("completed", "long_running")  # the reasons whose text is the agent's last line

Json = dict[str, Any]


def can_hold_sentences(kind: Any) -> bool:
    return bool(_holders(kind))


def with_codes(body: bytes, kind: Any) -> bytes:
    """The JSON of a value of this type, with the code of each sentence in it."""
    try:
        value = msgspec.json.decode(body)
    except (ValueError, RecursionError):  # another machine's answer can be anything
        return body
    return wire.encode(value) if _add_codes(value, _holders(kind)) else body


def error_with_code(body: bytes) -> bytes:
    """The JSON of an error, with `code` and `values` beside its sentence."""
    error = wire.foreign_object(body) or {}
    if not isinstance(text := error.get("error"), str):
        return body
    sentence = recognise(text)
    return wire.encode(error | (vars(sentence) if sentence else {"code": None, "values": {}}))


@cache
def _holders(kind: Any) -> tuple[type, ...]:
    """The classes that a type names, such as in `list[X] | None`, with a sentence at any depth."""
    if isinstance(kind, type) and is_dataclass(kind):
        return (kind,) if kind in FIELDS or _inner(kind) else ()
    return tuple(holder for part in get_args(kind) for holder in _holders(part))


@cache
def _inner(kind: type) -> dict[str, tuple[type, ...]]:
    return {name: holders for name, hint in get_type_hints(kind).items() if (holders := _holders(hint))}


def _add_codes(value: object, kinds: tuple[type, ...]) -> bool:
    """Add the code of each sentence in a JSON value, and say whether there was any."""
    if isinstance(value, list):
        return sum(_add_codes(each, kinds) for each in value if isinstance(each, dict)) > 0
    if not isinstance(value, dict):
        return False
    added = 0
    for kind in kinds:
        for name, inner in _inner(kind).items():
            if part := value.get(name):
                added += _add_codes(part, inner)
        filled = filter(value.get, FIELDS.get(kind, ()))
        coded = {name: found for name in filled if (found := _coded(kind, value, name))}
        if coded:
            value["sentences"] = coded
            added += 1
    return added > 0


def _coded(kind: type, owner: Json, name: str) -> Sentence | list[Sentence | None] | None:
    text = owner.get(name)
    if isinstance(text, list):
        return [recognise(str(each)) for each in text]
    if not isinstance(text, str) or _is_quoted(kind, owner, name):
        return None
    return _title(owner) if (kind, name) == (Notification, "title") else recognise(text)


def _is_quoted(kind: type, owner: Json, name: str) -> bool:
    """Whether the field holds what an agent or a user said, which may happen to read like Roost."""
    if kind is Item:
        return owner.get("kind") != "notice"
    if kind is Notification and name == "text":  # without a last line it repeats the headline
        return owner["reason"] in _QUOTING and not owner["title"].startswith(f"{owner['text']}: ")
    return kind is Attention and owner.get("reason") in _QUOTING


def _title(notification: Json) -> Sentence | None:
    """A notification's title, split by its other fields, since a name may have "on" or "and" in it."""
    headline, _, subject = notification["title"].partition(": ")
    if not subject:
        return None
    values = {"headline": headline, "subject": subject}
    parts = {"headline": recognise(headline)}
    parts["subject"] = _subject(subject, notification["others"], notification["machine"])
    return composed("title", values, **parts)


def _subject(text: str, others: int, machine: str | None) -> Sentence | None:
    if machine:
        text = text.removesuffix(f" on {machine}")
        return composed(
            "machine", {"subject": text, "machine": machine}, subject=_subject(text, others, None)
        )
    if others:
        text = text.removesuffix(f" and {others} more")
        return composed("others", {"subject": text, "count": str(others)}, subject=_subject(text, 0, None))
    unnamed = recognise(text)
    return unnamed if unnamed and unnamed.code == "new_session" else None

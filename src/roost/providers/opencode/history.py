"""OpenCode's past conversations: those in its database, as `FILE#ID`, and files from `opencode export`."""

import re
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.errors import Invalid, TooLarge
from roost.model.item import Item
from roost.model.session import Context
from roost.providers.driving.elsewhere import Conversation, opened_by
from roost.providers.fields import object_in, text_in, text_or_none
from roost.providers.history import Batch, Found, History
from roost.providers.opencode import parts, store
from roost.providers.transcript import Facts

_STEP_MESSAGES = 40
_EXPORT_BYTES = 256 * 1024 * 1024
_EXPORT_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(info|messages)".*:\s*"ses_', re.S)
_IN_DATABASE = re.compile(r"(.+)#(ses\w+)", re.S)
_UNTITLED = re.compile(r"New session - \d{4}-")


@dataclass
class Bookmark:
    """How far a conversation has been read, and what is known of it so far."""

    after: store.Cursor = store.START
    count: int = 0
    facts: Facts = field(default_factory=Facts)
    rest: int = 0
    """A checksum of what was read past `after`, so that an equal bookmark means no news."""
    turns: dict[str, str] = field(default_factory=dict)
    """The first item of each turn, by its prompt's id."""
    last: str = ""
    """The last message that was read."""
    is_undoing: bool = False
    began_at: float = 0.0

    def take(self, info: Any, given: list[Any], facts: Facts) -> list[Item]:
        """The items of the next message."""
        (items, skipped), known = parts.read(info, given), object_in(info)
        facts.model = parts.model_of(info) or facts.model
        for response in parts.responses_in(info, self.began_at):
            facts.responses.append(response)
            used = response.tokens.prompt + response.tokens.output
            facts.context = None if known.get("summary") else Context(used)
        facts.skipped, facts.ending = facts.skipped + skipped, parts.ending_of(known)
        self.last = text_in(known.get("id")) or self.last
        if items:
            self.turns.setdefault(text_in(known.get("parentID")) or self.last, items[0].id)
        return items

    def take_facts(self) -> Facts:
        """The facts for a batch. Their responses go with it, and are not kept here."""
        facts, self.facts.responses = deepcopy(self.facts), []
        return facts

    def undo(self, first: str | None) -> list[Item]:
        """The notice that the conversation is undone from this item on, or is so no longer."""
        was_undoing, self.is_undoing = self.is_undoing, bool(first)
        return [parts.undo_notice(self.last, time.time(), first)] if first or was_undoing else []

    def reverted(self, session: dict[str, Any]) -> str | None:
        return self.turns.get(text_in(object_in(session.get("revert")).get("messageID")))


class OpenCodeHistory(History):
    has_subfolders = False  # beside its database lie whole checkouts and their snapshots

    def __init__(self, program: str = "opencode") -> None:
        """`program` names the database: a fork of OpenCode keeps the same one under its own name."""
        self._program = program

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [store.path(env, self._program).parent]

    def find(self, env: Mapping[str, str]) -> list[Found]:
        with suppress(OSError), store.opened(file := store.path(env, self._program)) as database:
            listed = database.conversations()
            return [Found(f"{file}#{each}", f"{at}:{title}", at / 1000) for each, at, title, _ in listed]
        return []

    def opened_by(self, native_id: str, env: Mapping[str, str], hosted_until: Mapping[str, float]) -> str:
        with suppress(OSError), store.opened(store.path(env, self._program)) as database:
            listed = [Conversation(each, cwd, at / 1000) for each, at, _, cwd in database.conversations()]
            return opened_by(self._program, native_id, listed, hosted_until)
        return ""

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        with suppress(OSError), store.opened(file := store.path(env, self._program)) as database:
            if database.session(native_id):
                return f"{file}#{native_id}"
        return None

    def recognises(self, path: Path) -> bool:
        with path.open("rb") as file:
            return bool(_EXPORT_START.match(file.read(4096)))

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        mark = wire.convert(bookmark or {}, Bookmark)
        if not (named := _IN_DATABASE.fullmatch(location)):
            yield from _read_export(Path(location), mark)
            return
        while True:
            with store.opened(Path(named[1])) as database:  # briefly: a reader holds up its checkpoints
                batch = _step(database, named[2], mark)
            yield batch
            if batch.done == batch.total:
                return


def _step(database: store.Database, session: str, mark: Bookmark) -> Batch:
    if (described := database.session(session)) is None:
        raise FileNotFoundError(f"OpenCode no longer has the conversation {session}")
    _describe(mark, described)
    cursors = database.cursors(session, mark.after)
    total, settled = mark.count + len(cursors), _settled(database, cursors)
    deleted = None  # the prompt after an `/undo` deletes what was undone
    while mark.turns and not database.has(next(reversed(mark.turns))):
        deleted = mark.turns.popitem()[1]
    items = mark.undo(deleted or mark.reverted(described)) if deleted or mark.is_undoing else []
    mark.is_undoing &= not deleted
    for cursor in cursors[: min(settled, _STEP_MESSAGES)]:
        items += _stored(database, cursor[1], mark, mark.facts)
        mark.after, mark.count = cursor, mark.count + 1
    facts = mark.take_facts()
    if settled > _STEP_MESSAGES:
        return Batch(items, facts, wire.to_builtins(mark), mark.count, total)
    rest = [item for _, message in cursors[settled:] for item in _stored(database, message, mark, facts)]
    mark.rest = zlib.crc32(wire.encode([rest, facts, first := mark.reverted(described)]))
    return Batch([*items, *rest, *mark.undo(first)], facts, wire.to_builtins(mark), total, total)


def _settled(database: store.Database, cursors: list[store.Cursor]) -> int:
    """How many come before the last reply. That one and the rest may still change, so they are read again."""
    replies = (at for at in reversed(range(len(cursors))) if parts.model_of(database.info(cursors[at][1])))
    return next(replies, 0)


def _stored(database: store.Database, message: str, mark: Bookmark, facts: Facts) -> list[Item]:
    info, given = database.info(message), database.parts(message)
    return [*mark.take(info, given, facts), *_subagents(database, given, set(), mark, facts)]


def _subagents(
    database: store.Database, given: list[Any], seen: set[str], mark: Bookmark, facts: Facts
) -> Iterator[Item]:
    for part in given:
        if (child := parts.subagent_of(part)) and child not in seen:
            seen.add(child)
            for _, message in database.cursors(child):
                info, own = database.info(message), database.parts(message)
                facts.responses += parts.responses_in(info, mark.began_at)
                yield from parts.read(info, own, part["id"])[0]
                yield from _subagents(database, own, seen, mark, facts)


def _read_export(path: Path, mark: Bookmark) -> Iterator[Batch]:
    if path.stat().st_size > _EXPORT_BYTES:
        raise TooLarge(
            f"{path} is over {_EXPORT_BYTES >> 20} MiB. Use `opencode import`; Roost then finds it."
        )
    match wire.foreign_object(path.read_bytes()):
        case {"info": dict(described), "messages": list(messages)}:
            _describe(mark, described)
        case _:
            raise Invalid(f"{path} is cut short or damaged. Make it again with `opencode export`.")
    for start in range(mark.count, len(messages), _STEP_MESSAGES) or [len(messages)]:
        items: list[Item] = []
        for message in messages[start : start + _STEP_MESSAGES]:
            match message:
                case {"info": info, "parts": list(given)}:
                    items += mark.take(info, given, mark.facts)
                case _:
                    mark.facts.skipped += 1
        mark.count = min(start + _STEP_MESSAGES, len(messages))
        items += mark.undo(mark.reverted(described)) if mark.count == len(messages) else []
        yield Batch(items, mark.take_facts(), wire.to_builtins(mark), mark.count, len(messages))


def _describe(mark: Bookmark, session: dict[str, Any]) -> None:
    facts, created = mark.facts, session.get("time_created") or object_in(session.get("time")).get("created")
    mark.began_at = created / 1000 if isinstance(created, int) else 0.0
    facts.native_id, facts.cwd = text_or_none(session.get("id")), text_or_none(session.get("directory"))
    title = text_in(session.get("title"))
    facts.title = "" if _UNTITLED.match(title) else title

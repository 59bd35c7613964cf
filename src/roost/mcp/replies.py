"""What the tools tell of sessions, transcripts and changes, in pieces of a bounded size."""

import json
from collections.abc import Iterable
from typing import Any

from roost.model.changes import ChangedFile
from roost.model.history import Hit
from roost.model.item import Item, one_line
from roost.model.session import Session

Facts = dict[str, Any]

REPLY_CHARS = 12_000
"""The most characters in any reply."""
BODY_CHARS = 8_000
"""The most characters of a list or a text in a reply. The rest is for the facts around it."""
_ITEM_CHARS = 2_000
_OUTPUT_CHARS = 400


def encoded(facts: object) -> str:
    return json.dumps(facts, ensure_ascii=False, separators=(",", ":"))


def present(**facts: Any) -> Facts:
    return {name: value for name, value in facts.items() if value not in (None, "") and value is not False}


def fitting(entries: Iterable[Facts]) -> list[Facts]:
    """As many of the first entries as one reply holds."""
    kept, size = [], 0
    for entry in entries:
        size += len(encoded(entry)) + 1
        if size > BODY_CHARS:
            break
        kept.append(entry)
    return kept


def start_of(text: str, chars: int = BODY_CHARS) -> str:
    """As much of a text as takes this many characters in JSON, where one may take six."""
    part = text[:chars]
    while (size := len(encoded(part)) - 2) > chars:
        part = part[: len(part) * chars // size]
    return part


def line(text: str | None, chars: int = 200) -> str:
    return start_of(one_line(text or "", chars), chars)


def need_of(session: Session) -> str | None:
    """What a person must do before this session can go on."""
    if session.approvals:
        asked = session.approvals[0]
        return f"{asked.title}: {asked.questions[0].text if asked.questions else asked.text}"
    if session.state == "blocked":
        return session.label or "It waits for an answer in its terminal"
    if session.state == "disconnected":
        return session.limitation or "It is disconnected"
    # An agent's state may be unknown for a moment as it starts, which stalls the queue.
    return session.hold.text if session.hold and session.hold.stalled and session.state != "unknown" else None


def of_session(session: Session) -> Facts:
    return present(
        id=session.id,
        name=line(session.name, 100),
        agent=line(session.provider),
        state=session.state,
        needs_person=line(need_of(session), 300),
        failure=line(session.failure.text if session.failure else None, 300),
        queued=session.queue_length or None,
        in_background=len(session.background) or None,
        parent=line(session.parent),
        folder=line(session.cwd, 300),
        branch=line(session.branch, 100),
        mode=line(session.mode, 50),
        last_line=line(session.last_line, 120),
    )


def whole_text(item: Item) -> str:
    if item.tool is None:
        return item.text
    return "\n\n".join(filter(None, (encoded(item.tool.input), item.tool.diff, item.text)))


def of_item(item: Item) -> Facts:
    shown = start_of(item.text, _ITEM_CHARS if item.kind in ("user", "assistant") else _OUTPUT_CHARS)
    return present(
        item=line(item.id, 1000),
        position=item.position,
        kind=item.kind,
        tool=item.tool and line(f"{item.tool.name} ({item.tool.status}) {item.tool.summary}"),
        text=shown,
        cut=item.truncated or shown != item.text,
        undone=item.undone,
        of_subagent=item.parent is not None,
    )


def of_file(file: ChangedFile) -> Facts:
    return present(
        path=start_of(file.path, 4096),
        status=file.status,
        added=file.added,
        removed=file.removed,
        binary=file.binary,
    )


def of_hit(hit: Hit, session: Session | None) -> Facts:
    return present(
        session=hit.session,
        name=line(session.name if session else None, 60),
        item=line(hit.item, 200),
        kind=hit.kind,
        snippet=line(hit.snippet, 240),
        undone=hit.undone,
    )

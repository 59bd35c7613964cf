"""A conversation as Markdown."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from roost.model.item import Item
from roost.model.session import Session
from roost.store.items import ItemTable

_PAGE_ITEMS = 200
_BACKTICKS = re.compile(r"`+")
_MARKUP = re.compile(r"[\\`*_\[\]<>#&]")


async def markdown(items: ItemTable, session: Session, agent: str) -> AsyncIterator[str]:
    """The conversation, a page at a time, with what the agent has dropped marked as undone.

    What the two sides said is Markdown already; all else is quoted or fenced.
    """
    facts = {
        "Agent": agent,
        "Folder": session.cwd,
        "Branch": session.branch,
        "Began": _time(session.created_at),
    }
    listed = "".join(f"- {name}: {_literal(value)}\n" for name, value in facts.items() if value)
    yield f"# {_literal(session.name or session.title or 'Conversation')}\n\n{listed}"
    position, speaker, more = 0, None, True
    while more:
        page, parts = items.after(session.id, position, _PAGE_ITEMS, whole=True), []
        for item in page.items:
            now = "User" if item.kind == "user" and not item.parent else _literal(agent)
            now += " (undone)" * item.undone
            if item.kind != "notice" and now != speaker:
                parts.append(f"## {(speaker := now)}")
            parts.append(_quoted(_body(item)) if item.parent else _body(item))
            position = item.position
        more = page.more_after
        yield "".join(f"\n{part}\n" for part in parts)
        await asyncio.sleep(0)


def file_name(session: Session) -> str:
    words = re.findall(r"\w+", session.name or session.title)
    return f"{'-'.join(words)[:60] or session.id}.md"


def _body(item: Item) -> str:
    if tool := item.tool:
        given = json.dumps(tool.input, ensure_ascii=False, indent=2) if tool.input else tool.summary
        blocks = [
            (tool.diff, "diff") if tool.diff else (given, "json" if tool.input else ""),
            (item.text, ""),
        ]
        heading = f"**{_literal(tool.name)}** ({tool.status})"
        return "\n\n".join([heading, *(_fenced(text, language) for text, language in blocks if text)])
    if item.kind == "terminal":
        return _fenced(item.text, "")
    if item.kind == "thinking":
        return _quoted(f"*Thinking*\n\n{item.text}")
    if item.kind == "notice":
        return _quoted("(undone) " * item.undone + _literal(item.text))
    return item.text.rstrip()


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, _BACKTICKS.findall(text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.rstrip().split("\n"))


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _time(at: float) -> str:
    try:
        return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC"
    except (ValueError, OverflowError, OSError):
        return ""

"""One entry of a transcript."""

import re
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import Any, Literal, get_args

from roost.model import limits, wire
from roost.model.message import Attachment
from roost.model.wire import Data, SlottedData

ItemKind = Literal["user", "assistant", "tool", "thinking", "terminal", "notice"]
ToolStatus = Literal["running", "completed", "failed", "denied", "interrupted", "unknown"]
"""`unknown`: it was running when Roost lost sight of its agent."""

OPEN: tuple[ToolStatus, ...] = ("running", "unknown")
_KINDS, _STATUSES = frozenset(get_args(ItemKind)), frozenset(get_args(ToolStatus))
_TEXT_OR_NONE = (str, type(None))


@dataclass(slots=True)
class Tool(SlottedData):
    """A call of a tool: what was asked, and how it has gone."""

    name: str
    input: dict[str, Any] = field(default_factory=dict)
    status: ToolStatus = "running"
    summary: str = ""
    """One line that says what the call is about: the command, the file, the pattern."""
    diff: str | None = None
    """A unified diff, for an edit."""


@dataclass(slots=True)
class Item(SlottedData):
    """One entry of a transcript: a message, a thought, a tool call, a command's output or a notice.

    A tool item's `text` is its result; a command's output is a `terminal` item that names the `call`.
    """

    id: str
    at: float
    kind: ItemKind
    text: str = ""
    tool: Tool | None = None
    call: str | None = None
    parent: str | None = None
    """The tool call whose subagent made this item."""
    is_error: bool = False
    position: int = 0
    """The order in the transcript, given by the store."""
    truncated: bool = False
    """This is a preview; the whole item is fetched by id."""
    undoes: str | None = None
    """The agent went back here: the conversation goes on from just before the item with this id."""
    undone: bool = False
    """The agent has dropped it. The store works this out from the `undoes` of later items."""
    attachments: list[Attachment] = field(default_factory=list)
    """The files that a user item was sent with from Roost."""


@dataclass
class ItemPage(Data):
    items: list[Item]
    more_before: bool
    more_after: bool


def check(item: Item) -> None:
    """Raise if a field has the wrong type, so that the item could not be read back from its JSON."""
    tool = item.tool
    is_usual = (  # reading it back takes ten times as long
        type(item.id) is type(item.text) is str
        and type(item.at) is float
        and isfinite(item.at)
        and item.kind in _KINDS
        and type(item.is_error) is type(item.truncated) is type(item.undone) is bool
        and type(item.position) is int
        and isinstance(item.call, _TEXT_OR_NONE)
        and isinstance(item.parent, _TEXT_OR_NONE)
        and isinstance(item.undoes, _TEXT_OR_NONE)
        and item.attachments == []
    ) and (
        tool is None
        or (
            type(tool.name) is type(tool.summary) is str
            and type(tool.input) is dict
            and tool.status in _STATUSES
            and isinstance(tool.diff, _TEXT_OR_NONE)
        )
    )
    if not is_usual:
        wire.decode(wire.encode(item), Item)


def own_words(item: Item) -> str:
    """The text of a user item, without the lines that name its attachments."""
    listed = {each.line for each in item.attachments}
    return (
        "\n".join(line for line in item.text.split("\n") if line not in listed).strip()
        if listed
        else item.text
    )


def is_open_call(item: Item) -> bool:
    return item.tool is not None and item.tool.status in OPEN


def cut_off(call: Item, status: ToolStatus = "interrupted") -> Item:
    """A tool call as it stands once no result can be expected."""
    return call.but(tool=call.tool and call.tool.but(status=status))


def updated(stored: Item | None, item: Item) -> Item:
    """What an item becomes when it is reported again. A call that is read again keeps its result."""
    if stored is None:
        return item
    if is_open_call(item) and stored.tool and not is_open_call(stored):
        return stored
    return item.but(
        at=stored.at,
        position=stored.position,
        undoes=item.undoes or stored.undoes,
        undone=stored.undone,
        attachments=stored.attachments,
    )


def preview(item: Item) -> Item:
    """The item with long tool input and output cut. What people and agents say is never cut."""
    if item.kind not in ("tool", "terminal"):
        return item
    tool = item.tool and replace(
        item.tool,
        input=shortened(item.tool.input, limits.PREVIEW_CHARS),
        diff=shortened(item.tool.diff, limits.PREVIEW_CHARS),
    )
    short = replace(item, text=item.text[: limits.PREVIEW_CHARS], tool=tool)
    return item if short == item else replace(short, truncated=True)


def within_limits(item: Item) -> Item:
    """The item as it may be stored."""
    if (over := len(item.text) - limits.ITEM_CHARS) > 0:
        item = item.but(text=f"{item.text[: limits.ITEM_CHARS]}\n[{over} more characters not kept]")
    if item.tool and (given := shortened(item.tool.input, limits.ITEM_CHARS)) != item.tool.input:
        item = item.but(tool=item.tool.but(input=given))
    return item


def shortened(value: Any, chars: int, depth: int = limits.NESTING) -> Any:
    """A JSON value with each string cut to `chars`, and nothing nested past the limit."""
    if isinstance(value, str):
        return value[:chars]
    if isinstance(value, dict):
        return {key: shortened(inner, chars, depth - 1) for key, inner in value.items()} if depth else "…"
    if isinstance(value, list):
        return [shortened(inner, chars, depth - 1) for inner in value] if depth else "…"
    return value


def one_line(text: str, chars: int = 160) -> str:
    line = " ".join(text[: chars * 8].split())
    return line if len(line) <= chars else f"{line[: chars - 1]}…"


def closing_words(markdown: str) -> str:
    """The last line that says something, as plain text: a closing fence or a rule does not."""
    return one_line(_plain(next(filter(_says_something, reversed(markdown.splitlines())), markdown)))


def opening_words(markdown: str, chars: int) -> str:
    """The start of a Markdown text, as one line of plain text."""
    return one_line(" ".join(map(_plain, filter(_says_something, markdown[: chars * 8].splitlines()))), chars)


def _says_something(line: str) -> bool:
    return bool(line.strip("`~-*_=|: \t")) and not line.lstrip().startswith("```")


def _plain(line: str) -> str:
    line = re.sub(r"^(?:[>*+-] |#+ |\[[ xX]\] )+", "", one_line(line, 400))
    if line.startswith("|") and line.endswith("|"):
        line = " · ".join(filter(None, map(str.strip, line.split("|"))))
    return _unmarked(line)


def _unmarked(text: str) -> str:
    spans = (
        r"`([^`]+)`"
        r"|(?:\*\*|~~)(?=\S)((?:`[^`]+`|[^`])+?)(?:\*\*(?!\*)|~~)"
        r"|!?\[([^\]]+)\]\([^\s)]+\)"
        r"|(?<![^\s(])([*_])(?=[^\W_]|`)((?:`[^`]+`|[^`])+?)(?<=\S)\4(?!\w)"
    )
    return re.sub(spans, lambda span: span[1] or _unmarked(span[2] or span[3] or span[5]), text)

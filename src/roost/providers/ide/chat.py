"""How one chat stands, whichever channel it was read through."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.approval import Approval
from roost.model.item import Item, is_open_call
from roost.model.session import Capability, Setting


@dataclass
class Entry:
    """An item as a channel has read it."""

    item: Item
    streaming: bool = False
    restored: bool = False
    """It may come from the IDE's own store, which keeps less of it than Roost may have seen."""
    series: str | None = None
    """Where its id holds only for one `drawing` of the chat: the name under which it gets one that lasts."""

    def tells_less_than(self, stored: Item) -> bool:
        is_ahead = not is_open_call(stored) if stored.tool else stored.text.startswith(self.item.text)
        return self.restored and is_ahead


@dataclass
class Ending:
    """How a chat's last turn ended."""

    turn: str
    outcome: Literal["completed", "interrupted", "failed"]
    error: str = ""
    may_recur: bool = False
    """The turn can be taken up again under the same name, and then ends once more."""


@dataclass
class Chat:
    """One chat of an IDE, as a channel has last read it."""

    key: str
    """Names it in commands to its channel."""
    id: str | None
    """The native id; None until something is said in it."""
    state: Literal["idle", "working", "blocked", "unknown"]
    label: str | None = None
    entries: list[Entry] = field(default_factory=list)
    """Those that are new or changed."""
    drawing: str | None = None
    """Changes when the IDE gives the entries other ids. They then all come again."""
    kept: list[str] | None = None
    """The ids of the items that the agent has, in order. One also stands for those named `ID:…` after it."""
    dropped: str | None = None
    """Where `kept` is not known: the id of the item that the agent has just gone back before."""
    approvals: list[Approval] = field(default_factory=list)
    ending: Ending | None = None
    """Of the last turn, once that is over."""
    pending: list[str] = field(default_factory=list)
    """Messages that the IDE has taken and that its transcript does not show yet."""
    hold: str | None = None
    """Why nothing can be sent now."""
    limitation: str | None = None
    without: list[Capability] = field(default_factory=list)
    title: str = ""
    model: str | None = None
    models: list[Setting] = field(default_factory=list)
    mode: str | None = None
    modes: list[Setting] = field(default_factory=list)
    command_prefixes: list[str] = field(default_factory=list)
    transcript_path: str | None = None

"""What the driver of a running Claude Code saves, to carry on after a restart of the daemon."""

from dataclasses import dataclass, field

from roost.providers.claude.elicitations import Form
from roost.providers.claude.permissions import Pending
from roost.providers.claude.streaming import Streams
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.driving import menus
from roost.providers.driving.composer import Typed
from roost.terminal.status import Status


@dataclass
class Parent:
    """The transcript that a fork began from. The fork writes its own only with its first prompt."""

    path: str
    forked_at: float
    reader: ClaudeReader = field(default_factory=ClaudeReader)


@dataclass
class Memory:
    config: str = ""
    parent: Parent | None = None
    resumed: bool = False
    """It continues a conversation whose past is not read yet."""
    reader: ClaudeReader = field(default_factory=ClaudeReader)
    streams: Streams = field(default_factory=Streams)
    pending: Pending = field(default_factory=Pending)
    forms: dict[str, Form] = field(default_factory=dict)
    menu: menus.Shown = field(default_factory=menus.Shown)
    left_menu_of: float = 0.0
    """The time of the last failure whose menu Roost has closed."""
    in_dialog: bool = False
    """Roost itself is working one of Claude's dialogs."""
    typed: Typed = field(default_factory=Typed)
    stand_ins: dict[str, str] = field(default_factory=dict)
    has_hooks: bool = False
    prompted: bool = False
    """The model is at work, and not just a command."""
    prompted_at: float | None = None
    """When this turn's prompt was submitted, which may be well before the daemon heard of it."""
    has_called: bool = False
    """This turn has called a tool."""
    ending: Status | None = None
    """The report that ended a turn whose end is not passed on yet."""

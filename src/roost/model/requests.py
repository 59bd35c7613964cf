"""Bodies of API requests, and the replies that are not part of the log. None means "leave as it is"."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.message import Attachment
from roost.model.wire import Data
from roost.model.workspace import Preset


@dataclass
class Launch(Data):
    """The environment and terminal that an agent starts in. Without `env` it gets the login shell's."""

    env: dict[str, str] | None = None
    cols: int = 120
    rows: int = 36
    attach: bool = False
    """Keep the output from its first byte for a terminal socket that is about to open with `from_start`."""


@dataclass(kw_only=True)
class NewSession(Launch):
    """A request to start an agent."""

    provider: str
    cwd: str
    name: str | None = None
    args: list[str] = field(default_factory=list)
    program: str | None = None
    """The full path of the agent's program, if not the one on PATH."""
    prompt: str | None = None
    model: str | None = None
    mode: str | None = None
    """The model and mode to apply before the first message. If that fails, the queue is paused."""
    worktree: bool = False
    base: str | None = None
    """The branch, tag or commit that the worktree begins from, in place of the current one."""
    commit: str | None = None
    """The commit that `base` stood for when it was chosen, so that several worktrees begin at the same."""
    setup: str | None = None
    """A command to run in the worktree first, which is then remembered. None runs the remembered one."""
    progress: str | None = None
    """An id of the client's choice, under which `worktrees/progress` has the set-up's output."""


@dataclass
class Resume(Launch):
    skip: bool = False
    """Go straight on with the queue, and leave an unfinished turn as it is."""


@dataclass
class Fork(Launch):
    """A request to start a session from a copy of another's conversation."""

    at: str | None = None
    """A user item. The fork has everything before it. Files are not rewound."""
    worktree: bool = False
    """Work in a new git worktree, which begins with the original's files as they are now."""
    progress: str | None = None
    """As for a new session."""


@dataclass
class SessionEdit(Data):
    name: str | None = None
    """An empty name goes back to the title."""
    archived: bool | None = None
    model: str | None = None
    mode: str | None = None
    auto_continue: bool | Literal["default"] | None = None
    """`default` goes back to the setting of its machine."""


@dataclass
class NewMessage(Data):
    """A request to queue a message."""

    text: str
    id: str | None = None
    """An id of the client's choice, so that a retry sends nothing twice."""
    now: bool = False
    attachments: list[Attachment] = field(default_factory=list)
    instead_of: str | None = None
    """A user item. The agent goes back to just before it, and takes this message. Files are not rewound."""
    at: float | None = None
    """Send it at this time, in seconds since the epoch: at most a year ahead."""


@dataclass
class MessageEdit(Data):
    text: str | None = None
    index: int | None = None
    """The new place among the messages that are still queued, from 0."""
    editing: bool | None = None
    """True holds the message, and those behind it, for two minutes. False or a new `text` ends that."""
    at: float | None = None
    """A new time to send it; 0 takes its time away."""


@dataclass
class MarksEdit(Data):
    hidden: bool | None = None
    muted: bool | None = None
    read: bool | None = None
    draft: str | None = None
    draft_version: int | None = None
    """The version that `draft` is to replace. If another is stored by now, the request gets 409."""


@dataclass
class SettingsEdit(Data):
    long_running_minutes: float | None = None
    show_activity: bool | None = None
    sound: bool | None = None
    webhook_url: str | None = None
    retention_days: int | None = None
    auto_continue: bool | None = None
    keep_awake: bool | None = None


@dataclass
class WorkspaceEdit(Data):
    order: list[str] | None = None
    split: list[str] | None = None
    presets: list[Preset] | None = None
    settings: SettingsEdit | None = None


@dataclass
class EmptyTrash(Data):
    names: list[str] | None = None
    """Erase only these worktrees: those that the user was asked about."""


@dataclass
class Folders(Data):
    """One step of the folder picker."""

    path: str
    parent: str | None
    folders: list[str]
    is_repository: bool
    recent: list[str]
    project: str | None = None
    """The folder that was given as `near`, or its repository if that is a session's worktree."""


@dataclass
class ScreenText(Data):
    text: str


@dataclass
class Problem(Data):
    """The body of every error."""

    error: str
    code: str | None = None
    """Names the sentence in `error`, whatever its wording. None if it is not Roost's own."""
    values: dict[str, str] = field(default_factory=dict)
    """The parts of that sentence that vary."""


@dataclass
class Login(Data):
    token: str
    """The API token, or the code of a pairing link."""


@dataclass
class Device(Data):
    """A browser that has signed in."""

    id: str
    name: str
    created_at: float
    seen_at: float
    current: bool = False
    connected: bool = False
    """It has a page open now."""

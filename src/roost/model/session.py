"""One conversation with an agent, wherever it runs."""

from dataclasses import dataclass, field
from typing import Literal

from roost.model.approval import Approval
from roost.model.changes import Overlap
from roost.model.wire import Data, SlottedData

State = Literal["starting", "idle", "working", "blocked", "unknown", "disconnected", "ended"]
SessionKind = Literal["cli", "ide", "extension", "headless"]
EndReason = Literal["exited", "stopped", "lost"]
Capability = Literal[
    "send",
    "send_now",
    "approve",
    "interrupt",
    "models",
    "modes",
    "resume",
    "fork",
    "terminal",
    "screen",
    "remote_view",
    "chats",
    "stop",
    "commands",
    "images",
    "context",
    "todos",
    "dialogs",
    "rewind",
    "fork_at",
]


@dataclass
class Setting(Data):
    """A model or a mode that a session can switch to."""

    id: str
    label: str


@dataclass
class Command(Data):
    """A command or a skill of an agent. A message that begins with `/NAME` runs it."""

    name: str
    description: str = ""


@dataclass(slots=True)
class Context(SlottedData):
    """How full the model's context window is, in tokens."""

    used: int
    limit: int | None = None


@dataclass
class PlanLimit(Data):
    """One of a subscription's usage windows, as its agent reports it."""

    minutes: int
    """The length of the window."""
    used_percent: float
    resets_at: float | None = None


@dataclass
class Todo(Data):
    """One entry of an agent's own to-do list."""

    text: str
    status: Literal["pending", "in_progress", "completed", "cancelled"] = "pending"


@dataclass
class Usage(Data):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0


@dataclass
class Failure(Data):
    """Why the last turn, or the program, failed. A usage limit or a login hits every session of an agent."""

    text: str
    kind: Literal["usage_limit", "login", "server", "other"] = "other"
    """`server`: the model's service was overloaded, failed or could not be reached, which may pass."""
    at: float = 0.0
    resets_at: float | None = None
    """When a usage limit ends."""


@dataclass
class BackgroundTask(Data):
    """Work that goes on beside the conversation: a subagent, or a command such as a development server."""

    id: str
    text: str
    call: str | None = None
    """The tool item that began it, which may stay `running` while the session is idle."""
    kind: Literal["command", "subagent"] = "command"
    state: Literal["running", "completed", "failed", "stopped", "ended"] = "running"
    """`ended`: the agent did not say how."""


@dataclass
class Hold(Data):
    """Why queued messages wait. A `stalled` queue will not move until a person acts."""

    text: str
    stalled: bool = False
    since: float = 0.0


@dataclass
class Continuation(Data):
    """A plan to resume a session later, and to have its agent finish the turn that was cut short."""

    at: float
    asked: bool = False
    """The user chose it. Otherwise `auto_continue` did."""


@dataclass
class Tally(Data):
    """How a session's turns have ended so far. A crash or a lost runtime counts as a failure."""

    completed: int = 0
    failed: int = 0
    at: float = 0.0
    """When either count last rose."""
    failure: Failure | None = None
    """The latest failure, even if the session has gone on since."""
    continued: bool = False
    """A planned try took up the work after that failure."""


@dataclass
class Alias(Data):
    """An earlier session whose conversation another has taken over. Its id and name lead to that one."""

    id: str
    name: str = ""
    """What the user called it, if anything."""


@dataclass
class Session(Data):
    """A conversation with an agent: where it runs, its state, its queue and what it can do."""

    id: str
    provider: str
    machine: str
    """The id of the machine that runs it."""
    cwd: str
    kind: SessionKind = "cli"
    name: str = ""
    """What the user called it, or else its title."""
    named: bool = False
    title: str = ""
    """The agent's own title for the task, or else the first prompt."""
    aliases: list[Alias] = field(default_factory=list)
    """The sessions that had its conversation before, oldest first."""
    args: list[str] = field(default_factory=list)
    """The agent's arguments, with secret values masked."""
    program: str | None = None
    """The agent's program, where the user chose another than the one on PATH."""
    home_variables: dict[str, str | None] = field(default_factory=dict)
    """The variables that say where the agent keeps this conversation; None for one that was not set."""
    branch: str | None = None
    worktree: str | None = None
    """The git worktree that Roost made for it."""
    compared: list[str] = field(default_factory=list)
    """The ids of the sessions that were given one task together, its own included."""
    parent: str | None = None
    """The session whose agent started it, through `roost mcp`."""
    depth: int = 0
    """How many agents stand between it and a person. One outside Roost counts, though it is no `parent`."""
    overlaps: list[Overlap] = field(default_factory=list)
    """The other sessions that have changed some of the same files."""
    review_revision: int = 0
    """Rises when its turns' snapshots, its comments or its viewed marks change."""
    native_id: str | None = None
    transcript_path: str | None = None
    forked_from: str | None = None
    """The native id of the conversation of which it began as a copy."""
    pid: int | None = None
    capabilities: list[Capability] = field(default_factory=list)
    external: bool = False
    """Started outside Roost, which does not own its process."""
    archived: bool = False
    """In history only: it has no tab, and `roost ls` leaves it out."""

    state: State = "starting"
    state_since: float = 0.0
    state_source: str = ""
    """The channel that decided the state."""
    label: str | None = None
    """More about a state other than idle: what it is blocked on, that it is retrying, why it is unknown."""
    limitation: str | None = None
    """Why it can do less than its provider declares."""
    end_reason: EndReason | None = None
    exit_code: int | None = None
    approvals: list[Approval] = field(default_factory=list)
    has_asked: bool = False
    """It has been blocked, so a person may have allowed it more than its mode does."""
    background: list[BackgroundTask] = field(default_factory=list)
    """The background tasks that are running."""
    finished: list[BackgroundTask] = field(default_factory=list)
    """The latest of those that have ended since the user's last message."""
    todos: list[Todo] = field(default_factory=list)
    failure: Failure | None = None

    queue_length: int = 0
    sending: bool = False
    """A message is on its way to the agent, or about to be."""
    paused: str | None = None
    """Why the queue is paused."""
    hold: Hold | None = None
    due_at: float | None = None
    """When the next timed message goes out."""
    unfinished: bool = False
    """An error or a lost runtime cut its last turn short. A resume first asks the agent to finish that."""
    continuation: Continuation | None = None
    tries: int = 0
    """How often it was continued unasked since a turn last ran to its end, or the user stepped in."""
    out_of_tries: bool = False
    """It was continued unasked as often as is allowed, and now waits for the user."""
    auto_continue: bool | None = None
    """Whether a turn that was cut short is continued unasked. None follows the setting of its machine."""

    model: str | None = None
    models: list[Setting] = field(default_factory=list)
    mode: str | None = None
    modes: list[Setting] = field(default_factory=list)
    pending_model: str | None = None
    pending_mode: str | None = None
    """The model and mode that were chosen in mid-turn, and are applied as soon as the agent can take them."""
    command_prefixes: list[str] = field(default_factory=list)
    """The beginnings that make a message run as a command."""
    usage: Usage | None = None
    context: Context | None = None
    limits: list[PlanLimit] = field(default_factory=list)
    last_line: str = ""
    skipped_records: int = 0
    tally: Tally = field(default_factory=Tally)

    created_at: float = 0.0
    active_at: float = 0.0
    turn_started_at: float | None = None
    completed_at: float | None = None
    """When a turn last ran to its end."""

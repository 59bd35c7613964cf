"""The interface that every provider implements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.health import Check
from roost.model.ide import PastChat
from roost.model.item import Item
from roost.model.message import Message
from roost.model.provider import ProviderInfo
from roost.model.session import Capability, Command, Failure, Session, Setting, State
from roost.model.view import Input
from roost.providers.driving import arguments
from roost.providers.driving.box import InputBox
from roost.providers.gates import Gate
from roost.providers.history import History
from roost.providers.reporter import Reporter
from roost.terminal.folder import RuntimeFolder
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.spec import Spec
from roost.terminal.status import Status

CHAT: tuple[Capability, ...] = ("send", "send_now", "approve", "interrupt", "models", "modes")
"""What an agent with a full chat has."""
EXTRAS: tuple[Capability, ...] = ("commands", "images", "context", "todos", "dialogs", "rewind")
"""What a chat may have besides. A session loses these and `CHAT` when it falls back to its terminal."""
HOSTED: tuple[Capability, ...] = ("terminal", "screen", "stop")
"""What any program in a hosted terminal has."""


class NotSent(Exception):
    """The agent has certainly not received the message. It stays queued, and this text says why."""


class Unconfirmed(Exception):
    """The agent may have received the message, or a part of it. This text says what to look at."""


class NotNow(Exception):
    """The agent cannot change its model or mode at this point. It is asked again once it is idle."""


class RemoteView(Protocol):
    """One viewer's look at the window that a session lives in."""

    async def picture(self) -> bytes | None:
        """A JPEG, as soon as there is one that this viewer has not seen; None once the window is gone."""

    async def act(self, given: Input) -> None: ...

    async def close(self) -> None: ...


class Driver:
    """Carries out commands on one session. Only those that the provider declares are called.

    `send`, `rewind`, `answer`, `set_model` and `set_mode` never run at the same time.
    """

    memory: Any = None
    """A dataclass of what the driver must know again after a restart."""

    def __init__(self, report: Reporter) -> None:
        self.report = report

    def hold(self, message: Message) -> str | None:
        """Why this message must wait although the state allows it, such as a draft in the terminal."""
        return None

    def is_command(self, text: str) -> bool:
        return text.startswith(tuple(self.report.session.command_prefixes))

    def check_command(self, text: str) -> None:
        """Refuse, with `Invalid`, a command that certainly cannot run from the chat, before it is queued."""

    async def commands(self) -> list[Command]:
        """The commands and skills that a message can run, the project's own included."""
        return []

    async def rewind(self, item: Item) -> None:
        """While idle: make the agent drop this user item and all after it. No file may change.

        It returns once the item is `undone` and the agent can take a message. Errors count as for `send`.
        """
        raise Conflict("This session cannot go back from here.")

    async def send(self, message: Message) -> None:
        """Hand over `message.prompt` and `.images`; mid-turn only for `.now`, and then without interrupting.

        Returning proves nothing: the receipt is `accepted` and then the user item. `NotSent` keeps the
        message queued, a `RoostError` fails it, and any other exception leaves it unconfirmed.
        """
        raise Conflict("This session cannot take messages.")

    def recall(self, message: Message) -> bool:
        """Whether a message with no receipt goes back in the queue; asked when the agent has long been idle.

        It must be certain that the agent has not got it, and never will. Otherwise it is unconfirmed.
        """
        return False

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        """Give the agent a checked answer. `choice` is None where `answer.answers` answers the questions."""
        raise Conflict("This approval can only be answered in the agent's own window.")

    async def interrupt(self) -> None:
        raise Conflict("This session cannot be interrupted.")

    async def set_model(self, model: str) -> None:
        raise Conflict("This session's model cannot be changed from here.")

    async def set_mode(self, mode: str) -> None:
        raise Conflict("This session's mode cannot be changed from here.")

    async def stop(self) -> None:
        """Close a session that was found, not started, where it runs."""
        raise Conflict("This session must be ended where it runs.")

    async def open_view(self) -> RemoteView:
        raise Conflict("This session has no window to show.")

    async def past_chats(self) -> list[PastChat]:
        return []

    async def open_chat(self, native_id: str | None) -> Session:
        """Open a past chat, or a new one, beside this session."""
        raise Conflict("This session cannot open another chat.")

    async def refresh_screen(self) -> None:
        """Fetch a screen that Roost does not hold. Awaited before `screen_text`."""

    def screen_text(self) -> str | None:
        return None

    def on_state(self) -> None:
        """The session's state has changed, whichever source decided it."""

    def close(self) -> None:
        """The agent has ended or the daemon is stopping: report what is left to read, and end all tasks."""


_STATES: dict[str, State] = {"working": "working", "blocked": "blocked"}
_STATES |= dict.fromkeys(("idle", "done", "error"), "idle")


def state_of(status: Status) -> State | None:
    return _STATES.get(status.state)


def label_of(status: Status) -> str | None:
    return status.message or None if status.state == "blocked" else None


class HostedDriver(Driver):
    """Drives a program under a holder. By default its state is what it reports through OSC 7501."""

    def __init__(self, report: Reporter, runtime: Runtime) -> None:
        super().__init__(report)
        self.runtime = runtime

    def screen_text(self) -> str | None:
        return self.runtime.screen.text()

    def on_status(self, status: Status) -> None:
        if status.id:
            return
        if status.state == "done":
            self.report.turn_ended("completed")
        elif status.state == "error":
            self.report.turn_ended(Failure(status.message or "The program reported an error"))
        self.report.state(state_of(status), "osc7501", label_of(status))

    def on_side(self, record: SideRecord) -> None:
        """Something arrived on one of the channels that the provider asked for."""

    def on_screen(self) -> None:
        """The screen has changed. This is on the path of every keystroke's echo: keep it cheap."""

    def on_caught_up(self) -> None:
        """All that happened while the daemon was away has been delivered; also called after a launch."""

    def on_recovered(self) -> None:
        """The database had lost this session: report again what the agent can still tell of it."""


@dataclass
class Launch:
    """All that a provider needs to start its agent."""

    program: str
    """The full path of `ProviderInfo.command`; for a provider without one, empty."""
    args: list[str]
    cwd: str
    env: dict[str, str]
    folder: RuntimeFolder
    resume: str | None = None
    """The native id of the conversation to continue."""
    transcript_path: str | None = None
    fork: bool = False
    """Continue it as a copy, under a new native id. `cwd` may differ from the original's."""
    before: Item | None = None
    """A user item of the original, never its first. The copy ends just before it."""
    memory: dict[str, Any] = field(default_factory=dict)
    """What the provider puts here is its driver's first memory."""


D = TypeVar("D", bound=Driver)


class Directory(Protocol):
    """Where a provider lists sessions that it finds instead of starting, such as an IDE's chats."""

    @property
    def folder(self) -> Path:
        """A private folder for the provider's own files."""

    @property
    def providers(self) -> Mapping[str, "Provider"]: ...

    async def environment(self) -> Mapping[str, str]:
        """The user's environment."""

    def is_hosted(self, provider: str, native_id: str) -> bool:
        """Whether a runtime of Roost's own has this conversation open, so that it must not be attached."""

    def attach(
        self, info: ProviderInfo, native_id: str, cwd: str, driver: Callable[[Reporter, dict[str, Any]], D]
    ) -> D:
        """Start driving the session with this native id; one seen before comes back as the same chat."""

    def detach(self, driver: Driver, *, reason: str | None) -> None:
        """Stop driving a session. With a reason it is disconnected and may return; without, it ends."""

    def knows(self, info: ProviderInfo, native_id: str) -> bool:
        """Whether a session has this native id, in history or not."""

    def disconnected(self, info: ProviderInfo) -> list[Session]: ...

    def end(self, provider: str, native_id: str) -> None:
        """End a disconnected session for good. One in which nothing was said or queued is removed."""


class Provider:
    """One kind of agent: what it can do, how it is started and driven, and where its history is."""

    info: ProviderInfo
    history: History | None = None
    agent: str | None = None
    """The provider whose conversations this one drives in another place, as an editor's panel does.
    Such a session is this one's while it is open there, and the agent's before and after."""
    flags = arguments.Flags()
    driver_type: Callable[[Reporter, Runtime, dict[str, Any]], HostedDriver] | None = None
    """Makes its `driver`. Without one, a session has its terminal and what OSC 7501 tells."""
    input_box: InputBox | None = None
    """How to type to this agent in another program's terminal."""
    home_variables: tuple[str, ...] = ()
    """The variables that say where this agent keeps its things. A conversation remembers their values."""
    parent_markers: tuple[str, ...] = ()
    """Patterns of the variables that this agent sets for its children; no hosted program inherits them."""
    inside_marker: str | None = None
    """The variable that shows a shell to run inside this agent. With one, `roost shell-init` covers it."""
    models: Sequence[Setting] = ()
    modes: Sequence[Setting] = ()
    """These two can be chosen for a new session. With `models`, both lists are fixed and complete."""
    gates: Mapping[str, Gate] = {}
    """The modes whose permissions are known. Without any, only an agent with full access may direct it."""
    project_settings: tuple[str, ...] = ()
    """The files and folders in a project with which this agent can be given permissions, or run programs."""
    protects_settings = False
    """Whether it asks before it edits those, in any folder, even in a mode that accepts edits."""
    gives_way = False
    """Whether a user's provider file of the same name takes its place, instead of being refused."""

    def gate_of(self, session: Session, mode: str) -> Gate | None:
        return self.gates.get(mode)

    def list_models(self, program: str, env: Mapping[str, str]) -> list[Setting]:
        """The models that the agent's program lists, in place of `models`. It blocks."""
        return []

    def is_headless(self, args: list[str]) -> bool:
        """Whether these arguments make the agent run with no interface, as a print mode does."""
        return self.flags.is_headless(args)

    def masked(self, args: list[str]) -> list[str]:
        """These arguments as they may be shown and stored."""
        return arguments.masked(args)

    def plan(self, launch: Launch) -> Spec:
        """What the holder is to run. Integration is injected here, for this launch only."""
        return Spec([launch.program, *launch.args], launch.cwd, launch.env)

    def fallback(self, launch: Launch, problem: str) -> Spec | None:
        """What to run instead, when a plan with companions could not start."""
        return None

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        make = type(self).driver_type
        return make(report, runtime, memory) if make else HostedDriver(report, runtime)

    async def prepare(self) -> None:
        """Awaited before `plan` and `driver`: the place for a slow import, in a thread."""

    async def prepare_fork(self, launch: Launch) -> None:
        """Awaited before the `plan` of a fork: the place to copy a transcript, and to change `launch` so."""

    async def checks(self, env: Mapping[str, str]) -> list[Check]:
        """What `roost doctor` shows beside the program and its version. `env` is the user's environment."""
        return []

    async def reopen(self, session: Session) -> None:
        """Resume a session of a provider that is not launchable, by attaching it again."""
        raise Conflict("This session can only be opened again where it ran.")

    async def watch(self, directory: Directory) -> None:
        """Find sessions and attach them, for as long as the daemon runs."""

"""How a provider tells Roost what its agent does."""

from collections.abc import Iterator, Sequence
from typing import Literal, Protocol, TypedDict, Unpack

from roost.model.approval import Approval
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import (
    BackgroundTask,
    Capability,
    Context,
    PlanLimit,
    Session,
    Setting,
    State,
    Todo,
    Usage,
)
from roost.model.transitions import Source, TurnOutcome
from roost.model.usage import Response


class Details(TypedDict, total=False):
    """The facts about a session that `describe` can set."""

    title: str
    model: str | None
    models: list[Setting]
    mode: str | None
    modes: list[Setting]
    usage: Usage | None
    """The conversation's total, from an agent that does not tell its responses for `count`."""
    context: Context | None
    limits: list[PlanLimit]
    todos: list[Todo]
    background: list[BackgroundTask]
    """All that run. One that has ended is left out, or is given once more with the state that says how."""
    command_prefixes: list[str]
    skipped_records: int


class Reporter(Protocol):
    """A driver's way to change its session.

    Calls made in one turn of the event loop become one commit. Repeating a report changes nothing.
    """

    @property
    def session(self) -> Session:
        """The session as it is now, for reading only."""

    @property
    def in_flight(self) -> Sequence[Message]:
        """The messages that were handed to the driver and are not yet delivered."""

    def state(self, state: State | None, source: Source, label: str | None = None) -> None:
        """Report what one source says of the state; None withdraws it. The strongest source decides.

        Report `idle` after the turn's items and `turn_ended`: it releases the next message, and scripts
        take it to mean that the reply can be read. Tails still open then are kept as items, and calls
        still running are cut off, unless a `background` task names them.
        """

    def turn_ended(self, outcome: TurnOutcome) -> None:
        """Tell how a turn has ended. An interrupt or a failure pauses the queue."""

    def item(self, item: Item, *, replaces: str | None = None, message: str | None = None) -> None:
        """Add an item, or change the one with its id. It ends the tail of that id, and the one it `replaces`.

        A new user item is the receipt of the `message` named, or else of the one with the same text.
        One that `undoes` another marks what the agent has dropped. A call that has ended never runs again.
        """

    def stored_item(self, item_id: str) -> Item | None: ...

    def prompts(self) -> Iterator[Item]:
        """The user items that are not undone, newest first."""

    def tail(
        self,
        item_id: str,
        kind: Literal["assistant", "thinking", "terminal"],
        text: str,
        *,
        append: bool = True,
        parent: str | None = None,
    ) -> None: ...

    def drop_tail(self, item_id: str) -> None: ...

    def open_approval(self, approval: Approval) -> None:
        """Show a request, which blocks the session while it is open. Its id must never be used again."""

    def close_approval(self, approval_id: str) -> None: ...

    def accepted(self, *, text: str | None = None, message: str | None = None) -> None:
        """The agent has taken a message that its record does not show yet."""

    def returned(self, message: str) -> None:
        """The agent has certainly dropped a message that it had taken, so it goes back into the queue."""

    def refused(self, message: str, reason: str) -> None:
        """The agent will not act on this message. It is `failed`, and the queue goes on without it."""

    def identity(self, native_id: str | None, transcript_path: str | None = None) -> None:
        """Report the agent's own id for its conversation, or None until its next one has an id.

        Where it changes, the conversation so far goes to history.
        """

    def describe(self, **details: Unpack[Details]) -> None: ...

    def count(self, responses: Sequence[Response], agent: str | None = None) -> None:
        """Book the tokens of these responses. `agent` is whose they are, if not the session's provider's."""

    def limit(self, reason: str | None, *, without: Sequence[Capability] = ()) -> None:
        """Withhold declared capabilities, with a reason to show; `limit(None)` restores them."""

    def changed(self) -> None:
        """The driver's memory, or what its `hold` would say, has changed."""

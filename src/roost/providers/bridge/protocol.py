"""The lines that an agent may write, as docs/bridge.md describes them. Unknown fields are ignored."""

import re
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, ValidationError, convert

from roost.model import wire
from roost.model.approval import Choice, Question
from roost.model.item import ItemKind, Tool
from roost.model.session import BackgroundTask, Command, Setting, Todo

VERSION = 1

Id = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"\A[^\x00-\x1f\x7f]*\Z")]
FilePath = Annotated[str, Meta(max_length=4096, pattern=r"\A/[^\x00]*\Z")]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Time = Annotated[float, Meta(ge=0, le=2**33)]
Settings = Annotated[list[Setting], Meta(max_length=5000)]


class Line(Struct, tag_field="type", tag=str.lower):
    pass


class Hello(Line):
    version: int
    pid: Count
    capabilities: list[str] = []


class Session(Line):
    id: Id
    transcript: FilePath | None = None


class State(Line):
    state: Literal["idle", "working", "blocked"]
    label: str | None = None


class TurnEnd(Line, tag="turn_end"):
    outcome: Literal["completed", "interrupted", "error"]
    error: str = ""
    cause: Literal["usage_limit", "login", "server", "other"] = "other"
    resets_at: Time | None = None


class Item(Line):
    """A new or changed entry of the chat."""

    id: Id
    kind: ItemKind
    text: str = ""
    at: Time | None = None
    tool: Tool | None = None
    call: Id | None = None
    parent: Id | None = None
    is_error: bool = False
    undoes: Id | None = None
    message: Id | None = None

    def __post_init__(self) -> None:
        if (self.kind == "tool") != (self.tool is not None):
            raise ValueError("a tool item, and no other, has `tool`")


class Tail(Line):
    id: Id
    kind: Literal["assistant", "thinking", "terminal"]
    text: str
    append: bool = True
    parent: Id | None = None


class DropTail(Line, tag="drop_tail"):
    id: Id


class Approval(Line):
    """A request that waits for a person's answer."""

    id: Id
    kind: Literal["tool", "question", "plan", "dialog", "form"]
    title: str
    choices: list[Choice] = []
    text: str = ""
    description: str = ""
    diff: str | None = None
    questions: list[Question] = []
    call: Id | None = None
    takes_reason: bool = False

    def __post_init__(self) -> None:
        if not (self.choices or self.questions):
            raise ValueError("nothing could answer it")


class ApprovalClosed(Line, tag="approval_closed"):
    id: Id


class Returned(Line):
    message: Id


class Refused(Line):
    message: Id
    reason: str


class Usage(Struct):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cached_tokens: Count = 0


class Context(Struct):
    used: Count | None = None
    limit: Count | None = None


class PlanLimit(Struct):
    minutes: Count
    used_percent: Annotated[float, Meta(ge=0, le=1e6)]
    resets_at: Time | None = None


class Details(Line):
    """Facts about the session, such as its title, model and usage."""

    title: str | None = None
    model: Id | None = None
    models: Settings | None = None
    mode: Id | None = None
    modes: Settings | None = None
    usage: Usage | None = None
    context: Context | None = None
    limits: Annotated[list[PlanLimit], Meta(max_length=20)] | None = None
    todos: Annotated[list[Todo], Meta(max_length=500)] | None = None
    background: Annotated[list[BackgroundTask], Meta(max_length=100)] | None = None
    command_prefixes: Annotated[list[Id], Meta(max_length=5000)] | None = None


class Result(Line):
    request: Id
    error: str | None = None
    retry: bool = False
    commands: Annotated[list[Command], Meta(max_length=5000)] = []


class Record(Line):
    """A record of the agent's own transcript, for a provider that has a reader for those."""

    record: dict[str, Any]
    message: Id | None = None


_ANY_LINE = reduce(or_, Line.__subclasses__())
_SIDE_FIELD = (
    r"`\$\.(at|label|title|description|cause|resets_at"
    r"|model?s?|usage|context|limits|todos|background|command_prefixes)\b"
)


def parse(data: bytes) -> Line | None:
    """The line in these bytes; None if it is malformed or of no known type. An odd side field is left out."""
    fields = wire.foreign_object(data) or {}
    while True:
        try:
            return convert(fields, _ANY_LINE)
        except ValidationError as error:
            if not (odd := re.search(_SIDE_FIELD, str(error))) or odd[1] not in fields:
                return None
            del fields[odd[1]]

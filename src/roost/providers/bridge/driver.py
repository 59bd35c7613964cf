"""The daemon's end of the bridge."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

from msgspec.structs import asdict

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Unavailable
from roost.model.item import Item, one_line
from roost.model.message import Message
from roost.model.session import Command, Context, Failure, PlanLimit, Usage
from roost.providers.base import CHAT, EXTRAS, HostedDriver, NotNow, NotSent, state_of
from roost.providers.bridge import protocol
from roost.providers.driving.fallback import Fallback
from roost.providers.driving.judge import Evidence, Judge
from roost.providers.driving.pulse import Pulse
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.reporter import Details, Reporter
from roost.system.tasks import within
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.status import Status

CHANNEL = "bridge"
OPEN_APPROVALS = 100
_IMAGE = "[image]"
_RESULT_SECONDS = 30.0
_STOPPING_SECONDS = 20.0
# How long an agent may go unconnected before the session falls back to its terminal.
_STARTING_SECONDS = 45.0
_RUNNING_SECONDS = 15.0


@dataclass
class Memory:
    """What the driver saves, to carry on after a restart of the daemon."""

    agent_pid: int | None = None
    connection: int | None = None
    approvals: dict[str, str] = field(default_factory=dict)
    """The agent's id of each open approval, by ours: an agent may use an id again, and Roost must not."""
    skipped: int = 0
    fallen_back: str | None = None
    """Why no connection is to be expected."""


class BridgeDriver(HostedDriver):
    """Drives an agent that speaks the bridge: reports its lines, and sends it requests."""

    memory: Memory
    memory_type: type[Memory] = Memory
    absence = "The agent is not connected to Roost's bridge, so only its terminal works."

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, self.memory_type)
        self._waiting: dict[str, Callable[[protocol.Result | None], None]] = {}
        self.fallback, self._judge, self._pulse = Fallback(report), Judge(), Pulse(self._look)

    # What the agent says

    def on_side(self, record: SideRecord) -> None:
        if record.channel != CHANNEL:
            return
        is_agent = record.connection == self.memory.connection
        if record.kind == "close" and is_agent:
            self._disconnected()
        elif record.kind == "line" and record.data.strip():
            line = protocol.parse(record.data)
            if isinstance(line, protocol.Hello):
                self._greet(record.connection, line)
            elif is_agent and not (line and self.take(line)):
                self.memory.skipped += 1
                self.report.describe(skipped_records=self.memory.skipped)

    def take(self, line: protocol.Line) -> bool:
        """Act on a line from the agent. Says whether it could be used."""
        report = self.report
        match line:
            case protocol.Session():
                report.identity(line.id, line.transcript)
            case protocol.State():
                report.state(line.state, "bridge", one_line(line.label or "") or None)
            case protocol.TurnEnd():
                text = line.error or "The agent reported an error"
                failure = Failure(text, line.cause, resets_at=line.resets_at)
                report.turn_ended(failure if line.outcome == "error" else line.outcome)
            case protocol.Item():
                fields: dict[str, Any] = {**asdict(line), "at": line.at or time.time()}
                message = fields.pop("message")
                self.show(Item(**fields), message)
            case protocol.Tail():
                report.tail(line.id, line.kind, line.text, append=line.append, parent=line.parent)
            case protocol.DropTail():
                report.drop_tail(line.id)
            case protocol.Approval() if len(self.memory.approvals) < OPEN_APPROVALS:
                if line.id not in self.memory.approvals.values():
                    approval = replace(Approval(**asdict(line)), id=secrets.token_hex(6))
                    self.memory.approvals[approval.id] = line.id
                    report.open_approval(approval)
            case protocol.ApprovalClosed():
                self._close_approvals([ours for ours, its in self.memory.approvals.items() if its == line.id])
            case protocol.Returned():
                report.returned(line.message)
            case protocol.Refused():
                report.refused(line.message, one_line(line.reason))
            case protocol.Details():
                given = {name: value for name, value in asdict(line).items() if value is not None}
                if line.usage:
                    given["usage"] = Usage(**asdict(line.usage))
                if line.context:
                    used, limit = line.context.used, line.context.limit
                    given["context"] = None if used is None else Context(used, limit)
                if line.limits:
                    given["limits"] = [PlanLimit(**asdict(each)) for each in line.limits]
                report.describe(**cast(Details, given))
            case protocol.Result():
                self._take_result(line)
            case _:
                return False
        return True

    def show(self, item: Item, message: str | None, replaces: str | None = None) -> None:
        """Report an item. An image that was sent from Roost shows as itself, so its `[image]` line goes."""
        if item.kind == "user" and item.text.endswith(_IMAGE):
            sent = next((each for each in self.report.in_flight if each.id == message), None)
            origin = sent or self.report.stored_item(item.id)
            for _ in (each for each in (origin.attachments if origin else ()) if each.media_type):
                item = replace(item, text=item.text.removesuffix(_IMAGE).removesuffix("\n"))
        self.report.item(item, replaces=replaces, message=message)

    def on_status(self, status: Status) -> None:
        if self.memory.connection is None:
            if not (self.report.session.state == "starting" and status.state == "idle"):  # not ready yet
                super().on_status(status)
        elif not status.id:
            # Kept for when the bridge is lost. Until then the end of a turn is the bridge's to tell.
            self.report.state(state_of(status), "osc7501", status.message or None)
        self._pulse.soon()

    def on_state(self) -> None:
        self._look()

    def on_caught_up(self) -> None:
        self._look()
        if not self.runtime.missed_output:
            self._recall([message.id for message in self.report.in_flight if message.status == "sending"])

    def on_recovered(self) -> None:
        self._write("replay", secrets.token_hex(6))

    def close(self) -> None:
        self._pulse.close()
        self._end_waits()

    def _greet(self, connection: int, hello: protocol.Hello) -> None:
        # The hosted program may be a launcher, so the first to call is believed. Its children come later.
        if self.memory.agent_pid not in (None, hello.pid) and hello.pid != self.runtime.pid:
            self.runtime.hang_up(connection)
            return
        if self.memory.connection not in (None, connection):
            self._disconnected()
        self.memory.agent_pid = hello.pid
        if hello.version == protocol.VERSION:
            self.memory.connection, self.memory.fallen_back = connection, None
            self.fallback.note("bridge", "", [it for it in CHAT + EXTRAS if it not in hello.capabilities])
        else:
            self.runtime.hang_up(connection)
            self.memory.fallen_back = f"The agent's bridge protocol is not version {protocol.VERSION}."
        self._look()

    def _disconnected(self) -> None:
        self.memory.connection = None
        self._close_approvals(list(self.memory.approvals))
        self.report.describe(background=[])
        self.report.state(None, "bridge")
        self._end_waits()
        self._look()

    def _look(self) -> None:
        """Fall back to the terminal once the agent has been absent for too long."""
        memory, status, now = self.memory, self.runtime.progress.statuses.get(""), time.monotonic()
        grace = _RUNNING_SECONDS if status or memory.agent_pid else _STARTING_SECONDS
        absent = Evidence(None, "bridge", after=0.0 if memory.fallen_back else grace)
        # A start-up dialog may stay open for as long as it likes.
        is_excused = memory.connection is not None or self.report.session.state == "blocked"
        if self._judge.verdict([] if is_excused else [absent], now):
            self.fallback.note("bridge", memory.fallen_back or self.absence)
            if status:
                self.report.state(state_of(status), "osc7501", status.message)
            self.report.state(None, "screen")
        self._pulse.after(self._judge.due - now)

    def _close_approvals(self, approval_ids: list[str]) -> None:
        for approval_id in approval_ids:
            del self.memory.approvals[approval_id]
            self.report.close_approval(approval_id)

    def _take_result(self, result: protocol.Result) -> None:
        if result.error is None:  # a send's request is its message's id
            self.report.accepted(message=result.request)
        if waiter := self._waiting.pop(result.request, None):
            waiter(result)
        elif result.error is not None:
            self.report.returned(result.request)

    def _recall(self, message_ids: list[str]) -> None:
        """Queue again those of these messages that a dead daemon never got to the agent.

        Results come in order, so a ping shows what never arrived.
        """

        def answered(result: protocol.Result | None) -> None:
            for message in self.report.in_flight:
                if result and message.id in message_ids and message.status == "sending":
                    self.report.returned(message.id)

        if message_ids and self.memory.connection is not None:
            self._waiting[request := secrets.token_hex(6)] = answered
            self._write("ping", request)

    # What Roost asks

    def hold(self, message: Message) -> str | None:
        return "Waiting for the agent to connect" if self.memory.connection is None else None

    async def send(self, message: Message) -> None:
        images = [{"path": each.path, "media_type": each.media_type} for each in message.images]
        given = {"images": images} if images else {}
        result = await self._request("send", message.id, text=message.prompt, now=message.now, **given)
        if result and result.error is not None:  # with no result, the outbox waits for a receipt as usual
            raise (NotSent if result.retry else Conflict)(one_line(result.error))

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        await self._command("answer", approval=self.memory.approvals[approval.id], **vars(answer))
        if approval.id in self.memory.approvals:
            self._close_approvals([approval.id])

    async def interrupt(self) -> None:
        await self._command("interrupt")
        terminal, session = HostedTerminal(self.runtime), self.report.session
        if not await terminal.shows(lambda: session.state != "working", _STOPPING_SECONDS):
            raise Conflict("The agent has not stopped, and its turn goes on. Interrupt it in its terminal.")

    async def set_model(self, model: str) -> None:
        await self._command("set_model", later=NotNow, model=model)

    async def set_mode(self, mode: str) -> None:
        await self._command("set_mode", later=NotNow, mode=mode)

    async def commands(self) -> list[Command]:
        return (await self._command("commands")).commands

    async def rewind(self, item: Item) -> None:
        await self._command("rewind", later=NotSent, item=item.id)
        if not (now := self.report.stored_item(item.id)) or not now.undone:
            raise Conflict("The agent did not go back. Look in its terminal.")

    async def _command(self, kind: str, later: type[Exception] = Conflict, **fields: Any) -> protocol.Result:
        """Make a request, and give its result.

        Raises `later` for a refusal that holds only for the moment.
        """
        result = await self._request(kind, secrets.token_hex(6), **fields)
        if result is None:
            raise Unavailable("The agent does not answer. Look in its terminal.")
        if result.error is not None:
            raise (later if result.retry else Conflict)(one_line(result.error))
        return result

    async def _request(self, kind: str, request: str, **fields: object) -> protocol.Result | None:
        result: asyncio.Future[protocol.Result | None] = asyncio.get_running_loop().create_future()
        self._waiting[request] = result.set_result
        try:
            if self._write(kind, request, **fields):
                with suppress(TimeoutError):
                    return await within(asyncio.shield(result), _RESULT_SECONDS)
            return None
        finally:
            self._waiting.pop(request, None)

    def _write(self, kind: str, request: str, **fields: object) -> bool:
        if (connection := self.memory.connection) is not None:
            self.runtime.reply(connection, wire.encode({"type": kind, "request": request, **fields}) + b"\n")
        return connection is not None

    def _end_waits(self) -> None:
        while self._waiting:
            self._waiting.popitem()[1](None)

"""The client's side of the protocol: sends prompts, and passes on what the agent says."""

import asyncio
import logging
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from acp import RequestError, schema
from pydantic import BaseModel

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Unavailable
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Failure, Usage
from roost.model.transitions import TurnOutcome
from roost.providers.acp.handshake import Handshake, Opening
from roost.providers.acp.permissions import Asked, Permissions
from roost.providers.acp.rpc import Id, Peer, error_text, failure
from roost.providers.acp.settings import Options
from roost.providers.acp.turn import Turn
from roost.providers.base import HostedDriver
from roost.providers.reporter import Reporter
from roost.system.tasks import within
from roost.terminal.runtime import Runtime, SideRecord

log = logging.getLogger(__name__)

_CUT_SHORT = {
    "max_tokens": "The reply reached the model's token limit",
    "max_turn_requests": "The turn reached the agent's limit of requests",
    "refusal": "The model refused to go on",
}
_ANSWER_SECONDS = 30


@dataclass
class Memory:
    run: str
    opening: Opening = field(default_factory=Opening)
    options: Options = field(default_factory=Options)
    serial: int = 0
    turn: Turn | None = None
    asked: dict[str, Asked] = field(default_factory=dict)


class AcpDriver(HostedDriver):
    memory: Memory

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._peer = Peer(runtime)
        self._awaited: dict[str, asyncio.Future[dict[str, Any]]] = {}
        self._handshake = Handshake(report, self._peer, self.memory.opening, self.memory.options, self._fail)
        self._permissions = Permissions(report, self._peer, self.memory.asked)

    @property
    def _session_id(self) -> str:
        return self.report.session.native_id or ""

    # Commands

    async def send(self, message: Message) -> None:
        prompt = schema.PromptRequest(
            session_id=self._session_id, prompt=[schema.TextContentBlock(type="text", text=message.prompt)]
        )
        self._peer.request("session/prompt", prompt, message.id)
        self._begin(message)
        self.report.accepted(message=message.id)

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        assert choice is not None
        call = self._permissions.answer(approval.id, choice)
        if choice.effect == "deny" and self.memory.turn:
            self.memory.turn.settle(self.report, call, "denied")

    async def interrupt(self) -> None:
        if self.memory.turn:
            self.memory.turn.cancelled = True
            self._peer.notify("session/cancel", schema.CancelNotification(session_id=self._session_id))
        self._permissions.withdraw()

    async def set_model(self, model: str) -> None:
        await self._ask(*self.memory.options.model_request(self._session_id, model))
        self.report.describe(model=model)

    async def set_mode(self, mode: str) -> None:
        await self._ask(*self.memory.options.mode_request(self._session_id, mode))
        self.report.describe(mode=mode)

    def close(self) -> None:
        self._handshake.close()
        if self.runtime.exited and self.memory.turn:
            self.memory.turn.end(self.report)
        super().close()

    async def _ask(self, method: str, params: BaseModel | dict[str, Any]) -> None:
        request_id = self._peer.request(method, params, secrets.token_hex(4))
        self._awaited[request_id] = asyncio.get_running_loop().create_future()
        try:
            response = await within(self._awaited[request_id], _ANSWER_SECONDS)
        except TimeoutError:
            raise Unavailable("The agent did not answer. `roost screen` shows its log.") from None
        finally:
            del self._awaited[request_id]
        if "error" in response:
            raise Conflict(f"The agent refused: {error_text(response['error'])}")

    # The stream

    def on_caught_up(self) -> None:
        super().on_caught_up()
        self._handshake.go_on()

    def on_side(self, record: SideRecord) -> None:
        if record.channel != "stdio":
            super().on_side(record)
            return
        message = wire.foreign_object(record.data) if record.kind == "line" else None
        if message is None:  # agents log to their output too
            return
        try:
            if "method" not in message:
                self._on_response(str(message.get("id")), message)
            elif "id" in message:
                self._on_request(message["id"], str(message["method"]), message.get("params"))
            elif message["method"] == "session/update":
                self._on_update(schema.SessionNotification.model_validate(message.get("params")))
            elif message["method"] == "$/cancel_request":
                self._permissions.withdraw(lambda asked: asked.request == message["params"]["requestId"])
        except (ValueError, LookupError, TypeError) as error:
            log.debug("Skipped an ACP message: %s", error)
            self.report.describe(skipped_records=self.report.session.skipped_records + 1)
            if "method" in message and "id" in message:
                self._peer.refuse(message["id"], RequestError.invalid_params())

    def _on_response(self, request_id: str, response: dict[str, Any]) -> None:
        method, _, about = request_id.partition(" ")
        if method == "session/prompt":
            self._on_turn_over(about, response)
        elif method in ("initialize", "session/new", "session/load", "session/resume"):
            self._handshake.on_response(method, response)
        else:
            if (waiter := self._awaited.get(request_id)) and not waiter.done():
                waiter.set_result(response)
            self.memory.options.read(self.report, response.get("result") or {})

    # A turn

    def _next_key(self) -> str:
        self.memory.serial += 1
        return f"{self.memory.run}-{self.memory.serial}"

    def _begin(self, message: Message) -> Turn:
        turn = self.memory.turn = Turn(self._next_key(), message.id, message.prompt)
        self.report.state("working", "api")
        return turn

    def _current_turn(self) -> Turn | None:
        """The agent has shown that it is in a turn: perhaps one begun in the instant before a crash."""
        turn = self.memory.turn
        if turn is None and self.report.in_flight:
            turn = self._begin(self.report.in_flight[0])
        if turn:
            turn.confirm(self.report)
        return turn

    def _on_update(self, notification: schema.SessionNotification) -> None:
        update, report = notification.update, self.report
        if not self._handshake.passes_update() or notification.session_id != self._session_id:
            return
        if isinstance(update, schema.CurrentModeUpdate):
            report.describe(mode=update.current_mode_id)
        elif isinstance(update, schema.ConfigOptionUpdate):
            self.memory.options.read(report, update.model_dump(mode="json", by_alias=True))
        elif isinstance(update, schema.SessionInfoUpdate):
            report.describe(title=update.title or "")
        elif isinstance(update, schema.AvailableCommandsUpdate):
            report.describe(command_prefixes=["/"] if update.available_commands else [])
        elif isinstance(update, schema.AgentMessageChunk | schema.AgentThoughtChunk):
            if isinstance(update.content, schema.TextContentBlock) and (turn := self._current_turn()):
                is_thought = isinstance(update, schema.AgentThoughtChunk)
                turn.speak(report, "thinking" if is_thought else "assistant", update.content.text)
        elif isinstance(update, schema.AgentPlanUpdate) and (turn := self._current_turn()):
            turn.plan(report, update.entries)
        elif isinstance(update, schema.ToolCallStart | schema.ToolCallProgress) and (
            turn := self._current_turn()
        ):
            item_id, tool = turn.call(report, update)
            if tool.status != "running":
                self._permissions.withdraw(lambda asked: asked.call == item_id)

    def _on_request(self, request_id: Id, method: str, params: object) -> None:
        if method != "session/request_permission":
            self._peer.refuse(request_id, RequestError.method_not_found(method))
            return
        request = schema.RequestPermissionRequest.model_validate(params)
        approval_id, call = self._next_key(), request.tool_call
        turn = self._current_turn() or Turn(approval_id, "", None)
        item_id, tool = turn.call(self.report, call)
        self._permissions.open(approval_id, Asked(request_id, item_id), request, tool)
        if turn.cancelled:
            self._permissions.withdraw()

    def _on_turn_over(self, message_id: str, response: dict[str, Any]) -> None:
        turn = self._current_turn()
        if turn is None or turn.message != message_id:
            return
        self.memory.turn = None
        turn.end(self.report)
        self._permissions.withdraw()
        try:
            outcome = _outcome(turn, response)
            if isinstance(outcome, Failure):
                self._fail(outcome)
            else:
                self.report.turn_ended(outcome)
            self._count(response.get("result") or {})
        finally:
            self.report.state("idle", "api")

    def _fail(self, failure: Failure) -> None:
        self.report.item(Item(self._next_key(), time.time(), "notice", failure.text, is_error=True))
        self.report.turn_ended(failure)

    def _count(self, result: dict[str, Any]) -> None:
        if result.get("usage") and (used := schema.PromptResponse.model_validate(result).usage):
            total = self.report.session.usage or Usage()
            self.report.describe(
                usage=Usage(
                    total.input_tokens + used.input_tokens,
                    total.output_tokens + used.output_tokens,
                    total.cached_tokens + (used.cached_read_tokens or 0),
                )
            )


def _outcome(turn: Turn, response: dict[str, Any]) -> TurnOutcome:
    reason = str((response.get("result") or {}).get("stopReason"))
    if turn.cancelled or reason == "cancelled":
        return "interrupted"
    if "error" in response:
        return failure(response["error"])
    return Failure(_CUT_SHORT[reason]) if reason in _CUT_SHORT else "completed"

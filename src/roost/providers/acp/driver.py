"""The client's side of the protocol: sends prompts, and passes on what the agent says."""

import asyncio
import base64
import logging
import os
import secrets
import time
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from acp import RequestError, schema

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Capability, Command, Context, Failure, Todo, Usage
from roost.model.transitions import TurnOutcome
from roost.providers.acp.dialects import Dialect, dialect_of
from roost.providers.acp.handshake import Handshake, Opening
from roost.providers.acp.permissions import Asked, Permissions, approval_of
from roost.providers.acp.rpc import Id, Peer, error_text, failure, parsed
from roost.providers.acp.settings import Options
from roost.providers.acp.signing_in import SignIn
from roost.providers.acp.tokens import growth, usage_in
from roost.providers.acp.turn import Turn
from roost.providers.driving.driver import JudgedDriver
from roost.providers.driving.judge import Evidence
from roost.providers.driving.keyboard import is_slash_command
from roost.providers.fields import object_in, todos_in
from roost.providers.reporter import Reporter
from roost.providers.transcript import MISREADINGS, counted_up
from roost.system.tasks import within
from roost.terminal.runtime import Runtime, SideRecord

log = logging.getLogger(__name__)

_CUT_SHORT = {
    "max_tokens": "The reply reached the model's token limit",
    "max_turn_requests": "The turn reached the agent's limit of requests",
    "refusal": "The model refused to go on",
}
_ANSWER_SECONDS = 30
_STOP_SECONDS = 15


@dataclass
class Memory:
    """What the driver saves, to carry on after a restart of the daemon."""

    run: str
    opening: Opening = field(default_factory=Opening)
    options: Options = field(default_factory=Options)
    serial: int = 0
    turn: Turn | None = None
    asked: dict[str, Asked] = field(default_factory=dict)
    commands: list[Command] = field(default_factory=list)
    used: Usage = field(default_factory=Usage)
    """The last total of an agent that counts its tokens since its launch."""
    tells_total: bool = False
    """Whether the agent has sent the conversation's total, which then is all that counts."""


class AcpDriver(JudgedDriver):
    """Drives one agent as its ACP client, over its standard streams."""

    memory: Memory

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._peer = Peer(runtime)
        self._awaited: dict[str, asyncio.Future[dict[str, Any]]] = {}
        opening = self.memory.opening
        sign_in = SignIn(report, self._peer, opening.methods, self.memory.run)
        self._handshake = Handshake(report, self._peer, opening, self.memory.options, sign_in)
        self._permissions = Permissions(report, self._peer, self.memory.asked)

    @property
    def _session_id(self) -> str:
        return self.report.session.native_id or ""

    @property
    def _dialect(self) -> Dialect:
        return dialect_of(self.memory.opening.agent)

    def evidence(self) -> list[Evidence]:
        if self.memory.opening.stage != "open":
            return self._handshake.evidence()
        return [Evidence("working" if self.memory.turn else "idle", "api")]

    def on_verdict(self, verdict: Evidence) -> None:
        opening, session = self.memory.opening, self.report.session
        if opening.problem:
            return
        opening.stage, lost, opening.lost = "open", opening.lost, None
        if lost:
            self._end(Failure(f"This is a new conversation. The agent did not resume the old one: {lost}"))
        offers: dict[Capability, object] = {"models": session.models, "modes": session.modes}
        offers |= {"resume": opening.resumable, "images": opening.takes_images}
        offers["commands"] = self.memory.commands
        missing = [name for name, offered in offers.items() if not offered]
        self.fallback.note("offers", "", [*missing, *self._dialect.feigns])

    async def commands(self) -> list[Command]:
        return self.memory.commands

    def is_command(self, text: str) -> bool:
        return bool(self.memory.commands) and is_slash_command(text)

    def check_command(self, text: str) -> None:
        name = text.split()[0]
        if all(name[1:] != command.name for command in self.memory.commands) and not os.path.exists(name):
            raise Invalid(f"This agent has no command {name}. `roost commands` lists those that it has.")

    async def send(self, message: Message) -> None:
        blocks: list[Any] = [schema.TextContentBlock(type="text", text=message.prompt)] * bool(message.prompt)
        for image in message.images:
            data = base64.b64encode(await asyncio.to_thread(Path(image.path).read_bytes)).decode()
            blocks.append(schema.ImageContentBlock(type="image", data=data, mime_type=image.media_type))
        prompt = schema.PromptRequest(session_id=self._session_id, prompt=blocks)
        self._peer.request("session/prompt", prompt, message.id)
        self.memory.turn = Turn(self._next_key(), message.id, message.prompt)
        self.report.accepted(message=message.id)
        self.look()

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        if approval.kind == "dialog" and choice:
            self._handshake.answer(choice)
        else:
            self._permissions.answer(approval, choice, answer)

    async def interrupt(self) -> None:
        if turn := self.memory.turn:
            turn.cancelled, turn.is_droppable = True, not turn.running
            self._peer.notify("session/cancel", schema.CancelNotification(session_id=self._session_id))
        self._permissions.withdraw()
        if turn and not await self.terminal.shows(lambda: self.memory.turn is not turn, _STOP_SECONDS):
            raise Conflict("The agent has not stopped, and its turn goes on. Stop the session to end it.")

    async def set_model(self, model: str) -> None:
        await self._ask("model", model)
        self.report.describe(model=model)

    async def set_mode(self, mode: str) -> None:
        await self._ask("mode", mode)
        self.report.describe(mode=mode)

    def end_turn(self) -> None:
        if self.memory.turn:
            self.memory.turn.end(self.report)

    async def _ask(self, setting: str, value: str) -> None:
        method, params = self.memory.options.request(self._session_id, setting, value)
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

    def on_caught_up(self) -> None:
        self._handshake.go_on()
        super().on_caught_up()

    def on_side(self, record: SideRecord) -> None:
        message = wire.foreign_object(record.data) if record.kind == "line" else None
        if message is None:  # agents log to their output too
            return
        try:
            if "method" not in message:
                self._on_response(str(message.get("id")), message)
            elif "id" in message:
                self._on_request(message["id"], str(message["method"]), message.get("params"))
            elif message["method"] == "session/update":
                self._on_update(object_in(message.get("params")))
            elif message["method"] == "$/cancel_request":
                self._permissions.withdraw(lambda asked: asked.request == message["params"]["requestId"])
        except MISREADINGS as error:
            log.debug("Skipped an ACP message: %s", error)
            self.report.describe(skipped_records=self.report.session.skipped_records + 1)
            if "method" in message and "id" in message:
                self._peer.refuse(message["id"], RequestError.invalid_params())
        self.look()

    def _on_response(self, request_id: str, response: dict[str, Any]) -> None:
        method, _, about = request_id.partition(" ")
        if method == "session/prompt":
            self._on_turn_over(about, response)
        elif method in ("initialize", "authenticate", "session/new", "session/load", "session/resume"):
            self._handshake.on_response(method, response)
        else:
            if (waiter := self._awaited.get(request_id)) and not waiter.done():
                waiter.set_result(response)
            self.memory.options.read(self.report, object_in(response.get("result")))

    def _next_key(self) -> str:
        self.memory.serial += 1
        return f"{self.memory.run}-{self.memory.serial}"

    def _current_turn(self) -> Turn | None:
        """The open turn, now confirmed by the agent. It may have begun in the instant before a crash."""
        if self.memory.turn is None and (sent := self.report.in_flight):
            self.memory.turn = Turn(self._next_key(), sent[0].id, sent[0].prompt)
        if turn := self.memory.turn:
            turn.confirm(self.report)
        return turn

    def _on_update(self, params: dict[str, Any]) -> None:
        if params["update"]["sessionUpdate"] == "available_commands_update":  # it may come before the id
            listed = parsed(schema.AvailableCommandsUpdate, params["update"]).available_commands
            self.memory.commands = [Command(each.name.removeprefix("/"), each.description) for each in listed]
            self.report.describe(command_prefixes=["/"] if listed else [])
            self.report.changed()
        if not self._handshake.passes_update() or params["sessionId"] != self._session_id:
            return
        if params["update"]["sessionUpdate"] == "tool_call":
            params["update"].setdefault("status", "pending")
        if params["update"]["sessionUpdate"].startswith("tool_call"):  # no title or place is needed for one
            params["update"] |= {"sessionUpdate": "tool_call_update", "locations": None}
        update, report = parsed(schema.SessionNotification, params).update, self.report
        if isinstance(update, schema.CurrentModeUpdate):
            report.describe(mode=update.current_mode_id)
        elif isinstance(update, schema.ConfigOptionUpdate):
            self.memory.options.read(report, update.model_dump(mode="json", by_alias=True))
        elif isinstance(update, schema.SessionInfoUpdate):
            report.describe(title=update.title or "")
        elif isinstance(update, schema.UsageUpdate):
            report.describe(context=Context(update.used, update.size or None))
            if total := usage_in(params["update"].get("cumulativeUsage")):
                self.memory.tells_total = True
                report.describe(usage=total)
        elif isinstance(update, schema.UserMessageChunk):
            self._current_turn()
        elif isinstance(update, schema.AgentMessageChunk | schema.AgentThoughtChunk):
            self._count(object_in(update.field_meta).get("usage"))  # Qwen Code's, for each call of the model
            text = update.content.text if isinstance(update.content, schema.TextContentBlock) else ""
            if (turn := self._current_turn()) and text:
                is_thought = isinstance(update, schema.AgentThoughtChunk)
                turn.speak(report, "thinking" if is_thought else "assistant", text, update.message_id)
        elif isinstance(update, schema.AgentPlanUpdate):
            report.describe(todos=[Todo(entry.content, entry.status) for entry in update.entries])
        elif isinstance(update, schema.ToolCallProgress) and (turn := self._current_turn()):
            item_id, tool = turn.call(report, update, self._dialect.shell)
            if tool.status == "completed" and tool.name == "todowrite":  # OpenCode sends no plan
                report.describe(todos=todos_in(tool.input.get("todos"), "content"))
            if tool.status != "running":
                self._permissions.withdraw(lambda asked: asked.call == item_id)

    def _on_request(self, request_id: Id, method: str, params: object) -> None:
        if method != "session/request_permission":
            self._peer.refuse(request_id, RequestError.method_not_found(method))
            return
        request = parsed(schema.RequestPermissionRequest, params)
        approval_id = self._next_key()
        turn = self._current_turn() or Turn(approval_id, "", None)
        pending = request.tool_call.model_copy(update={"status": "pending"})  # its content is no output
        item_id, tool = turn.call(self.report, pending, self._dialect.shell)
        kind = turn.running.get(item_id)
        self._permissions.open(approval_of(approval_id, request, item_id, tool, kind), request_id)
        if turn.cancelled:
            self._permissions.withdraw()

    def _on_turn_over(self, message_id: str, response: dict[str, Any]) -> None:
        turn = self._current_turn()
        if turn is None or turn.message != message_id:
            return
        self.memory.turn = None
        result, dialect = object_in(response.get("result")), self._dialect
        reason = str(result.get("stopReason"))
        error = _CUT_SHORT.get(reason) or turn.take_failure(dialect.failure)
        turn.end(self.report)
        self._permissions.withdraw()
        outcome: TurnOutcome = Failure(error) if error else "completed"
        outcome = failure(response["error"]) if "error" in response else outcome
        is_cut_off = "error" in response or reason == "cancelled"
        is_dropped = is_cut_off and turn.is_droppable and dialect.forgets_cut_turns
        outcome = "interrupted" if turn.cancelled or reason == "cancelled" else outcome
        self._end(outcome, undoes=f"{turn.key}:user" if is_dropped else None)
        self._count(result.get("usage"))  # the SDK no longer knows this field, which most agents send
        if isinstance(outcome, Failure) and outcome.kind == "login" and self.memory.opening.methods.choices:
            self._handshake.ask_to_sign_in(outcome.text)

    def _count(self, told: object) -> None:
        if self.memory.tells_total or not (used := usage_in(told)):
            return
        since = self._dialect.usage_since
        if since == "launch":
            used, self.memory.used = growth(self.memory.used, used), used
        before = None if since == "beginning" else self.report.session.usage
        self.report.describe(usage=counted_up(before, *astuple(used)))

    def _end(self, outcome: TurnOutcome, undoes: str | None = None) -> None:
        if outcome != "completed":
            text, failed = (outcome.text, True) if isinstance(outcome, Failure) else ("Interrupted", False)
            notice = Item(self._next_key(), time.time(), "notice", text, is_error=failed, undoes=undoes)
            self.report.item(notice)
        self.report.turn_ended(outcome)

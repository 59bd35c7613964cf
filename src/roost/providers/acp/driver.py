"""The client's side of the protocol: the handshake, prompts and permission requests."""

import asyncio
import json
import logging
import secrets
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from acp import PROTOCOL_VERSION, RequestError, schema
from pydantic import BaseModel

from roost import __version__
from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Unavailable
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Capability, Failure, Usage
from roost.model.transitions import TurnOutcome
from roost.providers.acp.rpc import Id, Peer, error_text
from roost.providers.acp.settings import Options
from roost.providers.acp.turn import Turn, text_of
from roost.providers.base import HostedDriver
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime, SideRecord

log = logging.getLogger(__name__)

_EFFECTS: dict[str, Literal["allow", "allow_always"]] = {
    "allow_once": "allow",
    "allow_always": "allow_always",
}
_FAILURES: dict[object, Literal["login", "usage_limit"]] = {-32000: "login", 429: "usage_limit"}
_CUT_SHORT = {
    "max_tokens": "The reply reached the model's token limit",
    "max_turn_requests": "The turn reached the agent's limit of requests",
    "refusal": "The model refused to go on",
}
_ANSWER_SECONDS = 30
_REPLAY_SECONDS = 0.5  # some agents go on replaying a loaded conversation after they have answered


@dataclass
class Asked:
    request: Id
    call: str


@dataclass
class Memory:
    run: str
    resume: str | None = None
    stage: Literal["launched", "opening", "replaying", "open"] = "launched"
    resumable: bool = False
    lost: str | None = None
    """Why the conversation to resume could not be loaded."""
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
        self._replay: asyncio.TimerHandle | None = None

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
        asked = self.memory.asked.pop(approval.id)
        outcome = schema.AllowedOutcome(outcome="selected", option_id=choice.id)
        self._peer.respond(asked.request, schema.RequestPermissionResponse(outcome=outcome))
        if choice.effect == "deny" and self.memory.turn:
            self.memory.turn.settle(self.report, asked.call, "denied")

    async def interrupt(self) -> None:
        if self.memory.turn:
            self.memory.turn.cancelled = True
            self._peer.notify("session/cancel", schema.CancelNotification(session_id=self._session_id))
        for approval_id in list(self.memory.asked):
            self._withdraw(approval_id)

    async def set_model(self, model: str) -> None:
        await self._ask(*self.memory.options.model_request(self._session_id, model))
        self.report.describe(model=model)

    async def set_mode(self, mode: str) -> None:
        await self._ask(*self.memory.options.mode_request(self._session_id, mode))
        self.report.describe(mode=mode)

    def close(self) -> None:
        if self._replay:
            self._replay.cancel()
        if self.runtime.exited and self.memory.turn:
            self.memory.turn.end(self.report)
        super().close()

    async def _ask(self, method: str, params: BaseModel | dict[str, Any]) -> None:
        request_id = self._peer.request(method, params, secrets.token_hex(4))
        self._awaited[request_id] = asyncio.get_running_loop().create_future()
        try:
            response = await asyncio.wait_for(self._awaited[request_id], _ANSWER_SECONDS)
        except TimeoutError:
            raise Unavailable("The agent did not answer. `roost screen` shows its log.") from None
        finally:
            del self._awaited[request_id]
        if "error" in response:
            raise Conflict(f"The agent refused: {error_text(response['error'])}")

    # The stream

    def on_caught_up(self) -> None:
        super().on_caught_up()
        if self.memory.stage == "launched":
            self.memory.stage = "opening"
            client = schema.Implementation(name="roost", title="Roost", version=__version__)
            hello = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION, client_info=client)
            self._peer.request("initialize", hello)
        elif self.memory.stage == "replaying":
            self._await_end_of_replay()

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
                for approval_id, asked in list(self.memory.asked.items()):
                    if asked.request == message["params"]["requestId"]:
                        self._withdraw(approval_id)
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
            if self.memory.stage in ("launched", "opening"):  # a crash may have repeated a request
                self._on_handshake(method, response)
        else:
            if (waiter := self._awaited.get(request_id)) and not waiter.done():
                waiter.set_result(response)
            self.memory.options.read(self.report, response.get("result") or {})

    # Opening

    def _on_handshake(self, method: str, response: dict[str, Any]) -> None:
        result, memory = response.get("result") or {}, self.memory
        if "error" in response and method in ("session/load", "session/resume"):
            self._start_afresh(error_text(response["error"]))
        elif "error" in response:
            self._cannot_open(_failure(response["error"]))
        elif method == "initialize":
            self._open(schema.InitializeResponse.model_validate(result))
        else:
            if method == "session/new":
                self.report.identity(schema.NewSessionResponse.model_validate(result).session_id)
                self._ready()
            else:
                memory.stage = "replaying"
                self._await_end_of_replay()
            memory.options.read(self.report, result)
            session = self.report.session
            offers: dict[Capability, object] = {
                "models": session.models,
                "modes": session.modes,
                "resume": memory.resumable,
            }
            self.report.limit(None, without=[name for name, offered in offers.items() if not offered])

    def _open(self, agent: schema.InitializeResponse) -> None:
        memory, cwd = self.memory, self.report.session.cwd
        can = agent.agent_capabilities or schema.AgentCapabilities()
        resumes = bool(can.session_capabilities and can.session_capabilities.resume)
        memory.stage, memory.resumable = "opening", resumes or bool(can.load_session)
        if agent.protocol_version != PROTOCOL_VERSION:
            versions = f"ACP version {agent.protocol_version}, and Roost version {PROTOCOL_VERSION}"
            self._cannot_open(Failure(f"The agent speaks {versions}"))
        elif not memory.resume:
            self._peer.request("session/new", schema.NewSessionRequest(cwd=cwd, mcp_servers=[]))
        elif memory.resumable:
            request = schema.LoadSessionRequest(session_id=memory.resume, cwd=cwd, mcp_servers=[])
            self._peer.request("session/resume" if resumes else "session/load", request)
        else:
            self._start_afresh("it cannot load conversations")

    def _start_afresh(self, cause: str) -> None:
        """Messages in the queue were written for the old conversation, so they wait for a person."""
        self._peer.request(
            "session/new", schema.NewSessionRequest(cwd=self.report.session.cwd, mcp_servers=[])
        )
        self.memory.lost = cause

    def _cannot_open(self, failure: Failure) -> None:
        cure = " Sign in with the agent's own command." if failure.kind == "login" else ""
        reason = f"The agent did not open a session: {failure.text.rstrip('.')}.{cure}"
        self.report.turn_ended(Failure(reason, failure.kind))
        self.report.limit(reason, without=["send", "approve", "interrupt", "models", "modes"])
        self.report.state("blocked", "api", reason)

    def _await_end_of_replay(self) -> None:
        if self._replay:
            self._replay.cancel()
        self._replay = asyncio.get_running_loop().call_later(_REPLAY_SECONDS, self._ready)

    def _ready(self) -> None:
        self.memory.stage = "open"
        if cause := self.memory.lost:
            self._fail(Failure(f"This is a new conversation. The agent did not resume the old one: {cause}"))
        self.report.state("idle", "api")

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
        if self.memory.stage == "replaying":
            self._await_end_of_replay()
        if self.memory.stage != "open" or notification.session_id != self._session_id:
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
            for approval_id, asked in list(self.memory.asked.items()):
                if asked.call == item_id and tool.status != "running":
                    self._withdraw(approval_id)

    def _on_request(self, request_id: Id, method: str, params: object) -> None:
        if method != "session/request_permission":
            self._peer.refuse(request_id, RequestError.method_not_found(method))
            return
        request = schema.RequestPermissionRequest.model_validate(params)
        approval_id, call = self._next_key(), request.tool_call
        turn = self._current_turn() or Turn(approval_id, "", None)
        item_id, tool = turn.call(self.report, call)
        self.memory.asked[approval_id] = Asked(request_id, item_id)
        if turn.cancelled:
            self._withdraw(approval_id)
            return
        command = tool.input.get("command")
        whole = json.dumps(tool.input, indent=2, ensure_ascii=False) if tool.input and not tool.diff else ""
        choices = [Choice(o.option_id, o.name, _EFFECTS.get(o.kind, "deny")) for o in request.options]
        # "Deny" means the first choice that denies, which must not be a standing refusal.
        always = {option.option_id for option in request.options if option.kind.endswith("always")}
        choices.sort(key=lambda choice: (choice.effect == "deny", choice.id in always))
        text = command if isinstance(command, str) else whole or call.title or tool.summary
        self.report.open_approval(
            Approval(approval_id, "tool", tool.name, choices, text, text_of(call), tool.diff, call=item_id)
        )

    def _withdraw(self, approval_id: str) -> None:
        cancelled = schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        self._peer.respond(self.memory.asked.pop(approval_id).request, cancelled)
        self.report.close_approval(approval_id)

    def _on_turn_over(self, message_id: str, response: dict[str, Any]) -> None:
        turn = self._current_turn()
        if turn is None or turn.message != message_id:
            return
        self.memory.turn = None
        turn.end(self.report)
        for approval_id in list(self.memory.asked):
            self._withdraw(approval_id)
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
        return _failure(response["error"])
    return Failure(_CUT_SHORT[reason]) if reason in _CUT_SHORT else "completed"


def _failure(error: object) -> Failure:
    code = error.get("code") if isinstance(error, dict) else None
    return Failure(error_text(error), _FAILURES.get(code, "other"))

"""An ACP agent's requests for permission, as approvals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from acp import schema

from roost.model.approval import Approval, Choice
from roost.model.item import Tool, cut_off, is_open_call
from roost.providers.acp.rpc import Id, Peer
from roost.providers.acp.turn import text_of
from roost.providers.fields import pretty
from roost.providers.reporter import Reporter

Request = schema.RequestPermissionRequest

_ALLOWS: dict[str, Literal["allow", "allow_always"]] = {"allow_once": "allow", "allow_always": "allow_always"}


@dataclass
class Asked:
    request: Id
    call: str


@dataclass
class Permissions:
    _report: Reporter
    _peer: Peer
    _asked: dict[str, Asked]

    def open(self, approval_id: str, asked: Asked, request: Request, tool: Tool) -> None:
        self._asked[approval_id] = asked
        call, command = request.tool_call, tool.input.get("command")
        whole = pretty(tool.input) if tool.input and not tool.diff else ""
        choices = [Choice(o.option_id, o.name, _ALLOWS.get(o.kind, "deny")) for o in request.options]
        # "Deny" means the first choice that denies, which must not be a standing refusal.
        always = {option.option_id for option in request.options if option.kind.endswith("always")}
        choices.sort(key=lambda choice: (choice.effect == "deny", choice.id in always))
        text = command if isinstance(command, str) else whole or call.title or tool.summary
        self._report.open_approval(
            Approval(approval_id, "tool", tool.name, choices, text, text_of(call), tool.diff, call=asked.call)
        )

    def answer(self, approval_id: str, choice: Choice) -> None:
        asked = self._asked.pop(approval_id)
        outcome = schema.AllowedOutcome(outcome="selected", option_id=choice.id)
        self._peer.respond(asked.request, schema.RequestPermissionResponse(outcome=outcome))
        if choice.effect == "deny" and (call := self._report.stored_item(asked.call)) and is_open_call(call):
            self._report.item(cut_off(call, "denied"))

    def withdraw(self, which: Callable[[Asked], bool] = lambda asked: True) -> None:
        cancelled = schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        for approval_id, asked in list(self._asked.items()):
            if which(asked):
                self._peer.respond(self._asked.pop(approval_id).request, cancelled)
                self._report.close_approval(approval_id)

"""An ACP agent's requests for permission, as approvals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from acp import schema

from roost.model.approval import Answer, Approval, Choice, Option, Question
from roost.model.item import Tool, cut_off, is_open_call
from roost.providers.acp import calls
from roost.providers.acp.rpc import Id, Peer
from roost.providers.fields import object_in, objects_in, text_in
from roost.providers.reporter import Reporter

Request = schema.RequestPermissionRequest

_ALLOWS: dict[str, Literal["allow", "allow_always"]] = {"allow_once": "allow", "allow_always": "allow_always"}
_SUBMIT = "proceed_once"  # the option with which Qwen Code takes the answers to its questions


def approval_of(approval_id: str, request: Request, item_id: str, tool: Tool, kind: str | None) -> Approval:
    """The card for a request. `tool` and `kind` are its call's, of which the request may tell only the id."""
    call, command = request.tool_call, calls.command_in(tool.input) if kind in ("execute", None) else ""
    approval = Approval(approval_id, "tool", tool.name, _choices(request), diff=tool.diff, call=item_id)
    title = "" if _repeats(call.title or "", tool.name, command) else call.title or ""
    notes = [calls.text_of(call, command)]
    if questions := objects_in(object_in(call.field_meta).get("qwenQuestions")):
        approval.kind, approval.title, approval.questions = "question", "Question", _questions(questions)
        approval.choices = [choice for choice in approval.choices if choice.effect == "deny"]
    elif kind == "switch_mode" and (plan := text_in(tool.input.get("plan"))):
        approval.kind, approval.title, approval.text, notes = "plan", "Plan", plan, []
    elif command:
        others = {k: v for k, v in tool.input.items() if k not in (*calls.COMMAND_KEYS, "description")}
        approval.text = command
        # What else it asks for must not stand on the first line, which a notification may leave out.
        more = "".join(f"\n{note}" for note in (*notes, calls.readable(others)) if note)
        notes = [(title or text_in(tool.input.get("description"))) + more]
    elif tool.input and not tool.diff:
        approval.text, notes = calls.readable(tool.input), [title, *notes]
    else:
        approval.text = title or tool.summary
    approval.description = "\n".join(filter(None, notes))
    return approval


def _repeats(title: str, name: str, command: str) -> bool:
    return title == name or title.startswith(f"{name}: ") or bool(command and command in title)


def _choices(request: Request) -> list[Choice]:
    """A request's options as choices, one-time ones first.

    To allow or deny means the first choice with that effect, which must not be a standing one.
    """
    options = sorted(request.options, key=lambda o: (o.kind not in _ALLOWS, o.kind.endswith("always")))
    return [Choice(option.option_id, option.name, _ALLOWS.get(option.kind, "deny")) for option in options]


def _questions(asked: list[dict[str, Any]]) -> list[Question]:
    def options(listed: object) -> list[Option]:
        return [Option(text_in(o.get("label")), text_in(o.get("description"))) for o in objects_in(listed)]

    return [
        Question(
            text_in(each.get("question")),
            options(each.get("options")),
            text_in(each.get("header")),
            multiple=each.get("multiSelect") is True,
        )
        for each in asked
    ]


@dataclass
class Asked:
    request: Id
    call: str


@dataclass
class Permissions:
    """Keeps a card for each open request for permission, and gives the agent its answer."""

    _report: Reporter
    _peer: Peer
    _asked: dict[str, Asked]

    def open(self, approval: Approval, request: Id) -> None:
        assert approval.call
        self._asked[approval.id] = Asked(request, approval.call)
        self._report.open_approval(approval)

    def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        asked = self._asked.pop(approval.id)
        outcome = schema.AllowedOutcome(outcome="selected", option_id=choice.id if choice else _SUBMIT)
        response: dict[str, Any] = {"outcome": outcome}
        if answer.answers:
            response["answers"] = {str(at): ", ".join(given) for at, given in enumerate(answer.answers)}
        self._peer.respond(asked.request, response)
        call = self._report.stored_item(asked.call)
        if choice and choice.effect == "deny" and call and is_open_call(call):
            self._report.item(cut_off(call, "denied"))

    def withdraw(self, which: Callable[[Asked], bool] = lambda asked: True) -> None:
        cancelled = schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        for approval_id, asked in list(self._asked.items()):
            if which(asked):
                self._peer.respond(self._asked.pop(approval_id).request, cancelled)
                self._report.close_approval(approval_id)

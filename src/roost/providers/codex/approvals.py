"""The server's requests as approvals, and the reply that each answer stands for."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

from roost.model.approval import ALLOW, DENY, Answer, Approval, Choice, Option, Question
from roost.model.item import Item
from roost.providers.driving import forms
from roost.providers.fields import object_in, objects_in, pretty, text_in

_FOR_SESSION = Choice("allow_session", "Allow for this session", "allow_always")
_STOP = Choice("stop", "Deny and stop", "deny")
_STRICTLY = Choice("allow_strict", "Allow for this turn, with strict automatic review", "allow")
_REMEMBERED = {"session": _FOR_SESSION, "always": Choice("allow_always", "Always allow", "allow_always")}
_PLAIN = {"accept": ALLOW, "acceptForSession": _FOR_SESSION}


@dataclass
class Request:
    """A request of the server's, with its card and the reply for each choice."""

    number: int | str
    thread: str
    approval: Approval
    replies: dict[str, dict[str, Any]]
    """By choice."""
    question_ids: list[str]
    form: dict[str, Any] | None = None
    """The schema of an MCP server's form."""

    def reply(self, choice: Choice | None, answer: Answer) -> dict[str, Any]:
        if choice:
            return self.replies[choice.id]
        if self.form:
            return {"action": "accept", "content": forms.content(self.form, answer.answers)}
        given = zip(self.question_ids, answer.answers or [], strict=True)
        return {"answers": {question: {"answers": answers} for question, answers in given}}


def request(message: dict[str, Any], call: Item | None) -> Request | None:
    """The request in a message; None for what only the TUI can answer. `call` is the tool item that asks."""
    params, tool = message["params"], call and call.tool
    # A request keeps its number when it is replayed, but each server counts from 0.
    approval_id = f"{params.get('itemId') or params.get('turnId')}-{message['id']}"
    approval = Approval(approval_id, "tool", "", [], description=text_in(params.get("reason")))
    approval.call = call.id if call else None
    offers: list[tuple[Choice, dict[str, Any]]]
    question_ids, form = [], None
    match message["method"]:
        case "item/commandExecution/requestApproval":
            approval.title = tool.name if tool else "exec_command"
            host = text_in(object_in(params.get("networkApprovalContext")).get("host"))
            approval.text = text_in(params.get("command")) or (f"Network access to {host}" if host else "")
            if more := params.get("additionalPermissions"):
                approval.description += f"\nAlso asks for: {json.dumps(more, ensure_ascii=False)}"
            offers = _decisions(params.get("availableDecisions") or ["accept"])
        case "item/fileChange/requestApproval":
            approval.title = "apply_patch"
            approval.text, approval.diff = (tool.summary, tool.diff) if tool else ("", None)
            offers = _decisions(list(_PLAIN))
        case "item/permissions/requestApproval":
            wanted = {name: value for name, value in params["permissions"].items() if value is not None}
            approval.title, approval.text = "request_permissions", pretty(wanted)
            offers = [
                (ALLOW, {"permissions": wanted, "scope": "turn"}),
                (_STRICTLY, {"permissions": wanted, "scope": "turn", "strictAutoReview": True}),
                (_FOR_SESSION, {"permissions": wanted, "scope": "session"}),
                (DENY, {"permissions": {}, "scope": "turn"}),
            ]
        case "item/tool/requestUserInput" if _is_open_question(params):
            approval.kind, approval.questions = "question", list(map(_question, params["questions"]))
            approval.title = approval.questions[0].text
            question_ids = [asked["id"] for asked in params["questions"]]
            offers = [(Choice("deny", "Skip", "deny"), {"answers": {}})]
        case "mcpServer/elicitation/request" if _is_confirmation(params):
            approval.title, approval.description = params["serverName"], text_in(params.get("message"))
            about, accept = object_in(params.get("_meta")), {"action": "accept", "content": {}}
            approval.text = pretty(about["tool_params"]) if about.get("tool_params") else ""
            scopes = [scope for scope in _REMEMBERED if scope in (about.get("persist") or ())]
            offers = [
                (ALLOW, accept),
                *((_REMEMBERED[it], accept | {"_meta": {"persist": it}}) for it in scopes),
            ]
            offers += [(DENY, {"action": "decline"}), (forms.CANCEL, {"action": "cancel"})]
        case "mcpServer/elicitation/request" if params.get("mode") in ("form", "url"):
            text = "\n\n".join(filter(None, (text_in(params.get(key)) for key in ("message", "url"))))
            form = object_in(params.get("requestedSchema"))
            approval = forms.card(approval_id, params["serverName"], text, form)
            offers = [(choice, {"action": choice.id}) for choice in approval.choices]
        case _:
            return None
    approval.choices = [choice for choice, _ in offers]
    replies = {choice.id: reply for choice, reply in offers}
    return Request(message["id"], params["threadId"], approval, replies, question_ids, form)


def _decisions(available: list[Any]) -> list[tuple[Choice, dict[str, Any]]]:
    offers, blocks = [], []
    for decision in available:
        match decision:
            case "accept" | "acceptForSession":
                offers.append((_PLAIN[decision], decision))
            case {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": prefix}}:
                label = f"Always allow {shlex.join(prefix)}"
                offers.append((Choice("allow_always", label, "allow_always"), decision))
            case {"applyNetworkPolicyAmendment": {"network_policy_amendment": {"action": "allow"} as rule}}:
                label = f"Always allow {rule['host']}"
                offers.append((Choice("allow_host", label, "allow_always"), decision))
            case {"applyNetworkPolicyAmendment": {"network_policy_amendment": {"action": "deny"} as rule}}:
                blocks.append((Choice("deny_host", f"Always block {rule['host']}", "deny"), decision))
    offers += [(DENY, "decline"), (_STOP, "cancel"), *blocks]  # `decline` works although it is never listed
    return [(choice, {"decision": decision}) for choice, decision in offers]


def _question(asked: dict[str, Any]) -> Question:
    options = [Option(it["label"], text_in(it.get("description"))) for it in objects_in(asked.get("options"))]
    free_text = bool(asked.get("isOther")) or not options
    return Question(asked["question"], options, text_in(asked.get("header")), free_text=free_text)


def _is_open_question(params: dict[str, Any]) -> bool:
    """Whether questions suit a card: they block the turn and ask no secret, since answers are stored."""
    return params.get("isBlocking", True) and not any(asked.get("isSecret") for asked in params["questions"])


def _is_confirmation(params: dict[str, Any]) -> bool:
    return params.get("mode") == "form" and not params["requestedSchema"].get("properties")

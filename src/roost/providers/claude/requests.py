"""A PermissionRequest hook event as an approval, and an answer as the hook's reply."""

import json
import re
from typing import Any

from roost.model.approval import ALLOW, DENY, Answer, Approval, Choice, Option, Question
from roost.providers.claude import tools
from roost.providers.fields import objects_in, pretty, text_in

ROW = "row-"
"""Begins the id of a choice that is made by key, and ends with the number of its row."""

_SKIP = Choice("deny", "Skip", "deny")
_PLAN_CHOICES = [
    Choice("allow", "Approve, ask before edits", "allow"),
    Choice("accept_edits", "Approve, accept edits", "allow_always"),
    Choice("deny", "Keep planning", "deny"),
]
# The rows of Claude's dialogs for which a card has a choice anyway, without and with a grant.
_PLAIN_ROWS = re.compile(r"Yes$|No\b|Tell Claude|Yes, manually approve edits|Yes, auto-accept edits")
_GRANTING_ROWS = re.compile(r"don.t ask again|always allow|switch to accept edits|allow (all edits|reading)")


def row_label(row: str) -> str:
    return row.removesuffix(" · auto mode handles these prompts for you")


def further_choices(event: dict[str, Any], labels: list[str], has_hook: bool) -> list[Choice]:
    """The rows of the terminal's dialog that no reply to a hook can choose, such as to clear the context."""
    if event["tool_name"] == "AskUserQuestion":
        return []
    return [
        # "Always allow" must never pick a row that grants more, as the one for auto mode does.
        Choice(f"{ROW}{number}", label, "allow_always" if _GRANTING_ROWS.search(label) else "allow")
        for number, label in enumerate(map(row_label, labels), 1)
        if label.startswith("Yes")
        and not (_PLAIN_ROWS.match(label) or (has_hook and _grants(event) and _GRANTING_ROWS.search(label)))
    ]


def approval_for(approval_id: str, event: dict[str, Any], call: str | None) -> Approval:
    name, arguments = event["tool_name"], event["tool_input"]
    approval = Approval(approval_id, "tool", name, [ALLOW, DENY], call=call, takes_reason=True)
    if name == "AskUserQuestion":
        approval.kind, approval.title, approval.choices = "question", "Question", [_SKIP]
        approval.questions = [_question(asked) for asked in arguments["questions"]]
    elif name == "ExitPlanMode":
        approval.kind, approval.title, approval.choices = "plan", "Plan", _PLAN_CHOICES
        approval.text = text_in(arguments.get("plan"))
    else:
        approval.diff = tools.describe(name, arguments).diff
        if name in tools.SHELL_TOOLS:
            approval.text = str(arguments["command"])
            approval.description = text_in(arguments.get("description"))
        else:
            approval.text = text_in(approval.diff and arguments.get("file_path")) or pretty(arguments)
        if grants := _grants(event):
            always = Choice("always", ", ".join(map(_grant_label, grants)), "allow_always")
            approval.choices = [ALLOW, always, DENY]
    return approval


def reply(event: dict[str, Any], approval: Approval, choice: Choice | None, answer: Answer) -> bytes:
    decision: dict[str, Any] = {"behavior": "allow"}
    if choice is None:
        given = zip(approval.questions, answer.answers or (), strict=True)
        decision["updatedInput"] = event["tool_input"] | {"answers": {q.text: ", ".join(a) for q, a in given}}
    elif choice.effect == "deny":
        decision = {"behavior": "deny", "message": answer.reason or "The user denied this."}
    elif approval.kind == "plan":  # a bare allow is ignored
        mode = "acceptEdits" if choice.effect == "allow_always" else "default"
        decision["updatedInput"] = event["tool_input"]
        decision["updatedPermissions"] = [{"type": "setMode", "mode": mode, "destination": "session"}]
    elif choice.effect == "allow_always":
        decision["updatedPermissions"] = _grants(event)
    output = {"hookEventName": "PermissionRequest", "decision": decision}
    return json.dumps({"hookSpecificOutput": output}).encode()


def _question(asked: dict[str, Any]) -> Question:
    options = [Option(str(it["label"]), text_in(it.get("description"))) for it in asked["options"]]
    header, multiple = text_in(asked.get("header")), bool(asked.get("multiSelect"))
    return Question(str(asked["question"]), options, header, multiple)


def _grants(event: dict[str, Any]) -> list[dict[str, Any]]:
    """What Claude suggests to allow from now on. Only kinds that the label can spell out are passed on."""
    return [grant for grant in objects_in(event.get("permission_suggestions")) if _grant_label(grant)]


def _grant_label(grant: dict[str, Any]) -> str:
    match grant:
        case {"type": "addRules", "behavior": "allow", "rules": list(rules)}:
            named = [text_in(rule.get("ruleContent") or rule.get("toolName")) for rule in objects_in(rules)]
            return "Always allow " + ", ".join(named) if rules and all(named) else ""
        case {"type": "addDirectories", "directories": list(folders)}:
            names = (text_in(folder).rstrip("/").rpartition("/")[2] for folder in folders)
            return "Always allow " + ", ".join(f"{name}/" for name in names)
        case {"type": "setMode", "mode": "acceptEdits"}:
            return "Accept all edits"
    return ""

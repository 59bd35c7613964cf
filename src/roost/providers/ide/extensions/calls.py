"""A task's tool calls, and what it asks of the user."""

import re
from dataclasses import replace

from roost.model.approval import ALLOW, DENY, Approval, Choice, Option, Question
from roost.model.item import Tool, one_line
from roost.providers.fields import pretty, text_in
from roost.providers.ide.extensions.task import CALLS, Said

RETRY = Choice("retry", "Retry", "allow")
GIVE_UP = Choice("stop", "Stop", "deny")
_OUTPUT = re.compile(r"\nOutput:(?:\n|$)")
_ABOUT = ("regex", "query", "path", "serverName", "text")
_HUNK = re.compile(r"^@@ -\d", re.MULTILINE)


def command_and_output(said: Said) -> tuple[str, str]:
    """Cline writes the output into the command's message. What is still to be approved is never cut."""
    command, *output = [said.text] if said.asks else _OUTPUT.split(said.text, maxsplit=1)
    return command.removesuffix("REQ_APP"), "".join(output)


def tool_of(said: Said) -> Tool:
    if said.kind == "command":
        command = command_and_output(said)[0]
        return Tool("command", {"command": command}, summary=one_line(command))
    given = said.fields or {"text": said.text}
    name = text_in(given.pop("tool", None)) or text_in(given.get("toolName")) or said.kind
    about = next(filter(None, (text_in(given.get(key)) for key in _ABOUT)), "")
    diff = next((text for key in ("content", "diff") if _HUNK.search(text := text_in(given.get(key)))), None)
    return Tool(name, given, summary=one_line(about), diff=diff)


def approval_of(said: Said, approval_id: str, call: str | None) -> Approval:
    if said.kind in CALLS:
        tool = tool_of(said)
        text = tool.summary if tool.diff else pretty(tool.input)
        text = tool.input["command"] if said.kind == "command" else text
        approval = Approval(approval_id, "tool", tool.name, [ALLOW, DENY], text, diff=tool.diff)
        return replace(approval, call=call, takes_reason=True)
    if said.kind == "followup":
        return Approval(approval_id, "question", "Question", [], questions=[question_of(said)])
    if said.kind == "api_req_failed":
        return Approval(approval_id, "tool", "The request failed", [RETRY, GIVE_UP], error_of(said))
    return Approval(approval_id, "tool", said.kind, [ALLOW, DENY], said.text)


def question_of(said: Said) -> Question:
    fields = said.fields
    offered = fields.get("suggest") or fields.get("options")
    offered = offered if isinstance(offered, list) else []
    labels = (text_in(each.get("answer") if isinstance(each, dict) else each) for each in offered)
    return Question(text_in(fields.get("question")) or said.text, list(map(Option, filter(None, labels))))


def error_of(said: Said) -> str:
    return text_in(said.fields.get("message")) or said.text

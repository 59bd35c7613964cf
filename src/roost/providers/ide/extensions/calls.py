"""A task's tool calls, and what it asks of the user."""

import re
from dataclasses import replace
from typing import Any

from roost.model import diffs
from roost.model.approval import ALLOW, DENY, Approval, Choice, Option, Question
from roost.model.item import Tool, ToolStatus, one_line
from roost.providers.fields import pretty, text_in
from roost.providers.ide.extensions.task import CALLS, Said

RETRY = Choice("retry", "Retry", "allow")
GIVE_UP = Choice("stop", "Stop", "deny")
_OUTPUT = re.compile(r"\nOutput:(?:\n|$)")
_ABOUT = ("regex", "query", "path", "serverName", "text")
_HUNK = re.compile(r"^@@ -\d", re.MULTILINE)
_REPLACEMENT = re.compile(r"------- SEARCH\n(.*?)\n=======\n(.*)\n\+{7} REPLACE", re.DOTALL)
_STOPPED = re.compile(r"^Command failed: Command (execution|was) aborted\Z", re.MULTILINE)
_FAILED = re.compile(r"^(\[Command exited with code -?\d+\]$|Command failed: )", re.MULTILINE)
_NAMES = {
    "roo": {
        **dict.fromkeys(("newFileCreated", "editedExistingFile"), "write_to_file"),
        **dict.fromkeys(("listFilesTopLevel", "listFilesRecursive"), "list_files"),
        "command": "execute_command",
        "appliedDiff": "apply_diff",
    },
    "cline": {
        **dict.fromkeys(("newFileCreated", "editedExistingFile"), "editor"),
        "command": "run_commands",
        "fileDeleted": "apply_patch",
        "readFile": "read_files",
        "searchFiles": "search_codebase",
        "webFetch": "fetch_web_content",
        "useSkill": "skills",
        "use_subagents": "spawn_agent",
    },
}
"""What the model calls a tool, by what the panel does, where that is not the same words in snake case."""
_MCP_NAMES = {"roo": "mcp--{}--{}", "cline": "{}__{}"}


def command_and_output(said: Said) -> tuple[str, str]:
    """The command in a message, and the output that Cline adds to it. What awaits approval is never cut."""
    command, *output = [said.text] if said.asks else _OUTPUT.split(said.text, maxsplit=1)
    return command.removesuffix("REQ_APP"), "".join(output)


def mishap_of(said: Said) -> ToolStatus | None:
    """How a command of Cline's has ended, if not well. Only the words in its output tell."""
    output = command_and_output(said)[1] if said.kind == "command" else ""
    return "interrupted" if _STOPPED.search(output) else "failed" if _FAILED.search(output) else None


def tool_of(provider: str, said: Said) -> Tool:
    if said.kind == "command":
        command = command_and_output(said)[0]
        return Tool(_NAMES[provider]["command"], {"command": command}, summary=one_line(command))
    given = said.fields or {"text": said.text}
    label = text_in(given.pop("tool", None)) or text_in(given.get("type")) or said.kind
    about = next(filter(None, (text_in(given.get(key)) for key in _ABOUT)), "")
    return Tool(_name_of(provider, label, given), given, summary=one_line(about), diff=_diff_of(label, given))


def _name_of(provider: str, label: str, given: dict[str, Any]) -> str:
    if tool := text_in(given.get("toolName")):
        return _MCP_NAMES[provider].format(text_in(given.get("serverName")), tool)
    if text_in(given.get("diff")).startswith("*** Begin Patch"):
        return "apply_patch"
    return _NAMES[provider].get(label) or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", label).lower()


def _diff_of(label: str, given: dict[str, Any]) -> str | None:
    """The diff of an edit.

    Roo Code gives a unified diff. Cline gives the old and the new text, or a new file's.
    """
    path, content, diff = (text_in(given.get(key)) for key in ("path", "content", "diff"))
    if unified := next(filter(_HUNK.search, (content, diff)), None):
        return unified
    if label == "editedExistingFile" and (texts := _REPLACEMENT.fullmatch(content)):
        return diffs.excerpt(path, *texts.groups()) or None
    return (label == "newFileCreated" and not diff and diffs.excerpt(path, "", content)) or None


def approval_of(provider: str, said: Said, approval_id: str, call: str | None) -> Approval:
    if said.kind in CALLS:
        tool = tool_of(provider, said)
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

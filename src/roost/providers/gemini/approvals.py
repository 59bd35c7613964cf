"""A dialog on Gemini CLI's screen, as an approval.

The screen says that there is one and what its choices are. The transcript has the whole call, which a
dialog cuts short. Where the two cannot be matched beyond doubt, the approval shows only what the screen does.
"""

from contextlib import suppress
from pathlib import Path, PurePath
from typing import Literal

from roost.model.approval import DENY, Approval, Choice
from roost.model.item import Item, Tool
from roost.model.outbox import normalised
from roost.providers.fields import pretty, text_in
from roost.providers.gemini import questions, tools
from roost.providers.gemini.screen import Dialog

_ASK, _PLAN = "ask_user", "exit_plan_mode"
_HEADINGS = {"Answer Questions": _ASK, "Ready to start implementation?": _PLAN}
_TRUST: dict[str, Literal["allow", "allow_always"]] = {
    "Trust folder": "allow",
    "Trust parent": "allow_always",
}
_SUBAGENT = "invoke_agent"
_MATCHED_CHARS = 16


def describe(dialog: Dialog, calls: list[Item], plans: Path | None) -> Approval | None:
    """The approval for a dialog, without its id. None for one that only the terminal can answer."""
    if is_for_trust(dialog):
        offered = dialog.choices.items()
        choices = [Choice(key, label, _TRUST.get(label[:12], "deny")) for key, label in offered]
        return Approval("", "dialog", dialog.heading, choices, "\n".join(dialog.body).strip("\n"))
    call = _asking(dialog, calls)
    tool, shown = call.tool if call else None, "\n".join(dialog.body).strip("\n")
    call_id = call.id if call else None
    if _HEADINGS.get(dialog.heading) == _ASK:
        asked = questions.of(tool) if tool else []
        return Approval("", "question", _ASK, [DENY], questions=asked, call=call_id) if asked else None
    choices = [choice for digit, label in dialog.choices.items() if (choice := _choice(digit, label))]
    if _HEADINGS.get(dialog.heading) == _PLAN:
        text = _plan(tool, plans) or shown
        return Approval("", "plan", _PLAN, [*choices, DENY], text, call=call_id) if choices else None
    if not {"allow", "deny"} <= {choice.effect for choice in choices}:
        return None
    if tool is None:
        return Approval("", "tool", dialog.heading.partition("  ")[0] or "Tool", choices, shown)
    command = tool.name == tools.SHELL and text_in(tool.input.get("command"))
    text = tool.summary if tool.diff else command or pretty(tool.input)
    reason = text_in(tool.input.get("description"))
    return Approval("", "tool", tool.name, choices, text, reason, tool.diff, call=call_id)


def is_for_trust(dialog: Dialog | None) -> bool:
    return bool(dialog and dialog.choices and dialog.heading == "Do you trust the files in this folder?")


def _choice(digit: str, label: str) -> Choice | None:
    if label.startswith(("Allow once", "Yes, manually")):
        return Choice(digit, label, "allow")
    if label.startswith(("Allow ", "Yes, automatically")):
        return Choice(digit, label, "allow_always")
    return Choice(digit, "Deny", "deny") if label.startswith("No, ") else None


def _asking(dialog: Dialog, calls: list[Item]) -> Item | None:
    if any(call.tool and call.tool.name == _SUBAGENT for call in calls) and dialog.heading not in _HEADINGS:
        return None  # a subagent's calls are in another file
    fitting = [call for call in calls if call.tool and _fits(dialog, call.tool)]
    if dialog.place and dialog.place[1] == len(calls):
        return next((call for call in fitting if call is calls[dialog.place[0] - 1]), None)
    return fitting[0] if len(fitting) == 1 else None


def _fits(dialog: Dialog, tool: Tool) -> bool:
    if dialog.heading in _HEADINGS or tool.name in _HEADINGS.values():
        return _HEADINGS.get(dialog.heading) == tool.name
    shown = normalised("".join([dialog.heading, *dialog.body]))
    if tool.name == tools.SHELL:
        command = normalised(str(tool.input.get("command")))
        ends = command[:_MATCHED_CHARS], command[-_MATCHED_CHARS:]  # a long one loses its first lines
        return dialog.heading.startswith("Shell") and any(end in shown for end in ends)
    if tool.diff:
        return not dialog.heading.startswith("Shell") and normalised(PurePath(tool.summary).name) in shown
    return dialog.heading == "Action Required"


def _plan(tool: Tool | None, plans: Path | None) -> str | None:
    if tool and plans:
        with suppress(OSError, ValueError):
            name = PurePath(str(tool.input.get("plan_filename"))).name
            return (plans / name).read_text(encoding="utf-8-sig", errors="replace")
    return None

"""A call that waits for approval as a card, and the keys for the answers that the input file cannot give."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from roost.model.approval import ALLOW, DENY, Approval, Choice, Option, Question
from roost.model.errors import Conflict
from roost.providers.driving import menus
from roost.providers.driving.controls import KEY_SECONDS
from roost.providers.driving.terminal import Terminal
from roost.providers.fields import objects_in, pretty, text_in, tool_call
from roost.providers.qwen.records import SHELL
from roost.providers.qwen.screen import View

_MOUNT_SECONDS = 0.25  # a view is drawn a moment before it takes keys
_LASTING = re.compile(r"always|auto-accept", re.I)


def card(request_id: str, request: dict[str, Any], menu: menus.Menu | None, call: str | None) -> Approval:
    """The approval for a request. A lasting choice is a row of the dialog, and has its number."""
    tool = tool_call(request.get("tool_name"), request.get("input"))
    rows = enumerate(menu.labels if menu else [], 1)
    choices = [ALLOW, *(Choice(str(n), row, "allow_always") for n, row in rows if _LASTING.search(row)), DENY]
    if tool.name == "ask_user_question":
        asked = [_question(each) for each in objects_in(tool.input.get("questions"))]
        return Approval(request_id, "question", tool.name, [DENY], questions=asked, call=call)
    if tool.name == "exit_plan_mode":
        return Approval(request_id, "plan", tool.name, choices, text_in(tool.input.get("plan")), call=call)
    command = tool.name == SHELL and text_in(tool.input.get("command"))
    text, reason = tool.summary if tool.diff else command or pretty(tool.input), tool.input.get("description")
    return Approval(request_id, "tool", tool.name, choices, text, text_in(reason), tool.diff, call=call)


def _question(given: dict[str, Any]) -> Question:
    options = [
        Option(text_in(o.get("label")), text_in(o.get("description")))
        for o in objects_in(given.get("options"))
    ]
    many = given.get("multiSelect") is True
    return Question(text_in(given.get("question")), options, text_in(given.get("header")), many, not many)


async def answer_questions(
    terminal: Terminal, dialog: Callable[[], View | None], questions: list[Question], answers: list[list[str]]
) -> None:
    """Type the answers to the open questions.

    `dialog` gives the screen for as long as these questions are open. Each key is seen to take effect.
    """

    def shows(sign: str) -> bool:
        return (view := dialog()) is None or bool(re.search(sign, "\n".join(view.dialog)))

    await terminal.ready()
    rows = "\n".join(view.dialog) if (view := dialog()) else ""
    if not re.search(r"❯ (\[ \] )?1\. ", rows) or re.search(r"✓|\S +▸", rows):
        raise Conflict("Someone has begun to answer in the terminal. Finish there.")
    for key, text, sign in _steps(questions, answers):
        if await terminal.shows(lambda: dialog() is None, _MOUNT_SECONDS):
            return
        await (terminal.press(key) if key else terminal.paste([text]))
        if not await terminal.shows(partial(shows, sign), KEY_SECONDS):
            raise Conflict("The agent did not take the answer. Answer it in the terminal.")


def _steps(questions: list[Question], answers: list[list[str]]) -> Iterator[tuple[str, str, str]]:
    """Each key, or else text to paste, with a pattern of what the dialog shows after it."""
    for done, (question, given) in enumerate(zip(questions, answers, strict=True), 1):
        labels, moved_on = [option.label for option in question.options], rf"(✓.*){{{done}}}▸"
        if question.multiple:
            for number in sorted(labels.index(label) + 1 for label in set(given)):
                yield str(number), "", rf"❯ \[ \] {number}\. "
                yield "space", "", rf"❯ \[\S\] {number}\. "
            yield "enter", "", moved_on
        elif given[0] in labels:
            yield str(labels.index(given[0]) + 1), "", moved_on
        else:
            yield str(len(labels) + 1), "", rf"❯ {len(labels) + 1}\."
            yield (
                "",
                (text := " ".join(given[0].split())),
                r"\s*".join(map(re.escape, text[-8:].replace(" ", ""))),
            )
            yield "enter", "", moved_on
    if len(questions) > 1:
        yield "enter", "", "(?!)"  # the review, which only closes

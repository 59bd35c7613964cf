"""The questions of Gemini CLI's `ask_user` tool, and the keys that answer them."""

from collections.abc import Iterator
from typing import Any

from roost.model.approval import Option, Question
from roost.model.item import Tool
from roost.model.outbox import normalised
from roost.providers.driving import keyboard
from roost.providers.fields import text_in
from roost.providers.gemini.box import GeminiBox, typable
from roost.providers.gemini.screen import Dialog

_MOST_OPTIONS = 6  # with the rows that Gemini adds, each still has a digit


def of(tool: Tool) -> list[Question]:
    """The questions of a call; none at all if one of them cannot be answered from here."""
    try:
        asked = [_question(each) for each in tool.input["questions"]]
    except (LookupError, TypeError, AttributeError):
        return []
    return asked if all(len(question.options) <= _MOST_OPTIONS for question in asked) else []


def _question(given: dict[str, Any]) -> Question:
    question = Question(str(given["question"]), header=text_in(given.get("header")))
    if given.get("type") == "yesno":
        question.options = [Option("Yes"), Option("No")]
    elif given.get("type") != "text":
        question.options = [Option(str(o["label"]), text_in(o.get("description"))) for o in given["options"]]
        question.multiple = bool(given.get("multiSelect"))
        question.free_text = not question.multiple
    return question


def is_untouched(dialog: Dialog, first: Question) -> bool:
    """Whether nobody has begun to answer in the terminal, as `keys` assumes."""
    rows = "\n".join(dialog.rows)
    tabs = next((row for row in dialog.rows if row.startswith("←")), "")
    at_first = not tabs or normalised(first.text)[:12].strip("*`#") in normalised(rows)
    return at_first and "✓" not in tabs and "[x]" not in rows and ("● 1." in rows or not first.options)


def keys(questions: list[Question], answers: list[list[str]], box: GeminiBox) -> Iterator[bytes]:
    """The keys that give these answers. Each must be seen to change the dialog before the next is typed."""
    for question, given in zip(questions, answers, strict=True):
        labels = [option.label for option in question.options]
        if question.multiple:
            yield from (b"%d" % number for number, label in enumerate(labels, 1) if label in given)
            yield b"%d" % (len(labels) + (len(labels) > 1) + 2)  # past "All of the above" and a custom value
        elif given[0] in labels:
            yield b"%d" % (labels.index(given[0]) + 1)
        else:
            yield from [b"%d" % (len(labels) + 1)] if labels else []
            yield keyboard.paste(typable(given[0]))
            yield keyboard.encode(box.submit)
    if len(questions) > 1:
        yield keyboard.encode(box.key("basic.confirm"))  # the review

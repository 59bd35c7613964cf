"""A decision that an agent waits for, and the rule for what answers it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from roost.model.errors import Invalid
from roost.model.wire import Data


@dataclass
class Choice(Data):
    id: str
    label: str
    effect: Literal["allow", "allow_always", "deny"]


@dataclass
class Option(Data):
    label: str
    description: str = ""


@dataclass
class Question(Data):
    """One question of an approval, or one field of a form."""

    text: str
    options: list[Option] = field(default_factory=list)
    header: str = ""
    multiple: bool = False
    free_text: bool = True
    """Whether an answer may be something other than an option."""
    optional: bool = False
    """It may be left empty, as a field of a form may."""
    takes: Literal["text", "integer", "number"] = "text"
    default: list[str] = field(default_factory=list)


@dataclass
class Approval(Data):
    """A decision that an agent waits for: on a tool, a question, a plan, a dialog or a form."""

    id: str
    kind: Literal["tool", "question", "plan", "dialog", "form"]
    """`dialog`: the agent's own, such as whether to trust a folder. `form`: an MCP server's."""
    title: str
    """The tool's real name, or the agent's own heading."""
    choices: list[Choice]
    text: str = ""
    """The whole command or input of a tool; the Markdown of a plan; what a dialog or a form says."""
    description: str = ""
    diff: str | None = None
    questions: list[Question] = field(default_factory=list)
    call: str | None = None
    """The tool item that asks."""
    takes_reason: bool = False
    """Whether the agent can be told why it was denied."""
    at: float = 0.0


@dataclass
class Answer(Data):
    """The answer to an approval: a choice's id, or one list of answers for each question."""

    choice: str | None = None
    answers: list[list[str]] | None = None
    reason: str = ""


_NUMBERS = {"integer": r"[+-]?[0-9]{1,100}", "number": r"[+-]?([0-9]{1,100}(\.[0-9]*)?|\.[0-9]+)"}

ALLOW = Choice("allow", "Allow", "allow")
DENY = Choice("deny", "Deny", "deny")


def chosen(approval: Approval, answer: Answer) -> Choice | None:
    """The choice that an answer makes, or None where it answers the questions. Refuses any other."""
    if answer.answers is not None:
        if answer.choice is not None:
            raise Invalid("Give either a choice or answers, not both.")
        _check_answers(approval.questions, answer.answers)
        return None
    for choice in approval.choices:
        if choice.id == answer.choice:
            return choice
    offered = ", ".join(choice.id for choice in approval.choices)
    raise Invalid(f"{answer.choice!r} is not a choice here. Use one of: {offered}.")


def _check_answers(questions: list[Question], answers: list[list[str]]) -> None:
    if not questions or len(answers) != len(questions):
        raise Invalid(f"This approval has {len(questions)} question(s). Give one answer for each.")
    for question, given in zip(questions, answers, strict=True):
        labels = [option.label for option in question.options]
        if question.optional and not given:
            continue
        if not given or not all(text.strip() for text in given):
            raise Invalid(f"The answer to {question.text!r} is empty. Pick an option or write one.")
        if len(given) > 1 and not question.multiple:
            raise Invalid(f"{question.text!r} takes one answer. Pick only one.")
        if question.takes != "text" and not re.fullmatch(_NUMBERS[question.takes], given[0].strip()):
            if question.takes == "integer":
                raise Invalid(f"{question.text!r} takes a whole number, such as 3.")
            raise Invalid(f"{question.text!r} takes a number, such as 2.5.")
        if not question.free_text and not set(given) <= set(labels):
            raise Invalid(f"{question.text!r} takes only its own options. Use one of: {', '.join(labels)}.")

"""Commands that answer approvals."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from roost.cli import inside
from roost.cli.commands import Run, add_session
from roost.client import Client
from roost.model.approval import Answer, Approval, Question
from roost.model.errors import Conflict, Invalid
from roost.model.session import Session


def approve_command(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--always", action="store_true", help="and do not ask again, where the agent offers that"
    )
    return _answering(
        parser, lambda approval, a: Answer(_choice(approval, "allow_always" if a.always else "allow"))
    )


def deny_command(parser: ArgumentParser) -> Run:
    parser.add_argument("--reason", default="", help="tell the agent why")
    return _answering(parser, lambda approval, a: Answer(_choice(approval, "deny"), reason=a.reason))


def answer_command(parser: ArgumentParser) -> Run:
    run = _answering(parser, lambda approval, a: _answer(approval, a.choices))
    parser.add_argument(
        "choices", metavar="CHOICE", nargs="+", help="a choice, or one answer for each question"
    )
    return run


def _answering(parser: ArgumentParser, decide: Callable[[Approval, Namespace], Answer]) -> Run:
    add_session(parser)
    parser.add_argument("--approval", help="its id; needed when several are open")
    inside.add_override(parser)

    def run(arguments: Namespace) -> None:
        inside.refuse_inside(arguments, "answer approvals")
        client = Client.local()
        session = client.session(arguments.session)
        approval = _open_approval(session, arguments.approval)
        client.answer(session.id, approval.id, decide(approval, arguments))

    return run


def _open_approval(session: Session, wanted: str | None) -> Approval:
    match [approval for approval in session.approvals if wanted in (None, approval.id)]:
        case [approval]:
            return approval
        case [_, *_] as several:
            ids = ", ".join(approval.id for approval in several)
            raise Invalid(f"Several approvals are open ({ids}). Name one with --approval.")
    if wanted:
        raise Conflict(f"The approval {wanted} is not open: it was answered, or the agent moved on.")
    has_dialog = session.state == "blocked" and "terminal" in session.capabilities
    cure = "Answer its dialog with `roost attach`" if has_dialog else "See `roost show`"
    raise Conflict(f"No approval is open; the session is {session.state}. {cure}.")


def _choice(approval: Approval, effect: str) -> str:
    for choice in approval.choices:
        if choice.effect == effect:
            return choice.id
    raise Invalid(f"This {approval.kind} offers no such choice. See `roost show`, then use `roost answer`.")


def _answer(approval: Approval, given: list[str]) -> Answer:
    if approval.questions:
        if len(given) != len(approval.questions):
            raise Invalid(f"There are {len(approval.questions)} question(s). Give one answer for each.")
        return Answer(answers=[_picked(*pair) for pair in zip(approval.questions, given, strict=True)])
    labelled = {choice.label.casefold(): choice.id for choice in approval.choices}
    return Answer(labelled.get(" ".join(given).casefold(), given[0]))


def _picked(question: Question, text: str) -> list[str]:
    """The answers that a text gives. It names options by label, in any case, with commas between."""
    if question.optional and not text:
        return []
    labels = {option.label.casefold(): option.label for option in question.options}
    parts = [part.strip().casefold() for part in text.split(",")]
    if question.multiple and all(part in labels for part in parts):
        return [labels[part] for part in parts]
    return [labels.get(text.casefold(), text)]

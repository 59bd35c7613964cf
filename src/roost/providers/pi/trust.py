"""Pi's question whether to trust a project. No extension is told of it, so it is read on the screen."""

import re

from roost.model.approval import Approval, Choice
from roost.model.errors import Conflict
from roost.providers.driving.terminal import HostedTerminal

TITLE = "Trust project folder?"
_CHOICES = [
    Choice("trust", "Trust", "allow"),
    Choice("parent", "Trust parent folder", "allow_always"),
    Choice("trust-once", "Trust (this session only)", "allow"),
    Choice("distrust", "Do not trust", "deny"),
    Choice("distrust-once", "Do not trust (this session only)", "deny"),
]
_BY_LABEL = {choice.label: choice for choice in _CHOICES}
_OPTION = re.compile(rf"^ ?(→| ) ({'|'.join(map(re.escape, _BY_LABEL))})(?: \(/.*)? *$", re.M)
_MOVE_SECONDS = 5.0


def card(approval_id: str, screen: str) -> Approval | None:
    """The approval for the question; None unless the whole dialog is drawn."""
    dialog = screen.partition(TITLE)[2]
    if "↑↓ navigate" not in dialog or not (first := _OPTION.search(dialog)):
        return None
    text = "\n".join(line.strip() for line in dialog[: first.start()].strip().split("\n"))
    choices = [_BY_LABEL[label] for _, label in _OPTION.findall(dialog)]
    return Approval(approval_id, "dialog", TITLE, choices, text=text)


async def pick(terminal: HostedTerminal, choice: Choice) -> None:
    """Choose an answer in the dialog, by `j`, `k` and a line feed, which work whatever the user has bound."""

    def distance() -> int | None:
        options = _OPTION.findall(terminal.screen.text().partition(TITLE)[2])
        marks, labels = [mark for mark, _ in options], [label for _, label in options]
        return (
            labels.index(choice.label) - marks.index("→") if "→" in marks and choice.label in labels else None
        )

    async with terminal.exclusive():
        if steps := distance():
            terminal.runtime.write(b"j" * steps or b"k" * -steps)
        if steps is None or not await terminal.shows(lambda: distance() == 0, _MOVE_SECONDS):
            raise Conflict("The dialog has changed. Look in the agent's terminal.")
        terminal.runtime.write(b"\n")
        await terminal.shows(lambda: TITLE not in terminal.screen.text(), _MOVE_SECONDS)

"""Allow and Deny on a notification: which approvals get them, and what a tap on one answers.

A tap is given at a glance, so the notification must show all that it allows.
"""

import hashlib
import unicodedata
from dataclasses import dataclass
from typing import Literal

from roost.model.approval import ALLOW, DENY, Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.wire import Data

_COLUMNS = 60  # with its buttons showing, a narrow phone has room for two lines of about 35
_SHELLS = ("bash", "powershell", "shell", "command", "exec_command", "shell_command", "run_shell_command")


@dataclass
class Buttons(Data):
    """The Allow and Deny buttons of a notification."""

    seal: str
    """Stands for one approval as it was shown. It is no credential: a tap needs the device's own."""
    choices: list[Choice]
    signed_out: str
    """What to show if the device turns out to be revoked."""
    unconfirmed: str
    """What to show if the daemon does not answer."""


@dataclass
class Tap(Data):
    """A press of a notification's button."""

    seal: str
    effect: Literal["allow", "deny"]


def buttons(approval: Approval) -> Buttons | None:
    if not _is_only_a_command(approval) or not _reads_as_it_is(f"{approval.title}: {approval.text}"):
        return None
    return Buttons(
        _seal(approval),
        [ALLOW, DENY],
        signed_out="Nothing was answered: this device is signed out.",
        unconfirmed="Roost did not confirm your answer. Open the session to check.",
    )


def tapped(approvals: list[Approval], tap: Tap) -> tuple[str, Answer]:
    """The id of the open approval that a tap means, and its answer."""
    for approval in approvals:
        if (offered := buttons(approval)) and offered.seal == tap.seal:
            return approval.id, Answer(
                next(each.id for each in approval.choices if each.effect == tap.effect)
            )
    raise Conflict("Too late: that approval is no longer open, so your tap answered nothing.")


def _seal(approval: Approval) -> str:
    """A hash of the approval as shown. Its id would not do: an agent that starts again may reuse it."""
    shown = (approval.id, approval.at, approval.title, approval.text)
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:24]


def _is_only_a_command(approval: Approval) -> bool:
    return (
        approval.kind == "tool"
        and approval.title.lower() in _SHELLS
        and bool(approval.text)
        and approval.call is not None  # else the text was read off a screen, which may have cut it
        and not (approval.diff or approval.questions)
        and "\n" not in approval.description  # its further lines name what else is asked for
        and {"allow", "deny"} <= {choice.effect for choice in approval.choices}
    )


def _reads_as_it_is(line: str) -> bool:
    """Whether a phone shows all of it, and nothing in it is hidden, reordered or a look-alike of ASCII."""
    if len(line) > _COLUMNS or line != " ".join(line.split()):
        return False
    wide = [character for character in line if not " " <= character <= "~"]
    return len(line) + len(wide) <= _COLUMNS and all(map(_is_east_asian_letter, wide))


def _is_east_asian_letter(character: str) -> bool:
    return unicodedata.name(character, "").startswith(
        ("HANGUL SYLLABLE", "CJK UNIFIED IDEOGRAPH", "HIRAGANA LETTER", "KATAKANA LETTER")
    )

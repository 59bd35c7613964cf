"""Keeps one agent's message to another to plain words: for the model to read, not the program to obey."""

import os
import re
from itertools import islice

from roost.model import limits, outbox
from roost.model.errors import Forbidden, TooMany
from roost.providers.driving import keyboard
from roost.sessions.directing.permissions import is_within

_MOST_MENTIONS = 2000
_KEYS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_MENTION = re.compile(r'(?<![A-Za-z0-9])@(?="([^"]{1,4096})"|(\S{1,4096}))')
_BEFORE_PUNCTUATION = re.compile(r".*[A-Za-z0-9_]", re.S)


def check(text: str, folder: str) -> None:
    """Refuses keys, commands, and a mention of a file outside the receiver's folder. It blocks."""
    if _KEYS.search(text[: limits.MESSAGE_BYTES]):
        raise Forbidden("An agent's message may not hold control characters. Send plain text.")
    if outbox.normalised(outbox.checked_text(text)).startswith(("/", "!")):
        raise command_refused()
    mentions = list(islice(_MENTION.finditer(keyboard.as_visible_text(text)), _MOST_MENTIONS + 1))
    if len(mentions) > _MOST_MENTIONS:
        raise TooMany(f"An agent's message may hold {_MOST_MENTIONS} words that begin with @. Use a file.")
    for mention in {found[1] or found[2] for found in mentions}:
        for name in _readings(mention):
            path = os.path.join(folder, os.path.expanduser(name))
            if os.path.exists(os.path.normpath(path)) or os.path.exists(path):
                _refuse_outside(mention, path, folder)


def command_refused() -> Forbidden:
    return Forbidden("An agent may not run another agent's commands. Begin the message with a sentence.")


def _readings(mention: str) -> set[str]:
    """The paths that an agent may take it for: it drops closing punctuation, and a range such as `#L10`."""
    trimmed = _BEFORE_PUNCTUATION.match(mention)
    names = {mention, trimmed[0] if trimmed else mention}
    return {part.strip() for name in names for part in (name, name.partition("#")[0])}


def _refuse_outside(mention: str, path: str, folder: str) -> None:
    if not (is_within(path, folder) and is_within(os.path.normpath(path), folder)):
        raise Forbidden(
            f"@{mention[:200]} would attach a file from outside the session's folder. Leave out the @."
        )

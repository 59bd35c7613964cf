"""Recognises a sentence by its template.

In a template `{name}` stands for any text, and `{+name}` for text that may itself be a sentence of Roost's.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from roost.model import wire

ENGLISH = Path(__file__).with_name("english.json")
COMPOSED = "composed_"
"""Begins the code of a template that only joins other sentences. It would fit any text, so is never tried."""

_LONGEST = 4000  # characters; longer text is left in English
_DEPTH = 4  # of sentences within sentences
_JOINS = 3  # full stops at which a text is tried as two sentences
_FEWEST_WORDS = 3  # after a subject; fewer could be anybody's
_SLOT = re.compile(r"\{(\+?[a-z_0-9]+)\}")


@dataclass
class Sentence:
    """What an English sentence says, for a client to say in another language."""

    code: str
    values: dict[str, str]
    sentences: dict[str, "Sentence"] = field(default_factory=dict)
    """Those of the values that are sentences themselves."""


@dataclass(slots=True)
class Template:
    """One of Roost's sentences, with slots for the parts that vary."""

    code: str
    words: list[str]
    """The fixed text before, between and after the slots."""
    slots: list[str]

    @classmethod
    def parse(cls, code: str, text: str) -> "Template":
        parts = _SLOT.split(text)
        return cls(code, parts[::2], parts[1::2])


def fit(words: list[str], text: str) -> list[str] | None:
    """What stands between these fixed pieces in the text, found in one pass; None if it does not fit."""
    if len(words) == 1:
        return [] if text == words[0] else None
    at, end = len(words[0]), len(text) - len(words[-1])
    if at > end or not text.startswith(words[0]) or not text.endswith(words[-1]):
        return None
    values = []
    for piece in words[1:-1]:
        if (found := text.find(piece, at, end)) < 0:
            return None
        values.append(text[at:found])
        at = found + len(piece)
    return [*values, text[at:end]]


def recognise(text: str) -> Sentence | None:
    """The code and values of a text, or None if it is not Roost's own."""
    is_bare_word = text.isalpha() and text.islower()  # such as a status, which is only part of a sentence
    return _remembered(text) if 0 < len(text) <= _LONGEST and not is_bare_word else None


def composed(name: str, values: dict[str, str], **parts: Sentence | None) -> Sentence:
    return Sentence(COMPOSED + name, values, {slot: part for slot, part in parts.items() if part})


@lru_cache(maxsize=256)  # a session's sentences are sent again with each change to it
def _remembered(text: str) -> Sentence | None:
    if sentence := _whole(text, _DEPTH):
        return sentence
    subject, _, rest = text.partition(": ")  # such as a file, and what is wrong with it
    if len(rest.split()) >= _FEWEST_WORDS and (sentence := _whole(rest, _DEPTH)):
        return composed("subject", {"subject": subject, "rest": rest}, rest=sentence)
    return None


def _whole(text: str, depth: int) -> Sentence | None:
    """The text as one sentence, or else as one that is followed by more."""
    if not depth:
        return None
    found = _fitting(text)
    if found and found[0].words[0]:  # one that begins with a slot may have swallowed a sentence before it
        return _filled(*found, depth)
    pieces = text.split(". ", _JOINS)
    for count in range(len(pieces) - 1, 0, -1):
        first, rest = ". ".join(pieces[:count]) + ".", ". ".join(pieces[count:])
        if (start := _fitting(first)) and ((more := _whole(rest, depth - 1)) or not found):
            values = {"first": first, "rest": rest}
            return composed("sentences", values, first=_filled(*start, depth), rest=more)
    return _filled(*found, depth) if found else None


def _fitting(text: str) -> tuple[Template, list[str]] | None:
    """The template that fits a text, with or without its full stop, and the slots' values.

    A sentence that is put inside another gains or loses its full stop.
    """
    variant = text[:-1] if text.endswith(".") else f"{text}."
    for longest_piece, template in _beginning_with(text[:1]):
        if longest_piece in text:
            for tried in (text, variant):
                if (values := fit(template.words, tried)) is not None:
                    return template, values
    return None


def _filled(template: Template, values: list[str], depth: int) -> Sentence:
    sentence = Sentence(template.code, {})
    for slot, value in zip(template.slots, values, strict=True):
        sentence.values[name := slot.removeprefix("+")] = value
        if name != slot and value and (inner := _whole(value, depth - 1)):
            sentence.sentences[name] = inner
    return sentence


@lru_cache(maxsize=64)
def _beginning_with(character: str) -> list[tuple[str, Template]]:
    """The templates that may fit a text with this first character, each after words that it must contain."""
    fitting = (each for each in _templates() if each.words[0][:1] in ("", character))
    return [(max(each.words, key=len).removesuffix("."), each) for each in fitting]


@cache
def _templates() -> list[Template]:
    """The templates, read when first needed. Those with the most fixed text come first."""
    english = wire.decode(ENGLISH.read_bytes(), dict[str, str])
    templates = [
        Template.parse(code, text) for code, text in english.items() if not code.startswith(COMPOSED)
    ]
    return sorted(templates, key=lambda template: -sum(map(len, template.words)))

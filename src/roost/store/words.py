"""What search sees of an item, and the words by which the index knows it.

A word is a run of punctuation, or one of letters, digits, underscores and characters outside ASCII. One of
the commonest marks is no word by itself. The index notes what stands on a word's two sides: `a.b()` has `a`
before a dot, `b` between a dot and a bracket, and `()` after a letter. Where that is a mark, it also notes
four bits of the byte beyond it. So each word of a search term lies inside a word of every text that contains
the term, in the same surroundings. These rules are part of the stored format.
"""

import re
import string
import unicodedata
from collections.abc import Iterator
from itertools import count, cycle
from typing import NamedTuple

import msgspec

from roost.model.item import Item

SPACE, LETTER, MARK = range(3)
COMMON_MARKS = b'.(),:="/'
_OTHER_MARKS = b"-[]{}'*<>;!?#$%&+@\\^`|~"
_LETTERS = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_NUMBERS = dict.fromkeys(_LETTERS, LETTER) | dict(zip(COMMON_MARKS, count(MARK)))
_NUMBERS |= zip(_OTHER_MARKS, cycle(range(MARK + len(COMMON_MARKS), 16)))
SIDES = bytes(_NUMBERS.get(byte, SPACE) for byte in range(256))
"""The number by which each byte is known as a neighbour. The common marks each have their own."""

_WORD = re.compile(b"[%b]+|[%b]+" % (re.escape(_LETTERS), re.escape(COMMON_MARKS + _OTHER_MARKS)))
_SLICE = 30_000
_SAME_LETTERS = {"\u03c2": "\u03c3", "\u017f": "s", "\u00b5": "\u03bc"}  # final sigma, long s, micro


class _Call(msgspec.Struct):
    name: str
    input: object = None
    summary: str = ""
    diff: str | None = None


class Texts(msgspec.Struct):
    """The fields of an item that search looks at. They decode in a third of the time that the item takes."""

    text: str = ""
    tool: _Call | None = None


class Part(NamedTuple):
    """A word of a search term. Where the term ends, the word of a text may go on."""

    text: bytes
    """With a space on each side on which it cannot go on."""
    sides: bytes
    """For each pair of neighbours, as `16 * before + after`, whether it fits."""
    beyond: bytes
    """The same for the low four bits of the bytes beyond them."""


def normal(text: str) -> str:
    """The text composed, since macOS decomposes file names, and without NUL, where SQLite ends a text."""
    return unicodedata.normalize("NFC", text).replace("\0", " ")


def searchable(item: Item | Texts) -> str:
    """The text of an item that search can find."""
    if item.tool:
        given = "\n".join([*_strings(item.tool.input), item.tool.diff or ""]).strip() or item.tool.summary
        return normal(f"{item.tool.name} {given}\n{item.text}")
    return normal(item.text)


def folded(text: str) -> str:
    """The text in lower case, with each character where it was."""
    if text.isascii():
        return text.lower()
    if len(text) > _SLICE:  # one long call would keep other threads waiting
        return "".join(folded(text[start : start + _SLICE]) for start in range(0, len(text), _SLICE))
    text = text.replace("\u0130", "i").lower()  # the one letter whose lower case is two characters
    for variant, letter in _SAME_LETTERS.items():
        text = text.replace(variant, letter)
    return text


def parts(terms: list[str]) -> list[Part]:
    """What the words of a text must contain if it has all these terms, the most telling first."""
    found = set()
    for term in terms:
        data = folded(term).encode()
        for word in _WORD.finditer(data):
            if len(word[0]) == 1 and word[0] in COMMON_MARKS:
                continue
            before, beyond_before = _surroundings(data[: word.start()][::-1])
            after, beyond_after = _surroundings(data[word.end() :])
            text = b" " * (before is not None) + word[0] + b" " * (after is not None)
            found.add(Part(text, _fitting(before, after), _fitting(beyond_before, beyond_after)))
    return sorted(found, key=lambda part: (-len(part.text.strip()), part))


def _surroundings(outward: bytes) -> tuple[int | None, int | None]:
    """A word's neighbour on one side, and what is beyond that. None where that is not known."""
    side = SIDES[outward[0]] if outward else None
    return side, outward[1] % 16 if len(outward) > 1 and SIDES[outward[0]] >= MARK else None


def _fitting(before: int | None, after: int | None) -> bytes:
    return bytes(before in (None, pair // 16) and after in (None, pair % 16) for pair in range(256))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)

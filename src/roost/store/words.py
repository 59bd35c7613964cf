"""What search sees of an item, and the words by which the index knows it.

A word is a run of letters, digits, underscores and characters outside ASCII, with the dot before it if there
is one. The punctuation between two spaces makes one more word, of marks: `a.b()` has the words `a`, `.b` and
`.()`. So each word of a search term lies inside a word of every text that contains the term. These rules are
part of the stored format.
"""

import re
import string
import unicodedata
from collections.abc import Iterator

import msgspec

from roost.model.item import Item

TOKENIZER = "ascii tokenchars '_'"
"""How FTS5 splits what `indexed` gives."""
DOT = b"\xff"
"""Stands for the dot that begins a word. It is a letter to FTS5, and in no UTF-8."""

_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_PUNCTUATION = string.punctuation.replace("_", "").encode()
_MARKS = bytes(byte | 128 if byte in _PUNCTUATION else 32 for byte in range(256))  # letters, to FTS5
_WORD = re.compile(rb"[\w\x80-\xff]+")
_SLICE = 30_000  # FTS5 cuts a word off at 32,768 bytes
_PART_BYTES = 64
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


def indexed(text: str) -> bytes:
    """The text and its marks, for FTS5. Slices overlap, so that each part is whole in one of them."""
    data = (text if text.isascii() else folded(text)).encode()  # FTS5 folds ASCII by itself
    data = b" ".join([_dotted(data), *set(data.translate(_MARKS, _WORD_BYTES).split())])
    if len(data) <= _SLICE:
        return data
    return b" ".join(data[start : start + _SLICE + _PART_BYTES] for start in range(0, len(data), _SLICE))


def parts(terms: list[str]) -> list[bytes]:
    """What the words of a text must contain if it has all these terms, the most telling first.

    A space in a part stands where the word must begin or end.
    """
    found = set()
    for term in terms:
        data = folded(term).encode()
        for are_marks, text in enumerate((_dotted(data), data.translate(_MARKS, _WORD_BYTES))):
            for word in _WORD.finditer(text):
                part = b" " * (word.start() > 0) + word[0] + b" " * (word.end() < len(text))
                found.add((are_marks, part[:_PART_BYTES]))
    return [part for _, part in sorted(found, key=lambda each: (each[0], -len(each[1]), each[1]))]


def _dotted(data: bytes) -> bytes:
    return data.replace(b".", b" " + DOT)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)

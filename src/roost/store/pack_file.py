"""The index of one pack of items: its format, and how it is read. `pack_writer` writes it, once.

The file is `SIGN`, a table of where each page ends, and the pages, each compressed with a checksum:

- The keys of its items, dealt out to some pages in turn. An item's number is its place, modulo `NUMBERS`.
- The vocabulary, all the words with spaces between them, in pieces. A part of a word is looked for there.
- The signatures, which spare reading most pieces. Each short run of bytes has a row by its hash, with a bit
  for each piece that may have it.
- The postings, in the order of their words' hashes. They have four columns: that hash, the word's
  neighbours, what is beyond those, and the number of an item that has it so.

Two words that share a hash only make search read an item too many.
"""

import os
import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.store.rows import decompressed
from roost.store.words import Part

SIGN = b"roost 2\n"
"""It changes with the format. A file with another is written anew."""
NUMBERS = 2**16
KEY_PAGES = 64
PIECES = 64
SIGNATURE_PAGES = 512
POSTING_PAGES = 2048
RUN_WIDTHS = (4, 3, 2, 2, 2)
"""The widths of the runs that have signatures. Two letters have only one run, so it gets three rows."""

_VOCABULARY = KEY_PAGES
_SIGNATURES = _VOCABULARY + PIECES
_POSTINGS = _SIGNATURES + SIGNATURE_PAGES
PAGES = _POSTINGS + POSTING_PAGES

_ODD, _WORD_BITS = 0x9E3779B97F4A7C15, 2**64 - 1
_MOST_RUNS = 12
_MOST_WORDS = 400  # a part of more words than this is so common that reading the items is quicker
_ITEMS_A_WORD = 3  # looking a word up takes as long as reading this many items


def long_word_code(head: Any, tail: Any, length: Any) -> Any:
    """The 64 bits that stand for a word of over 8 bytes, from its first and last 8. A shorter one is its own.

    Like the hashes, it takes numbers or arrays of them.
    """
    return head ^ _mixed(_mixed(tail) ^ length)


def word_hash(code: Any) -> Any:
    return _mixed(code) >> 32


def run_hash(run: Any, place: int) -> Any:
    """32 bits from a run of bytes, and the place of its width in `RUN_WIDTHS`."""
    return word_hash(run + (place << 32))


def keys_with(file: Path, parts: list[Part]) -> list[int] | None:
    """The rising keys of the items that may have all these parts. None if the file rules none out."""
    try:
        with file.open("rb", buffering=0) as opened:
            return _Pages(opened.fileno()).keys_with(parts)
    except OSError:  # not yet written, or removed
        return None
    except (wire.DecodeError, struct.error):
        with suppress(OSError):
            file.unlink()  # it is damaged, and will be written anew
        return None


class _Pages:
    """An open file."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._size = descriptor, os.fstat(descriptor).st_size
        if os.pread(descriptor, len(SIGN), 0) != SIGN:
            raise wire.DecodeError("it has another format")

    def keys_with(self, parts: list[Part]) -> list[int] | None:
        numbers: set[int] | None = None
        for part in parts:
            most = _MOST_WORDS if numbers is None else min(_MOST_WORDS, len(numbers) // _ITEMS_A_WORD)
            if most and len(words := list(islice(self._words_with(part.text), most + 1))) <= most:
                found = set[int]().union(*(self._numbers_with(word, part) for word in words))
                numbers = found if numbers is None else numbers & found
        return None if numbers is None else sorted(self._keys_of(numbers))

    def _keys_of(self, numbers: set[int]) -> Iterator[int]:
        pages = {page: memoryview(self._page(page)).cast("q") for page in {n % KEY_PAGES for n in numbers}}
        for number in numbers:
            yield from pages[number % KEY_PAGES][number // KEY_PAGES :: NUMBERS // KEY_PAGES]

    def _words_with(self, part: bytes) -> Iterator[bytes]:
        if part.startswith(b" ") and part.endswith(b" "):
            yield part.strip()
            return
        pieces = 2**PIECES - 1
        for row, page in _signature_places(part):
            if pieces:
                rows = memoryview(self._page(_SIGNATURES + page)).cast("Q")
                pieces &= rows[row % len(rows)]
        for piece in range(pieces.bit_length()):
            listed, end = self._page(_VOCABULARY + piece) if pieces >> piece & 1 else b"", 0
            while (at := listed.find(part, end)) >= 0:
                start, end = listed.rindex(b" ", 0, at + 1) + 1, listed.index(b" ", at + 1)
                yield listed[start:end]

    def _numbers_with(self, word: bytes, part: Part) -> Iterator[int]:
        head, tail = (int.from_bytes(end, "little") for end in (word[:8], word[-8:]))
        sought = word_hash(long_word_code(head, tail, len(word)) if len(word) > 8 else head)
        page = self._page(_POSTINGS + (sought * POSTING_PAGES >> 32))
        count = len(page) // 8
        hashes = memoryview(page)[: 4 * count].cast("I")
        rows = slice(bisect_left(hashes, sought), bisect_right(hashes, sought))
        sides, beyond = (page[column * count : (column + 1) * count][rows] for column in (4, 5))
        fitting = int.from_bytes(sides.translate(part.sides)) & int.from_bytes(beyond.translate(part.beyond))
        numbers, runs = memoryview(page)[6 * count :].cast("H")[rows], fitting.to_bytes(len(sides))
        return chain.from_iterable(numbers[slice(*run.span())] for run in re.finditer(b"\1\1*", runs))

    def _page(self, number: int) -> bytes:
        start, end = struct.unpack("<QQ", os.pread(self._descriptor, 16, len(SIGN) + 8 * number))
        if not start < end <= self._size:
            raise wire.DecodeError("a page is out of place")
        return decompressed(os.pread(self._descriptor, end - start, start))


def _signature_places(part: bytes) -> list[tuple[int, int]]:
    """The row and the page of the signature of each of a part's first runs, the widest first."""
    runs = (
        run_hash(int.from_bytes(part[start : start + width], "little"), place)
        for place, width in enumerate(RUN_WIDTHS)
        for start in range(len(part) - width + 1)
    )
    return [divmod(run, SIGNATURE_PAGES) for run in islice(runs, _MOST_RUNS)]


def _mixed(number: Any) -> Any:
    return (number ^ number >> 32) * _ODD & _WORD_BITS

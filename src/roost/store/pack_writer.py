"""The program that writes `pack_file`s, so that the daemon spends neither time nor memory on them.

A step in Python for each word would take longer than all the rest of an import, so it works on arrays.
"""

import gc
import os
import re
import sqlite3
import sys
from array import array
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain, pairwise
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roost.model import wire
from roost.store import pack_file, words
from roost.store.rows import compressed, decoded, uncompressed

_KEYS = """SELECT key FROM packs CROSS JOIN items INDEXED BY items_by_pack
    WHERE file = ? AND pack BETWEEN first AND last ORDER BY key"""
_BODIES = """SELECT key, body FROM items CROSS JOIN conversations ON conversations.id = conversation
    WHERE key IN (SELECT value FROM json_each(?)) ORDER BY key"""
_ITEMS_A_READ = 256  # a long read would keep the daemon from emptying its write-ahead log
_BATCH_BYTES = 64 * 1024  # the arrays for this much text stay in the processor's cache
_REMEMBERED_WORDS = 2**17
_VOCABULARY_BYTES_A_ROW = 16
_MARGIN = b" " * 8
_POSTING = np.dtype([("number", "<u2"), ("beyond", "u1"), ("sides", "u1"), ("hash", "<u4")])
"""As one number, it sorts by the word's hash."""
_HEADS = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)


class _Gatherer:
    """Collects the postings and the vocabulary of texts."""

    def __init__(self) -> None:
        self._postings = bytearray()
        self._vocabulary = bytearray()
        self._listed: set[bytes] = set()
        self._codes = np.zeros(_REMEMBERED_WORDS, np.uint64)
        """At each hash, the code of a word that is listed. That spares looking most up in `_listed`."""

    def add(self, texts: list[bytes], first: int) -> None:
        """Take the texts of the items from this number on. Those outside ASCII are folded already."""
        data = b" ".join([_MARGIN, *texts, _MARGIN]).lower()
        sides = np.frombuffer(data.translate(words.SIDES), np.uint8)
        starts, ends = _word_places(sides)
        lengths, eights = ends - starts, _runs(data)
        codes, long = eights[starts] & _HEADS.take(lengths, mode="clip"), np.flatnonzero(lengths > 8)
        codes[long] = pack_file.long_word_code(codes[long], eights[ends[long] - 8], lengths[long].view("u8"))
        hashes = pack_file.word_hash(codes)

        slots = hashes.view(np.intp) & (_REMEMBERED_WORDS - 1)
        new = np.flatnonzero((self._codes.take(slots) != codes) | (lengths > 16))  # a code omits the middle
        self._codes[slots[new]] = codes[new]
        places = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
        self._list({data[start:end] for start, end in places})

        bounds = (np.array([len(_MARGIN), *map(len, texts)]) + 1).cumsum()
        numbers = (np.arange(first, first + len(texts)) % pack_file.NUMBERS).astype(np.uint16)
        postings = hashes << 32
        columns = postings.view(_POSTING)
        columns["sides"], columns["beyond"] = _surroundings(data, sides, starts, ends)
        columns["number"] = numbers.repeat(np.diff(starts.searchsorted(bounds)))
        postings.sort()
        for distinct in (postings[:1], postings[1:].compress(postings[1:] != postings[:-1])):
            self._postings += distinct.data

    def pages(self) -> Iterator[bytes]:
        """The file's pages, after those of the keys."""
        size = len(self._vocabulary) // pack_file.PIECES + 1
        pieces = [b" %b " % piece for piece in re.findall(b"(?s).{1,%d}[^ ]*" % size, self._vocabulary)]
        yield from pieces + [b""] * (pack_file.PIECES - len(pieces))
        yield from _signatures(pieces)
        postings = np.frombuffer(self._postings, np.uint64)
        postings.sort()
        firsts = np.arange(pack_file.POSTING_PAGES, dtype=np.uint64) * (2**64 // pack_file.POSTING_PAGES)
        for start, end in pairwise([*postings.searchsorted(firsts), len(postings)]):
            page = postings[start:end].view(_POSTING)
            yield b"".join(page[column].tobytes() for column in ("hash", "sides", "beyond", "number"))

    def _list(self, found: set[bytes]) -> None:
        if len(self._listed) > _REMEMBERED_WORDS:  # listing a word twice does no harm
            self._listed.clear()
        if new := found - self._listed:
            self._listed |= new
            self._vocabulary += b" ".join([b"", *new])


def write(database: Path, file: Path) -> None:
    """Index the items of the pack that has this file's name, less those of deleted conversations."""
    keys, gatherer = array("q"), _Gatherer()
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
        for texts in _batches(db, file.name, keys):
            gatherer.add(texts, len(keys) - len(texts))
    draft = file.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    with draft.open("wb") as output:
        ends = [output.seek(len(pack_file.SIGN) + 8 * (pack_file.PAGES + 1))]
        key_pages = (keys[page :: pack_file.KEY_PAGES].tobytes() for page in range(pack_file.KEY_PAGES))
        for page in chain(key_pages, gatherer.pages()):
            ends.append(ends[-1] + output.write(compressed(page)))
        output.seek(0)
        output.write(pack_file.SIGN + np.array(ends, "<u8").tobytes())
    with suppress(FileNotFoundError), open(f"{database.resolve()}-wal", "rb") as journal:
        os.fsync(journal)  # or a power cut could bring back items that the file has left out
    draft.rename(file)


def _batches(db: sqlite3.Connection, name: str, keys: "array[int]") -> Iterator[list[bytes]]:
    """The texts of a pack's items, a few at a time. Their keys are added to `keys`."""
    listed, texts, size = [key for (key,) in db.execute(_KEYS, (name,))], [], 0
    for start in range(0, len(listed), _ITEMS_A_READ):
        for key, body in db.execute(_BODIES, (str(listed[start : start + _ITEMS_A_READ]),)).fetchall():
            try:
                texts.append(_text_in(body))
            except wire.DecodeError:  # the daemon deals with damage when it meets it
                continue
            keys.append(key)
            if (size := size + len(texts[-1])) > _BATCH_BYTES:
                yield texts
                texts, size = [], 0
    yield texts


def _text_in(body: bytes) -> bytes:
    """What search sees of an item, folded unless it is ASCII. Such a long text need not be decoded."""
    content = uncompressed(body)
    data, _, rest = content.partition(b"\n") if content.isascii() else (content, b"", b"")
    text = words.searchable(decoded(data, words.Texts))
    return (text if text.isascii() else words.folded(text)).encode() + rest


def _word_places(sides: NDArray[np.uint8]) -> Iterator[NDArray[np.intp]]:
    """Where the words begin, and where they end, in a text that is given as `words.SIDES` numbers it."""
    is_letter, is_mark = sides == words.LETTER, sides >= words.MARK
    changes = (is_letter[1:] != is_letter[:-1]) | (is_mark[1:] != is_mark[:-1])
    is_common = is_mark & (sides < words.MARK + len(words.COMMON_MARKS))
    in_word = is_letter | is_mark
    in_word[1:-1] &= ~(is_common[1:-1] & changes[:-1] & changes[1:])
    return (np.flatnonzero(changes & each) + 1 for each in (in_word[1:], in_word[:-1]))


def _surroundings(
    data: bytes, sides: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each word's neighbours and what is beyond them, as `words.Part` pairs them."""
    codes, outer = np.frombuffer(data, np.uint8), starts - 2
    before, after = sides[1:].take(outer), sides.take(ends)
    beyond_before = codes.take(outer) * 16 * (before >= words.MARK)
    return before * 16 + after, beyond_before + (codes[1:].take(ends) & 15) * (after >= words.MARK)


def _signatures(pieces: list[bytes]) -> Iterator[bytes]:
    """The pages that say which pieces of the vocabulary may have a run of bytes."""
    pages = pack_file.SIGNATURE_PAGES
    rows = np.zeros(pages * (sum(map(len, pieces)) // _VOCABULARY_BYTES_A_ROW // pages + 1), np.uint64)
    for number, piece in enumerate(pieces):
        runs = _runs(piece + _MARGIN)
        for place, width in enumerate(pack_file.RUN_WIDTHS):
            hashes = pack_file.run_hash(runs & _HEADS[width], place)
            rows[hashes.astype(np.uint32) % len(rows)] |= 1 << number
    return (rows[page::pages].tobytes() for page in range(pages))


def _runs(data: bytes) -> NDArray[np.uint64]:
    """The eight bytes from each place on, as one number."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=1)


def _end_with_daemon() -> None:
    """The daemon holds this program's input open. A file that came after its end might keep deleted words."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    gc.disable()  # nothing here forms a cycle
    Thread(target=_end_with_daemon, daemon=True).start()
    for name in sys.argv[2:]:
        write(Path(sys.argv[1]), Path(name))

"""Search in a large history, against one pass over the same text in a plain table.

`python -m benchmarks.search MEGABYTES` measures another size.
"""

import json
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.corpus import Author
from benchmarks.figures import Figure, medians, ms, seconds
from roost.model.item import Item, Tool
from roost.model.session import Session
from roost.store import database, index
from roost.store.rows import row_of
from roost.store.tables import Tables
from roost.store.words import searchable
from tests.rig import network
from tests.rig.roost import Roost

_PROJECT_BYTES = 50_000_000
_TURNS = 200
_PAGE = 50
_NEEDLE = "call parseConfig(path) at 9f3c2e71d04b <=> 내일 회의에서 qj"
SOUGHT = {
    "a code substring": "seConfig(pa",
    "part of a hash": "3c2e71d0",
    "a two-syllable Korean word": "회의",
    "two rare letters": "qj",
    "rare punctuation": "<=>",
    "a word that is not there": "retention",
    "a common word": "return",
    "one common letter": "e",
    "common code": "self.",
    "a common and a rare word": "return parseconfig",
    "common words that no dot joins": "self.return",
    "common words that no bracket joins": "return(self",
    "common words that dots join, but never to each other": "self.py",
}
_UNINDEXED = "a,b"
"""The worst case: each piece is part of too many words to look up, and no item has the whole."""


def measure(roost: Roost, megabytes: int = 1000) -> Iterator[Figure]:
    roost.cli("shutdown")
    with closing(sqlite3.connect(roost.folder / "plain.db")) as plain:
        _fill(roost, plain, megabytes * 10**6)
        roost.start()
        while not index.is_caught_up(roost.home.database):
            time.sleep(0.5)

        def scan(text: str) -> list[str]:
            """The newest hits, from one pass over all the text."""
            words = [f"%{word}%" for word in text.split()]
            query = f"SELECT id FROM texts WHERE {' AND '.join(['text LIKE ?'] * len(words))}"
            return [id for (id,) in plain.execute(f"{query} ORDER BY at DESC LIMIT {_PAGE}", words)]

        def search(text: str) -> list[str]:
            page = json.loads(roost.client.request("GET", "search", text=text, limit=_PAGE))
            return [hit["item"] for hit in page["hits"]]

        for name, text in SOUGHT.items():
            if scan(text) != search(text):
                raise AssertionError(f"The search and the scan disagree about {text!r}")
            scanning, [searching] = seconds(partial(scan, text)), medians(7, partial(search, text))
            title, measured = (
                f"Search in {megabytes:,} MB for {name}",
                f"{ms(searching)}; scan {ms(scanning)}",
            )
            yield Figure(title, measured, scanning / searching, "× faster", at_least=20)

        scanning, searching = (seconds(partial(way, _UNINDEXED)) for way in (scan, search))
        title = f"Search in {megabytes:,} MB for two letters that no comma joins"
        yield Figure(
            title, f"{ms(searching)}; scan {ms(scanning)}", scanning / searching, "× faster", at_least=20
        )

        with ThreadPoolExecutor() as pool:
            job, waits = pool.submit(lambda: [search(text) for text in [*SOUGHT.values()] * 10]), []
            while not job.done() or len(waits) < 100:
                waits.append(seconds(partial(roost.client.request, "GET", "sessions")))
                time.sleep(0.005)
            job.result()
        waits = statistics.quantiles(waits, n=100)
        measured = f"median {ms(waits[49])}"
        yield Figure("API during searches, 99th percentile", measured, waits[98] * 1000, " ms", at_most=20)


def _fill(roost: Roost, plain: sqlite3.Connection, size: int) -> None:
    """Write the items as the daemon does, without the transcripts, which would take many times as long."""
    machine = (roost.home.path / "machine").read_text().strip()
    plain.execute("CREATE TABLE texts (id, at, text)")
    with closing(database.connect(roost.home.database)) as db:
        tables = Tables(db, machine)
        for number, items in enumerate(_conversations()):
            session = Session(f"{number:012x}", "claude", machine, "/src", state="ended", archived=True)
            texts = [(item.id, item.at, searchable(item)) for item in items]
            db.execute("BEGIN")
            tables.sessions.put(session)
            tables.items.add(session.id, [row_of(item) for item in items])
            db.execute("COMMIT")
            plain.executemany("INSERT INTO texts VALUES (?, ?, ?)", texts)
            if (size := size - sum(len(text.encode()) for _, _, text in texts)) <= 0:
                break
    plain.commit()


def _conversations() -> Iterator[list[Item]]:
    """The vocabulary grows throughout: each project has its own names, and each output its own hashes."""
    at, seed = 1_600_000_000, 0
    while True:
        author, size = Author(seed := seed + 1), 0
        dice, code, log = author.dice, author.code(60_000), author.log(30_000).split("\n")
        while size < _PROJECT_BYTES:
            items, korean = [], dice.random() < 0.2
            for turn in range(_TURNS):
                lines = dice.choices(dice.choice((code, log)), k=author.size(40))
                lines += (f"{author.hex(40)} {author.uuid()}" for _ in range(len(lines) // 60))
                lines.append(
                    _NEEDLE if size == turn == 0 else f"{author.hex(7)} in {dice.getrandbits(16)} ms"
                )
                call = Tool("Bash", {"command": f"cat {author.path()}"}, "completed")
                said = author.prose(author.size(25), korean=korean)
                items.append(Item(f"said-{at}", at, "assistant" if turn % 5 else "user", said))
                items.append(Item(f"call-{at}", at + 1, "tool", "\n".join(lines), call))
                at += 2
            size += sum(len(item.text) for item in items)
            yield items


if __name__ == "__main__":
    network.isolate()
    with tempfile.TemporaryDirectory() as folder, Roost(Path(folder)) as started:
        for figure in measure(started.start(), int(sys.argv[1])):
            print(figure.row(), flush=True)

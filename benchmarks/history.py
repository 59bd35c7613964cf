"""Long chats, search and import."""

import json
import random
import sqlite3
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path

from benchmarks.ends import Hosted
from benchmarks.figures import Figure, medians, ms, own_processes, seconds
from roost.client import history
from roost.model.history import Import
from tests.history.transcripts import DAY, Transcript
from tests.rig.roost import Roost

_dice = random.Random(1)
_SYLLABLES = [*(first + second for first in "bdfgklmnprstv" for second in "aeiou"), "_", "."]
_WORDS = ["".join(_dice.choices(_SYLLABLES, k=_dice.randint(1, 5))) for _ in range(20_000)]
_WORDS[::10] = ["".join(chr(0xAC00 + _dice.randrange(2000)) for _ in range(3)) for _ in _WORDS[::10]]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
SOUGHT = {"a code substring": "seConfig(pa", "a two-syllable Korean word": "회의"}
NEEDLE = "call parseConfig(path) 내일 회의에서"


def measure(roost: Roost) -> Iterator[Figure]:
    yield from _imports(roost)
    for ended in roost.client.sessions(history=True):
        roost.client.delete(ended.id)
    short, long, *_ = (_chat(roost, size) for size in (100, *[100_000] * 5))
    yield from _pages(roost, short, long)
    yield from _searches(roost)


def _text(words: int) -> str:
    return " ".join(_dice.choices(_WORDS, cum_weights=_ZIPF, k=words))


def _import(roost: Roost, path: Path) -> str:
    return history.import_file(roost.client, Import(str(path))).id


def _chat(roost: Roost, messages: int) -> str:
    texts = (NEEDLE if number % 25_000 == 50 else _text(20) for number in range(messages))
    return _import(
        roost, Transcript(at=time.time() - 30 * DAY).chat(*texts).save(roost.folder / "chat.jsonl")
    )


def _pages(roost: Roost, short: str, long: str) -> Iterator[Figure]:
    def page(session: str, before: int | None = None) -> None:
        roost.client.request("GET", f"sessions/{session}/items", before=before, limit=50)

    actions = (
        partial(page, short),
        partial(page, long),
        partial(page, short, 60),
        partial(page, long, 50_000),
    )
    times = medians(300, *actions)
    for name, (small, large) in {"Opening": times[:2], "Paging in": times[2:]}.items():
        measured = f"{ms(large)}; 100 items {ms(small)}"
        yield Figure(f"{name} a 100,000-item chat", measured, large / small, "× a short one", at_most=2)


def _searches(roost: Roost) -> Iterator[Figure]:
    with closing(sqlite3.connect(f"{roost.home.database.as_uri()}?mode=ro", uri=True)) as db:

        def scan(text: str) -> int:
            query = "SELECT id FROM items WHERE CAST(preview AS TEXT) LIKE ? ORDER BY key DESC LIMIT 50"
            return len(db.execute(query, (f"%{text}%",)).fetchall())

        def search(text: str) -> int:
            return len(json.loads(roost.client.request("GET", "search", text=text))["hits"])

        for name, text in SOUGHT.items():
            if not 0 < scan(text) == search(text):
                raise AssertionError(f"The search and the scan disagree about {text!r}")
            scanning, searching = medians(7, partial(scan, text), partial(search, text))
            measured = f"{ms(searching)}; table scan {ms(scanning)}"
            yield Figure(
                f"Search in 500,000 messages for {name}",
                measured,
                scanning / searching,
                "× faster",
                at_least=20,
            )


def _transcript(path: Path, size: int) -> Path:
    """Turns with a command and a few kB of its output, as in real transcripts."""
    transcript = Transcript(at=time.time() - 60 * DAY)
    with path.open("w") as file:
        while file.tell() < size:
            call, output = f"call-{transcript.at}", _text(400)
            transcript.user(_text(20)).call(call, "Bash", command=_text(5))
            transcript.result(call, output, toolUseResult={"stdout": output}).reply(_text(80))
            file.writelines(f"{line}\n" for line in transcript.lines())
            transcript.records.clear()
    return path


def _imports(roost: Roost) -> Iterator[Figure]:
    daemon, runs = own_processes(roost)[0], []
    with closing(Hosted(roost, "exec cat")) as cat, ThreadPoolExecutor() as pool:
        for size in (15_000_000, 150_000_000):
            path = _transcript(roost.folder / f"{size}.jsonl", size)
            job, peak, echoes = pool.submit(seconds, partial(_import, roost, path)), 0, []
            while not job.done():
                echoes.append(seconds(cat.echo))
                peak = max(peak, daemon.memory_info().rss / 1e6)
                time.sleep(0.02)
            runs.append((job.result(), peak, statistics.quantiles(echoes, n=100)))
    (small, small_peak, _), (large, large_peak, echoes) = runs
    measured = f"{large:.1f} s; 15 MB {small:.1f} s"
    yield Figure("Importing 150 MB: time for each MB", measured, large / small / 10, "× 15 MB", at_most=1.5)
    measured = f"{large_peak:.0f} MB; 15 MB {small_peak:.0f} MB"
    yield Figure("Importing 150 MB: peak memory", measured, large_peak / small_peak, "× 15 MB", at_most=1.2)
    measured = f"median {ms(echoes[49])}"
    yield Figure(
        "Importing 150 MB: echo meanwhile, 99th percentile", measured, echoes[98] * 1000, " ms", at_most=100
    )

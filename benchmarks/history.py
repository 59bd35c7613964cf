"""Past conversations: indexing them, and paging through a long one."""

import time
from collections.abc import Iterator
from functools import partial

from benchmarks import indexing
from benchmarks.corpus import Author
from benchmarks.figures import Figure, medians, ms
from tests.history.transcripts import DAY, Transcript
from tests.rig.roost import Roost


def measure(roost: Roost) -> Iterator[Figure]:
    yield from indexing.measure(roost)
    yield from _pages(roost, _chat(roost, 100), _chat(roost, 100_000))


def _chat(roost: Roost, messages: int) -> str:
    author = Author(messages)
    texts = (author.prose(20) for _ in range(messages))
    return Transcript(at=time.time() - 30 * DAY).chat(*texts).imported(roost).id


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

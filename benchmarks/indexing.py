"""The first indexing of a history, beside agentsview's, and how live sessions fare meanwhile."""

import os
import shutil
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psutil

from benchmarks import corpus
from benchmarks.ends import Hosted
from benchmarks.figures import Figure, ms, own_processes, pss_mb, seconds
from roost.store.index import is_caught_up
from tests.rig.roost import TOOLS, Roost

SMALL, LARGE = 30_000_000, 300_000_000
ROUNDS = 3
_AGENTSVIEW = TOOLS / "agentsview/agentsview/bin/agentsview"
_OFFLINE = {"DO_NOT_TRACK": "1", "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1", "AGENTSVIEW_NO_DAEMON": "1"}
_FOLDERS = (".claude/projects", ".codex/sessions")
_IDLE_SECONDS = 10


@dataclass
class Cost:
    cpu: float
    """Seconds, in user and kernel mode, from the start of the program."""
    seconds: float
    disk_mb: float
    memory_mb: float = 0.0


def measure(roost: Roost) -> Iterator[Figure]:
    homes = {size: roost.folder / f"history-{size}" for size in (0, SMALL, LARGE)}
    counts = {size: corpus.write(home, size) for size, home in homes.items()}
    os.sync()  # or writing the history out would fall into the first run
    runs = [partial(_roost, homes[size], counts[size]) for size in homes]
    runs += [partial(_agentsview, homes[size], counts[size]) for size in (0, LARGE)]
    rounds = [[run() for run in runs] for _ in range(ROUNDS)]
    empty, small, large, peer_empty, peer = map(_median, zip(*rounds, strict=True))
    name, pairs = f"First indexing of {LARGE / 1e6:.0f} MB", ((large, empty), (peer, peer_empty))
    own_cpu, peer_cpu = (cost.cpu - start.cpu for cost, start in pairs)
    measured = "; agentsview ".join(
        f"{cost.cpu - start.cpu:.1f} s, and {start.cpu:.1f} s to start, done in {cost.seconds:.0f} s"
        for cost, start in pairs
    )
    yield Figure(f"{name}: CPU", measured, own_cpu / peer_cpu, "× agentsview", at_most=0.6)
    measured = f"{large.disk_mb:.0f} MB; agentsview {peer.disk_mb:.0f} MB"
    yield Figure(f"{name}: on disk", measured, large.disk_mb / peer.disk_mb, "× agentsview", at_most=0.8)
    less, more = ((cost.cpu - empty.cpu) / size * 1e6 for cost, size in ((small, SMALL), (large, LARGE)))
    tenth = f"{SMALL / 1e6:.0f} MB"
    yield Figure(
        f"{name}: CPU for each MB", f"{ms(more)}; {tenth} {ms(less)}", more / less, f"× {tenth}", at_most=1.15
    )
    measured = f"{large.memory_mb:.0f} MB; {tenth} {small.memory_mb:.0f} MB"
    yield Figure(
        f"{name}: peak memory", measured, large.memory_mb / small.memory_mb, f"× {tenth}", at_most=1.2
    )
    yield from _delays(roost, homes[LARGE], counts[LARGE])


def _median(costs: tuple[Cost, ...]) -> Cost:
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


def _roost(history: Path, count: int) -> Cost:
    with TemporaryDirectory(dir=history.parent) as folder, Roost(Path(folder)) as roost:
        _place(history, roost)
        began, peak = time.perf_counter(), 0.0
        [daemon] = own_processes(roost.start())
        while not _is_indexed(roost, count):
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, pss_mb([daemon, *daemon.children(recursive=True)]))
            time.sleep(0.2)
        elapsed = time.perf_counter() - began
        while daemon.children():  # a child's time is counted once it has ended
            time.sleep(0.05)
        cpu = sum(daemon.cpu_times()[:4])
        roost.cli("shutdown")
        return Cost(cpu, elapsed, _megabytes(roost.home.path), peak)


def _agentsview(history: Path, count: int) -> Cost:
    if not _AGENTSVIEW.exists():
        raise SystemExit(f"{_AGENTSVIEW} is missing. `make bench` installs it.")
    shutil.rmtree(history / ".agentsview", ignore_errors=True)
    history.mkdir(exist_ok=True)
    env, began = {"HOME": str(history), "PATH": "/usr/bin:/bin", **_OFFLINE}, time.perf_counter()
    before = os.times()
    subprocess.run([_AGENTSVIEW, "sync"], env=env, cwd=history, capture_output=True, check=True)
    cpu, elapsed = sum(os.times()[2:4]) - sum(before[2:4]), time.perf_counter() - began
    with closing(sqlite3.connect(history / ".agentsview/sessions.db")) as db:
        if db.execute("SELECT count(*) FROM sessions").fetchone()[0] != count:
            raise AssertionError("agentsview has not read every transcript")
    return Cost(cpu, elapsed, _megabytes(history / ".agentsview"))


def _delays(roost: Roost, history: Path, count: int) -> Iterator[Figure]:
    address = urlsplit(roost.url)
    with closing(Hosted(roost, "exec cat")) as cat, closing(HTTPConnection(address.netloc)) as api:
        headers = roost.client.headers

        def request() -> None:
            api.request("GET", f"/api/v1/sessions/{cat.session}", headers=headers)
            with api.getresponse() as response:
                if not (response.read() and response.status == 200):
                    raise AssertionError(f"The API answered {response.status}")

        end = time.monotonic() + _IDLE_SECONDS
        idle = _sample((cat.echo, request), lambda: time.monotonic() > end)
        _place(history, roost)
        busy = _sample((cat.echo, request), partial(_is_indexed, roost, count))
    for name, calm, loaded in zip(("Echo", "An API request"), idle, busy, strict=True):
        measured = f"{ms(loaded[98])}, median {ms(loaded[49])}; idle {ms(calm[98])}, median {ms(calm[49])}"
        title = f"{name} during that indexing, 99th percentile"
        yield Figure(title, measured, loaded[98] / calm[98], "× idle", at_most=5)


def _sample(actions: tuple[Callable[[], object], ...], is_over: Callable[[], bool]) -> list[list[float]]:
    """The percentiles of each action's time."""
    times: list[list[float]] = [[] for _ in actions]
    while not (times[0] and is_over()):
        for _ in range(20):
            for action, taken in zip(actions, times, strict=True):
                time.sleep(0.005)
                taken.append(seconds(action))
    return [statistics.quantiles(taken, n=100) for taken in times]


def _place(history: Path, roost: Roost) -> None:
    """Each agent's folder appears at once, complete."""
    for folder in filter(Path.exists, (history / name for name in _FOLDERS)):
        draft = shutil.copytree(folder, roost.folder / "draft", copy_function=os.link)
        draft.rename(roost.user_home / folder.relative_to(history))


def _is_indexed(roost: Roost, count: int) -> bool:
    """Asks the database, so that the daemon does no work for the measurement."""
    with closing(sqlite3.connect(f"{roost.home.database.as_uri()}?mode=ro", uri=True)) as db:
        query = "SELECT count(*) FROM records WHERE kind GLOB 'seen:*'"
        return db.execute(query).fetchone()[0] == count and is_caught_up(roost.home.database)


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6

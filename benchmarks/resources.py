"""Memory and processor time of the daemon and its holders."""

import shlex
import time
from collections.abc import Iterator
from contextlib import closing

from benchmarks.ends import Hosted
from benchmarks.figures import Figure, own_processes, pss_mb
from benchmarks.terminals import coloured_text
from tests.rig.roost import Roost

SETTLE_SECONDS = 15
IDLE_SECONDS = 60
DEMOS, CLAUDES = 47, 3


def measure(roost: Roost) -> Iterator[Figure]:
    roost.client.providers()
    time.sleep(SETTLE_SECONDS)
    empty = pss_mb(own_processes(roost))
    yield Figure("Idle memory of the daemon", "PSS", empty, " MB", at_most=68)

    yield _stalled_viewer(roost)

    empty = pss_mb(own_processes(roost))
    for provider in ["claude"] * CLAUDES + ["demo"] * DEMOS:
        roost.ask(roost.new(provider), "say Hello.")
    time.sleep(SETTLE_SECONDS)
    processes, sessions = own_processes(roost), DEMOS + CLAUDES
    total = pss_mb(processes)
    measured = f"{total:.0f} MB with {sessions} sessions"
    yield Figure("Idle memory of each session", measured, (total - empty) / sessions, " MB", at_most=3.3)

    def used() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before = used()
    time.sleep(IDLE_SECONDS)
    busy = used() - before
    measured = f"{busy:.2f} s in {IDLE_SECONDS} s"
    yield Figure(
        f"Idle CPU with {sessions} sessions", measured, 100 * busy / IDLE_SECONDS, "% of a core", at_most=0.5
    )


def _stalled_viewer(roost: Roost) -> Figure:
    text = roost.folder / "text"
    coloured_text(text, 20_000_000)
    script = f"head -c 1 >/dev/null; cat {' '.join([shlex.quote(str(text))] * 10)}; printf ready; exec cat"
    with closing(Hosted(roost, script)) as reading, closing(reading.another_viewer()):
        before = pss_mb(own_processes(roost))
        reading.send(b"g")
        while b"ready" not in reading.receive()[-2000:]:
            pass
        after = pss_mb(own_processes(roost))
    name = "After 200 MB of output with one viewer stalled"
    return Figure(name, f"{before:.0f} MB, then {after:.0f}", after - before, " MB more", at_most=40)

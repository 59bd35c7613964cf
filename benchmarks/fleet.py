"""Replica lag and the dashboard's memory, with 10 machines and with 100: `python -m benchmarks.fleet`.

The NATS server and the dashboard's daemon are real. The machines are simulated in one further process:
each has Roost's own log, publisher and connection, and a script in place of its agents. Their logs are in
memory and have no search index or backup: in one process, each would wait for all the others' disks.
"""

import argparse
import asyncio
import gc
import json
import multiprocessing
import os
import random
import secrets
import sqlite3
import statistics
import tempfile
import time
from dataclasses import dataclass, replace
from multiprocessing.synchronize import Event
from pathlib import Path
from unittest.mock import patch

import psutil
import uvloop
from websockets.sync.client import ClientConnection

from roost.client import machines
from roost.machines.registry import Machines
from roost.model import events, wire
from roost.model.item import Item
from roost.model.machine import JoinFleet, Machine
from roost.model.session import Session
from roost.store import database, recovery
from roost.store.backup import Backup
from roost.store.feed import Feed
from roost.store.index import Index
from roost.store.log import Log
from roost.system import daemon
from tests.machines.servers import Nats
from tests.rig import network
from tests.rig.roost import Roost
from tests.rig.waiting import until

SESSIONS = 10
STEPS_A_TURN = 6
WORDS = [word for word in Path(argparse.__file__).read_text().split() if word.isalpha()]


@dataclass
class Figures:
    machines: int
    items_a_second: float
    median_ms: float
    p95_ms: float
    p99_ms: float
    memory_mb: float
    cpu_percent: float
    simulation_cpu_percent: float
    load: float


async def play(log: Log, machine: str, pace: float) -> None:
    """One agent that is never idle for long: a step streams two pieces, then stores 300 bytes."""
    session = Session(secrets.token_hex(6), "demo", machine, "/work", state="working")
    log.append(events.SessionChanged(session))
    step = random.randrange(STEPS_A_TURN)
    while True:
        step, text = step + 1, " ".join(random.choices(WORDS, k=50))
        for piece in (text[:100], text[100:]):
            await asyncio.sleep(random.uniform(0, 2 * pace / 3))
            log.append(events.Tail(session.id, str(step), "assistant", piece, append=True))
        await asyncio.sleep(random.uniform(0, 2 * pace / 3))
        now, ends_turn = time.time(), step % STEPS_A_TURN == 0
        session = replace(
            session,
            state="idle" if ends_turn else "working",
            completed_at=now if ends_turn else None,
            last_line=text[:160],
            active_at=now,
        )
        item = Item(str(step), now, "assistant", text)
        log.append(events.ItemChanged(session.id, item), events.SessionChanged(session))


def in_memory(path: Path, machine: str) -> sqlite3.Connection:
    path.write_text("The log only checks that its file is still there.")
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript("".join(database.MIGRATIONS))
    return db


def simulate(folder: Path, url: str, count: int, pace: float, started: Event) -> None:
    async def unused(*arguments: object) -> dict[str, str]:
        raise NotImplementedError

    async def run() -> None:
        logs = []
        for number in range(count):
            logs.append(log := Log(folder / f"{number}.db", secrets.token_hex(6)))
            log.commit(events.MachineChanged(Machine(log.tables.identity.machine, "")))
            await Machines(Feed(log), unused, unused, {}).join(
                JoinFleet(url, f"worker-{number}", worker=True)
            )
        gc.freeze()
        started.set()
        await asyncio.gather(*(play(log, log.tables.identity.machine, pace) for log in logs * SESSIONS))

    with (
        patch.object(recovery, "connect_sound", in_memory),
        patch.object(Index, "change", lambda *_: None),
        patch.object(Backup, "update", lambda _: None),
    ):
        uvloop.run(run())


def follow(socket: ClientConnection, seconds: float) -> list[float]:
    """For each item, the time from its making to its arrival at a follower of the dashboard."""
    lags, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        frame = socket.recv(60, decode=False)
        if frame.endswith(b'"type":"item"}'):
            lags.append(time.time() - wire.decode(frame, events.ItemChanged).item.at)
    return lags


def measure(count: int, seconds: float, pace: float = 5) -> Figures:
    processes = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as scratch,
        Nats(Path(scratch, "nats")) as nats,
        Roost(Path(scratch, "dashboard")) as roost,
    ):
        client = roost.start().client
        machines.join(client, JoinFleet(nats.url(), "dashboard"))
        started = processes.Event()
        fleet = processes.Process(target=simulate, args=(Path(scratch), nats.url(), count, pace, started))
        fleet.start()
        try:
            assert started.wait(600), "the machines did not join"
            until(lambda: sum(m.state == "online" for m in machines.machines(client)) == count + 1)
            dashboard = psutil.Process(daemon.running(roost.home).pid)
            simulation = psutil.Process(fleet.pid)
            with client.socket("events") as socket:
                follow(socket, 2 * pace)  # past the snapshot, until every session has begun
                for process in (dashboard, simulation):
                    process.cpu_percent()
                lags = follow(socket, seconds)
                cpus, memory = (
                    (dashboard.cpu_percent(), simulation.cpu_percent()),
                    dashboard.memory_info().rss,
                )
            states = [session.state for session in client.sessions()]
            assert len(states) == count * SESSIONS and "disconnected" not in states, (
                "the replica is not whole"
            )
        finally:
            fleet.kill()
            fleet.join()
    cuts = [cut * 1000 for cut in statistics.quantiles(lags, n=100)]
    return Figures(
        count, len(lags) / seconds, cuts[49], cuts[94], cuts[98], memory / 1e6, *cpus, os.getloadavg()[0]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="how long each size is measured")
    parser.add_argument("--pace", type=float, default=5, help="mean seconds between a session's items")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    network.isolate()
    few, many = (measure(count, arguments.seconds, arguments.pace) for count in (10, 100))
    if arguments.json:
        print(json.dumps([vars(few), vars(many)]))
        return
    print("| | 10 machines | 100 machines | Ratio |\n|---|---|---|---|")
    for title, name in {
        "Items a second": "items_a_second",
        "Replica lag, median (ms)": "median_ms",
        "Replica lag, 95th percentile (ms)": "p95_ms",
        "Replica lag, 99th percentile (ms)": "p99_ms",
        "Dashboard memory, resident (MB)": "memory_mb",
        "Dashboard CPU (% of a core)": "cpu_percent",
        "Simulation CPU (% of a core)": "simulation_cpu_percent",
    }.items():
        small, large = getattr(few, name), getattr(many, name)
        print(f"| {title} | {small:.0f} | {large:.0f} | {large / small:.1f} |")
    print(f"\n{os.cpu_count()} cores; load average {few.load:.1f}, then {many.load:.1f}.")


if __name__ == "__main__":
    main()

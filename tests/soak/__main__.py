"""The long soak: many messages to one agent after another, under faults. Each prints its figures.

The seed fixes the faults and their order; the timing is the machine's.
"""

import argparse
import shutil
import sys
import tempfile
import time
import traceback
from contextlib import closing
from math import inf
from pathlib import Path

from tests.rig import network
from tests.soak import agents
from tests.soak.faults import KINDS, Faults, two_machines
from tests.soak.traffic import Traffic

_LONGEST_FAULT = 35.0  # longer than Roost waits for any reply or receipt


def soak(agent, messages, minutes, seed, folder):
    is_demo, began = agent == "demo", time.monotonic()
    messages = messages or (100_000 if is_demo else 500)
    far_ones, asking = ([False] * 8 + [True] * 2, 0.02) if is_demo else ([False, True], 0.1)
    spacing = 250 if is_demo else 8  # messages to a fault

    def after_each():
        if (count := traffic.counts["messages"]) % spacing == 0:
            faults.deal()
        if count % max(50, messages // 100) == 0:
            print(f"{agent}: {count} messages after {time.monotonic() - began:.0f} s", flush=True)
        if time.monotonic() - began > 60 * minutes:
            traffic.wind_down()

    with (
        two_machines(folder, 128 + messages // 250) as (pair, disks),
        closing(Traffic(pair, seed)) as traffic,
    ):
        for far in far_ones:
            traffic.open(agent, far=far, asking=asking)
        holders = traffic.holders()
        with closing(Faults(pair, disks, holders, seed, longest=_LONGEST_FAULT)) as faults:
            for tab in traffic.tabs:
                tab.goal = (messages + tab.number) // len(traffic.tabs)
            traffic.run(after_each, faults.are_over)
        traffic.check()
        assert traffic.holders() == holders
    figures = {
        **traffic.counts,
        "approvals": sum(tab.asked for tab in traffic.tabs),
        **{kind: faults.counts[kind] for kind in KINDS},
        "unconfirmed": sum(len(tab.unconfirmed) for tab in traffic.tabs),
    }
    print(f"{agent} passed:", ", ".join(f"{name} {count}" for name, count in figures.items()), flush=True)


def main():
    every = ("demo", *agents.REAL)
    parser = argparse.ArgumentParser("python -m tests.soak", description=__doc__)
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"by default all: {', '.join(every)}")
    parser.add_argument("--messages", type=int, help="by default 100,000 for demo and 500 for the others")
    parser.add_argument("--minutes", type=float, default=inf, help="send to an agent for no longer")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.agents) - set(every):
        parser.error(f"no such agent: {', '.join(unknown)}")
    print("network:", network.isolate())
    failed = []
    for agent in options.agents or every:
        folder = Path(tempfile.mkdtemp(prefix="soak-"))
        try:
            soak(agent, options.messages, options.minutes, options.seed, folder)
            shutil.rmtree(folder)
        except Exception:
            traceback.print_exc()
            failed.append(f"{agent} failed. Its agents' files are in {folder}")
    sys.exit("\n".join(failed) or None)


main()

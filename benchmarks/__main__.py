"""`python -m benchmarks [GROUP ...]` prints the table of docs/performance.md."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import history, page, resources, search, startup, terminals
from tests.rig import network
from tests.rig.roost import Roost

GROUPS = {
    "terminals": terminals,
    "resources": resources,
    "history": history,
    "search": search,
    "page": page,
    "startup": startup,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; default: all"
    )
    chosen = parser.parse_args().groups or GROUPS
    if unknown := set(chosen) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()!r}")
    network.isolate()
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}\n")
    print("| Measure | Measured | Result | Target | Met |\n|---|---|---|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder, Roost(Path(folder)) as roost:
            for figure in GROUPS[name].measure(roost.start()):
                print(figure.row(), flush=True)


if __name__ == "__main__":
    main()

"""One row of results, and the ways to take a reading."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

from roost.system import daemon
from tests.rig.roost import Roost


@dataclass
class Figure:
    measure: str
    measured: str
    result: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def row(self) -> str:
        if self.at_most is not None:
            target, met = f"at most {self.at_most:g}", self.result <= self.at_most
        else:
            target, met = f"at least {self.at_least:g}", self.result >= (self.at_least or 0)
        result = f"{self.result:.0f}" if abs(self.result) >= 10 else f"{self.result:.2g}"
        cells = (
            self.measure,
            self.measured,
            result + self.unit,
            target + self.unit,
            "yes" if met else "**no**",
        )
        return f"| {' | '.join(cells)} |"


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(rounds: int, *actions: Callable[[], object]) -> list[float]:
    """The actions take turns, so that a change in the machine's load meets them all alike."""
    times = [[seconds(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def ms(duration: float) -> str:
    return f"{duration * 1000:.{2 if duration < 0.01 else 0}f} ms"


def own_processes(roost: Roost) -> list[psutil.Process]:
    """The daemon and its holders, without the agents."""
    holders = filter(None, (roost.holder_pid(folder.name) for folder in roost.home.runtimes.glob("*")))
    return [psutil.Process(pid) for pid in (daemon.running(roost.home).pid, *holders)]


def pss_mb(processes: list[psutil.Process]) -> float:
    return sum(process.memory_full_info().pss for process in processes) / 1e6

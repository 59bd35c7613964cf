"""How often drivers look at their agents, on a clock that the test moves."""

import asyncio
from types import SimpleNamespace

import pytest

from roost.providers.driving.pulse import Pulse


class Loop:
    def __init__(self):
        self.now, self.timers = 0.0, {}

    def time(self):
        return self.now

    def call_at(self, at, callback):
        self.timers[callback] = at
        return SimpleNamespace(cancel=lambda: self.timers.pop(callback, None))

    def run(self, until):
        while self.timers and self.timers[first := min(self.timers, key=self.timers.get)] <= until:
            self.now = self.timers.pop(first)
            first()
        self.now = until


@pytest.fixture
def loop(monkeypatch):
    loop = Loop()
    monkeypatch.setattr(asyncio, "get_running_loop", lambda: loop)
    return loop


def test_a_run_of_looks_starts_fast_slows_down_and_ends(loop):
    looks = []
    Pulse(lambda: looks.append(loop.now)).soon(3.0)
    loop.run(60)
    assert looks[:3] == pytest.approx([0.025, 0.05, 0.075])
    assert len(looks) < 40 and 3.0 <= looks[-1] <= 3.25


def test_many_busy_agents_share_the_looks_and_one_that_is_left_gets_its_pace_back(loop):
    looks = []
    pulses = [Pulse(lambda number=number: looks.append(number)) for number in range(10)]
    for step in range(1, 101):
        for pulse in pulses:
            pulse.soon(3.0)
        loop.run(step / 50)
    assert all(15 <= looks.count(number) <= 25 for number in range(10))
    for pulse in pulses[1:]:
        pulse.close()
    pulses[0].soon()
    assert min(loop.timers.values()) <= loop.now + 0.025

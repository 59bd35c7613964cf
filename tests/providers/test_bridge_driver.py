"""The bridge's driver with no process: when it falls back, and when a control counts as done."""

import asyncio
import json
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest

from roost.model.errors import Conflict
from roost.providers.bridge import driver, protocol


def make(state, **memory):
    report, runtime = Mock(), Mock(exited=False, screen_change=AsyncMock())
    report.session.state, report.in_flight, runtime.progress.statuses = state, [], {}
    return driver.BridgeDriver(report, runtime, memory)


@pytest.mark.parametrize(
    ("state", "memory", "seconds", "falls_back"),
    [
        ("starting", {}, 44, False),
        ("starting", {}, 46, True),
        ("blocked", {}, 999, False),
        ("unknown", {"agent_pid": 1}, 14, False),
        ("unknown", {"agent_pid": 1}, 16, True),
        ("idle", {"agent_pid": 1, "connection": 1}, 999, False),
        ("starting", {"fallen_back": "No plugin"}, 0, True),
    ],
)
def test_an_absent_agent_is_given_some_time(monkeypatch, state, memory, seconds, falls_back):
    async def wait():
        bridge = make(state, **memory)
        for now in (0, seconds):
            monkeypatch.setattr(driver, "time", SimpleNamespace(monotonic=lambda now=now: now))
            bridge.on_caught_up()
        return bridge.report.limit.called

    assert asyncio.run(wait()) == falls_back


def test_an_interrupt_that_is_accepted_but_ends_no_turn_fails(monkeypatch):
    async def interrupt():
        bridge = make("working", connection=1)
        bridge.runtime.reply = lambda _, line: bridge.take(protocol.Result(json.loads(line)["request"]))
        await bridge.interrupt()

    monkeypatch.setattr(driver, "_STOPPING_SECONDS", 0)
    with pytest.raises(Conflict, match="has not stopped"):
        asyncio.run(interrupt())

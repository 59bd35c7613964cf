"""Waiting, and cancelling."""

import asyncio
from contextlib import suppress

import pytest

from roost.system import tasks
from roost.system.tasks import keep_running, within


async def test_a_cancellation_that_comes_together_with_the_result_is_kept():
    result = asyncio.get_running_loop().create_future()
    waiting = asyncio.create_task(within(result, 60))
    await asyncio.sleep(0)
    result.set_result("picture")
    waiting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await waiting


async def test_a_loop_that_fails_is_logged_and_begun_again(caplog):
    runs = []

    async def loop():
        runs.append(len(runs))
        if len(runs) == 1:
            raise OSError("the first run fails")

    await keep_running("the test", loop)
    assert runs == [0, 1] and "the first run fails" in caplog.text


async def test_a_task_that_swallows_a_cancellation_is_ended_all_the_same(monkeypatch):
    async def stubborn():
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    monkeypatch.setattr(tasks, "_CLEAN_UP_SECONDS", 0.01)
    task = asyncio.create_task(stubborn())
    await asyncio.sleep(0)
    await tasks.end(task)
    assert task.cancelled()

"""Waiting, and cancelling."""

import asyncio

import pytest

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

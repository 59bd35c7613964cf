"""Waiting, and cancelling."""

import asyncio

import pytest

from roost.system.tasks import within


async def test_a_cancellation_that_comes_together_with_the_result_is_kept():
    result = asyncio.get_running_loop().create_future()
    waiting = asyncio.create_task(within(result, 60))
    await asyncio.sleep(0)
    result.set_result("picture")
    waiting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await waiting

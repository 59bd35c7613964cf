"""Tasks and waits that lose no exception and no cancellation."""

import asyncio
import logging
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger(__name__)
_running: set[asyncio.Task[Any]] = set()  # the loop holds tasks only weakly


def spawn(coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.create_task(coroutine)
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log.error("A background task failed", exc_info=error)


async def first_to_end(*coroutines: Coroutine[Any, Any, T]) -> T:
    """The outcome of the one that ends first, once the others have been cancelled and have cleaned up."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task in done).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def within(awaitable: Awaitable[T], seconds: float | None) -> T:
    """Python 3.11's `asyncio.wait_for` swallows a cancellation that comes together with the result."""
    async with asyncio.timeout(seconds):
        return await awaitable

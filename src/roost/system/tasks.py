"""Tasks and waits that lose no exception and no cancellation."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger(__name__)
_CLEAN_UP_SECONDS = 3.0
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0
_ALARM_SECONDS = 15.0

_running: set[asyncio.Task[Any]] = set()  # the loop holds tasks only weakly


class Alarm:
    """Rings at a time of the wall clock. The loop's own clock stands still while the machine sleeps."""

    def __init__(self, ring: Callable[[], object]) -> None:
        self._ring = ring
        self._timer: asyncio.TimerHandle | None = None

    def set(self, at: float | None) -> None:
        """Ring at this time, in place of any earlier one. None turns the alarm off."""
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if at is not None:
            delay = min(max(at - time.time(), 0.005), _ALARM_SECONDS)
            self._timer = asyncio.get_running_loop().call_later(delay, self._look, at)

    def _look(self, at: float) -> None:
        if time.time() < at:
            self.set(at)
        else:
            self._ring()


def spawn(coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.create_task(coroutine)
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def keep_running(name: str, loop: Callable[[], Awaitable[object]]) -> asyncio.Task[None]:
    """Run a background loop until it returns or is cancelled. One that fails is logged, and begun again."""

    async def supervised() -> None:
        pause, clock = 0.0, asyncio.get_running_loop().time
        while True:
            began_at = clock()
            try:
                await loop()
                return
            except Exception:
                log.exception("The loop for %s failed, and is begun again", name)
            soon = clock() - began_at < _LONGEST_PAUSE
            pause = min(max(pause * 2 * soon, _FIRST_PAUSE), _LONGEST_PAUSE)
            await asyncio.sleep(pause)

    return spawn(supervised())


async def end(task: asyncio.Task[Any]) -> None:
    """Cancel a task and wait for it. A library may swallow a cancellation, so that is repeated."""
    while task.cancel():
        await asyncio.wait([task], timeout=_CLEAN_UP_SECONDS)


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
    """Await with a time limit.

    Python 3.11's `asyncio.wait_for` swallows a cancellation that comes together with the result.
    """
    async with asyncio.timeout(seconds):
        return await awaitable

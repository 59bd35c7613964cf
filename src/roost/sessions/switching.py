"""Changes of a session's model and mode: at once where the agent allows it, or else when it is next idle."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Literal

from roost.model.errors import RoostError
from roost.model.item import Item
from roost.model.session import Session
from roost.providers.base import Driver, NotNow
from roost.sessions.queue.courier import Courier
from roost.system.tasks import spawn

log = logging.getLogger(__name__)

Noun = Literal["model", "mode"]

_RETRY_SECONDS = 0.5


class Switcher:
    """Changes a session's model or mode, and keeps the change pending until the agent can take it.

    It writes `pending_model` and `pending_mode`. While one is set, no queued message starts a turn.
    """

    def __init__(
        self, session: Session, courier: Courier, lock: asyncio.Lock, changed: Callable[[], None]
    ) -> None:
        self._session, self._courier, self._lock, self._changed = session, courier, lock, changed
        self._task: asyncio.Task[None] | None = None

    async def switch(self, driver: Driver, noun: Noun, wanted: str) -> None:
        async with self._lock:
            await self._try(driver, noun, wanted)

    def settle(self) -> None:
        """Apply what is pending, if the agent can take it now."""
        session, driver = self._session, self._courier.driver
        is_due = (session.pending_model or session.pending_mode) and session.state == "idle"
        if is_due and driver and not self._task:
            self._task = spawn(self._apply_pending(driver))

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def _try(self, driver: Driver, noun: Noun, wanted: str) -> None:
        pending = None
        try:
            await (driver.set_model(wanted) if noun == "model" else driver.set_mode(wanted))
        except NotNow:
            pending = None if getattr(self._session, noun) == wanted else wanted
        setattr(self._session, f"pending_{noun}", pending)

    async def _apply_pending(self, driver: Driver) -> None:
        session = self._session
        try:
            async with self._lock:
                if model := session.pending_model:  # first, since the modes may depend on it
                    await self._apply(driver, "model", model)
                if mode := session.pending_mode:
                    before = session.model
                    await self._apply(driver, "mode", mode)
                    if model and session.model != before:  # the agent keeps a model for each mode
                        await self._apply(driver, "model", model)
            if self._session.pending_model or self._session.pending_mode:
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            if self._task is asyncio.current_task():
                self._task = None
                self._changed()

    async def _apply(self, driver: Driver, noun: Noun, wanted: str) -> None:
        try:
            await self._try(driver, noun, wanted)
        except Exception as error:
            if not isinstance(error, RoostError):
                log.exception("Switching session %s failed", self._session.id)
            # The next message was written for that model or mode, and may do harm in another.
            setattr(self._session, f"pending_{noun}", None)
            self._session.continuation = None  # it would lift the pause
            self._courier.pause("Paused because the model or mode could not be changed")
            text, now = f"Could not switch to {wanted}. {error}", time.time()
            driver.report.item(Item(f"switch-{now}", now, "notice", text, is_error=True))

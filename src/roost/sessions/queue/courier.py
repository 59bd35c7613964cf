"""Drains one session's outbox into its agent, one message at a time, and says why it waits."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from roost.model import outbox as rules
from roost.model.errors import Conflict, RoostError, Unavailable
from roost.model.message import IN_FLIGHT, Message
from roost.model.session import Failure, Hold, Session
from roost.model.transitions import TurnOutcome
from roost.providers.base import Driver, NotSent, Unconfirmed
from roost.sessions.queue.outbox import Outbox
from roost.system.tasks import Alarm, spawn

log = logging.getLogger(__name__)

RECEIPT_SECONDS = 15.0
"""How long an agent may rest without showing a message before that is unconfirmed."""
_TURN_SECONDS = 2.0  # a delivered command may start no turn at all
_STALLED_SECONDS = 3.0  # a shorter hold is just someone typing
_RETRY_SECONDS = 1.0


class Courier:
    """Hands a session's queued messages to its driver when the agent can take them, and awaits receipts."""

    def __init__(
        self, session: Session, outbox: Outbox, lock: asyncio.Lock, changed: Callable[[], None]
    ) -> None:
        self.driver: Driver | None = None
        """Set only while the agent can be driven."""
        self.held_by_driver = False
        self._session = session
        self._outbox = outbox
        self._lock = lock
        self._changed = changed
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._alarm = Alarm(changed)
        self._hold = session.hold
        self._last_sent: str | None = None
        self._turn_expected = False
        self._quiet_since: float | None = None
        self._refusal: tuple[str, float] | None = None
        self.interrupt_asked = False
        """The user has asked to stop the turn, which has yet to end."""

    def pause(self, reason: str | None) -> None:
        """Hold the queue until the user acts. None resumes it."""
        self._session.paused = reason
        self._changed()

    @contextmanager
    def interrupting(self) -> Iterator[None]:
        """Pause the queue ahead of the turn's end, and take that back if the interrupt fails.

        Should it take effect after all, `turn_ended` pauses the queue again. If the turn has ended
        meanwhile, the pause stays: the user asked to stop, and may well have been obeyed.
        """
        before = self._session.paused
        self._session.paused, self.interrupt_asked = "Paused after an interrupt", True
        try:
            yield
        except Exception:
            if self.interrupt_asked and self._session.paused:  # else the turn or the pause ended meanwhile
                self._session.paused = before
            self.interrupt_asked = False
            self._changed()
            raise

    def turn_ended(self, outcome: TurnOutcome) -> None:
        """Note a turn's end. An interrupt or an error pauses the queue: the next message may be unwanted."""
        if isinstance(outcome, Failure):
            self._session.paused = "Paused after an error"
        elif outcome == "interrupted" and not self.interrupt_asked:  # else a send may have resumed it since
            self._session.paused = "Paused after an interrupt"
        self.interrupt_asked = self._turn_expected = False

    def state_changed(self) -> None:
        self._quiet_since = None
        if self._session.state == "idle":
            self.interrupt_asked = False
        else:
            self._turn_expected = False

    def give_up(self, problem: str) -> None:
        for message in self._outbox.having(IN_FLIGHT):
            self._outbox.update(message.id, status="unconfirmed", problem=problem)
        self._turn_expected, self._quiet_since = False, None

    def stop(self) -> None:
        self.driver = None
        self._outbox.retract_announced()
        for waiting in (self._task, self._timer):
            if waiting:
                waiting.cancel()
        self._task = self._timer = None
        self._alarm.set(None)

    def settle(self) -> None:
        """Take the next step, and describe the queue in the session."""
        session, now = self._session, time.time()
        self._expire(now)
        self._outbox.end_lapsed_edits()
        if any(message.id == self._last_sent for message in self._outbox.having(("failed",))):
            self._turn_expected = False
        if not rules.needs_pause(session, self._outbox.pending, now):
            session.paused = None
        step = None if self._task else self._next_step(now)
        if isinstance(step, Message):
            self._task = spawn(self._hand_over())
        self._hold = self._aged(step, now) if isinstance(step, Hold) else None
        session.hold = rules.or_refusal(self._hold, self._outbox.messages)
        session.queue_length = len(self._outbox.messages)
        timed = (each.at for each in self._outbox.having(("queued",)) if each.at and not each.is_due(now))
        session.due_at = min(timed, default=None)
        self._alarm.set(session.due_at if self.driver else None)
        session.sending = bool(self._task or self._turn_expected or self._outbox.having(IN_FLIGHT))
        if self._timer is None and self.driver and self._is_waiting():
            self._timer = asyncio.get_running_loop().call_later(_RETRY_SECONDS / 2, self._wake)

    def _is_waiting(self) -> bool:
        """Whether the queue waits for something that only the passing of time brings."""
        unripe = self.held_by_driver and not (self._hold and self._hold.stalled)
        edited = any(message.editing_until for message in self._outbox.messages)
        return self._quiet_since is not None or self._refusal is not None or unripe or edited

    def _wake(self) -> None:
        self._timer = None
        self._changed()

    def _expire(self, now: float) -> None:
        in_flight = self._outbox.having(IN_FLIGHT)
        is_frozen = self._session.state_source == "process"  # it takes the message once it goes on
        resting = self.driver and not (self._task or is_frozen) and self._session.state in ("idle", "unknown")
        if not resting or not (in_flight or self._turn_expected):
            self._quiet_since = None
        elif self._quiet_since is None:
            self._quiet_since = now
        elif now - self._quiet_since > (RECEIPT_SECONDS if in_flight else _TURN_SECONDS):
            for message in in_flight:
                if self.driver and self._session.state == "idle" and self.driver.recall(message):
                    self._outbox.take_back(message.id)
            self.give_up("The agent did not confirm it. Look in its own window before you retry.")
        if self._refusal and now > self._refusal[1]:
            self._refusal = None

    def _next_step(self, now: float) -> Message | Hold | None:
        self.held_by_driver = False
        step = rules.next_step(
            self._session, self._outbox.messages, turn_expected=self._turn_expected, now=now
        )
        if not isinstance(step, Message):
            return step
        if self.driver is None:
            return Hold("Reconnecting to the agent")
        if "send" not in self._session.capabilities:
            return Hold(self._session.limitation or "This session cannot take messages", stalled=True)
        step = replace(step, inlines_images="images" in self._session.capabilities)
        reason = self.driver.hold(step) or (self._refusal and self._refusal[0])
        self.held_by_driver = bool(reason)
        return Hold(reason) if reason else step

    def _aged(self, hold: Hold, now: float) -> Hold:
        earlier = self._hold
        since = earlier.since if earlier and earlier.text == hold.text else now
        return Hold(
            hold.text, hold.stalled or (self.held_by_driver and now - since > _STALLED_SECONDS), since
        )

    async def _hand_over(self) -> None:
        try:
            async with self._lock:
                step = self._next_step(time.time())  # things may have changed while it waited for the lock
                message = await self._mark_as_sending(step) if isinstance(step, Message) else None
                if message and self.driver:
                    await self._send(self.driver, message)
        finally:
            if self._task is asyncio.current_task():
                self._task = None
                self._changed()

    async def _mark_as_sending(self, message: Message) -> Message | None:
        """Put on disk that a message is being sent, so that after a crash it cannot look unsent.

        While the disk is waited for it still counts as queued, and so takes no receipt. Gives None if it
        is no longer the next step by then, as when a dialog has opened.
        """
        try:
            self._outbox.announce(replace(message, status="sending", sent_at=time.time()))
            await self._outbox.synced()
        except Unavailable as error:
            self._refusal = (str(error), time.time() + _RETRY_SECONDS)
        else:
            if self._next_step(time.time()) == message:
                return self._outbox.confirm_announced()
        self._outbox.retract_announced()
        return None

    async def _send(self, driver: Driver, message: Message) -> None:
        self._last_sent, self._turn_expected = message.id, self._session.state == "idle"
        if self._turn_expected:
            self.interrupt_asked = False  # it found no turn to end, and says nothing about this one
        try:
            if message.instead_of:
                await self._go_back(driver, message.instead_of, message.created_at)
            await driver.send(message)
        except NotSent as refusal:
            self._refusal = (str(refusal), time.time() + _RETRY_SECONDS)
            self._not_sent(message, status="queued")
        except Unconfirmed as doubt:
            self._not_sent(message, status="unconfirmed", problem=str(doubt))
        except RoostError as error:
            self._not_sent(message, status="failed", problem=str(error))
        except Exception as error:
            log.exception("Sending to session %s failed", self._session.id)
            self._not_sent(message, status="unconfirmed", problem=f"Sending was cut short: {error}")

    async def _go_back(self, driver: Driver, item_id: str, asked_at: float) -> None:
        """Rewind the agent to just before an item, unless a try that was cut short has done so."""
        if (item := driver.report.stored_item(item_id)) is None:
            raise Conflict("The message that this one replaces is no longer in the conversation.")
        if item.undone:
            return
        if next(driver.report.prompts(), item).at > asked_at:
            raise Conflict("Going back would undo messages sent since. Use Edit and retry again to do that.")
        await driver.rewind(item)
        if self.interrupt_asked and self._session.paused:
            raise NotSent(self._session.paused)

    def _not_sent(self, message: Message, **changes: str) -> None:
        self._turn_expected = False
        if message in self._outbox.having(("sending",)):
            self._outbox.update(message.id, **changes)

"""One other machine: keeps its link up, its replica current, and its state true."""

import asyncio
import logging
import os
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from roost.machines import screening
from roost.machines.link import Link, LinkError
from roost.machines.protocol import (
    HEAD_BYTES,
    JUST_CONNECTED,
    MESSAGE_BYTES,
    Batch,
    Live,
    Pulse,
    Request,
    Response,
    Update,
)
from roost.machines.replica import Replica
from roost.machines.trunk import Channel, Trunk
from roost.model import events, wire
from roost.model.machine import Machine
from roost.system.tasks import first_to_end, spawn, within

log = logging.getLogger(__name__)

BEAT_SECONDS = 5.0
SILENCE_SECONDS = 15.0
_LATE_SECONDS = 1.0
_CALL_SECONDS = 600.0  # a launch may run a set-up command first
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15.0
_PAUSE_WITH_MESSAGES = 60.0


def pause_after(failures: int) -> float:
    """Spread out, so that a fleet does not come back all at once."""
    return min(_FIRST_PAUSE * 1.6 ** min(failures, 20), _LONGEST_PAUSE) * random.uniform(0.8, 1.2)


def _budget_seconds() -> float:
    try:
        return float(os.environ.get("ROOST_LINK_RETRY_SECONDS", 120))
    except ValueError:
        log.warning("ROOST_LINK_RETRY_SECONDS is not a number, so the default is used")
        return 120


async def take_pulse(trunk: Trunk, patience: float) -> Pulse:
    """A slow link that is still delivering what was sent before is not a dead one."""

    async def ask() -> Pulse:
        with trunk.open() as channel:
            await channel.send(wire.encode(Request("pulse")))
            pulse = screening.read(await channel.receive(HEAD_BYTES), Pulse)
        return replace(pulse, origin=screening.origin(pulse.origin))

    async def notice_silence() -> NoReturn:
        asked_at = time.monotonic()
        while (left := max(asked_at, trunk.heard_at) + patience - time.monotonic()) > 0:
            await asyncio.sleep(left)
        raise LinkError("It does not answer. Check that it is on, and on the network.")

    return await first_to_end(ask(), notice_silence())


@dataclass
class Reply:
    status: int
    content_type: str
    body: bytes


class Peer:
    def __init__(self, replica: Replica, link: Link) -> None:
        self.replica = replica
        self.link = link
        self.latency: float | None = None
        self.lag: float | None = None
        self.on_online: Callable[[], object] = lambda: None
        self._trunk: Trunk | None = None
        self._clock_ahead: float | None = None
        self._renewed = asyncio.Event()
        self._has_gap = asyncio.Event()
        self._tried = asyncio.Event()
        self._filling = False
        self._streamed_upto = 0
        self._task: asyncio.Task[None] | None = None

    @property
    def machine(self) -> Machine:
        return self.replica.machine

    @property
    def online(self) -> bool:
        return self.machine.state == "online"

    def start(self) -> None:
        self.change(state="connecting", since=self.machine.since or time.time(), lagging=False)
        self._task = spawn(self._keep_up())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def renew(self) -> None:
        """Try now, with a whole budget."""
        if self.machine.state == "offline":
            self.change(state="connecting")
        self._renewed.set()

    async def outcome(self) -> None:
        """Until it is online, or a try has failed."""
        if not self.online:
            self._tried.clear()
            await self._tried.wait()

    def change(self, **changes: Any) -> None:
        machine = replace(self.machine, **changes)
        if (machine.state == "online") != self.online:
            machine.since = time.time()
        if machine != self.machine:
            self.replica.describe(machine)

    def take_streamed(self, batch: Batch) -> None:
        place, epoch = self.replica.place, batch.origin.epoch
        self._streamed_upto = batch.upto
        if self._filling or epoch == place.former or (epoch == place.epoch and batch.upto < place.seq):
            return
        self._take(batch)
        if place.hole is not None or (place.owed and batch.complete):
            self._has_gap.set()

    def take_live(self, live: Live) -> None:
        if self._trunk is None or live.upto == JUST_CONNECTED:
            self.renew()
        elif not self._filling:
            self.replica.take_live(live)

    async def call(self, request: Request, body: bytes) -> Reply:
        """Returns once the replica shows what the request did."""
        with await self.open(request) as channel:
            try:
                async with asyncio.timeout(_CALL_SECONDS):
                    with suppress(LinkError):  # a refusal may come before the body has gone
                        await channel.send(body)
                    return await self.reply(channel)
            except (LinkError, TimeoutError) as error:
                unsure = f"{self.machine.name} went out of reach before it answered"
                raise LinkError(f"{unsure}. Once it is back, check whether this was done.") from error

    async def open(self, request: Request) -> Channel:
        """Nothing is kept for later: with the machine out of reach, this fails."""
        if not (self.online and self._trunk):
            raise LinkError(f"{self.machine.name} is out of reach, so nothing was done. Reconnect it first.")
        channel = self._trunk.open()
        expires = time.time() + (self._clock_ahead or 0) + SILENCE_SECONDS
        await channel.send(wire.encode(replace(request, expires=expires)))
        return channel

    async def reply(self, channel: Channel) -> Reply:
        response = screening.read(await channel.receive(HEAD_BYTES), Response)
        if response.status == 101:
            return Reply(101, "", b"")
        body = await channel.receive_bytes(MESSAGE_BYTES)
        await self.replica.reaches(self.replica.place.epoch, response.head, SILENCE_SECONDS)
        return Reply(response.status, response.content_type, body)

    async def _keep_up(self) -> None:
        failures, failing_since = 0, time.monotonic()
        while True:
            self._renewed.clear()
            error = await self._connect()
            if self.online:
                failures, failing_since = 0, time.monotonic()
            spent = error.final or time.monotonic() - failing_since >= _budget_seconds()
            self.latency = self.lag = None
            self.change(state="offline" if spent else "connecting", problem=str(error), lagging=False)
            self._tried.set()
            pause: float | None = pause_after(failures := failures + 1)
            if spent:
                pause = _PAUSE_WITH_MESSAGES if self.replica.held() and not error.final else None
            with suppress(TimeoutError):
                await within(self._renewed.wait(), pause)
                failures, failing_since = 0, time.monotonic()
                self.change(state="connecting")

    async def _connect(self) -> LinkError:
        trunk = self._trunk = Trunk()
        failure = LinkError("The link was closed.")
        try:
            await first_to_end(self.link.carry(trunk), self._use(trunk))
        except LinkError as error:
            failure = error
        except Exception as error:
            log.exception("The link to %s failed", self.machine.name)
            failure = LinkError(f"The link failed with {type(error).__name__}. See daemon.log.")
        finally:
            self._trunk = None
            trunk.fail(failure)
        return failure

    async def _use(self, trunk: Trunk) -> NoReturn:
        await self._pulse(trunk, self.link.patience)
        await first_to_end(self._beat(trunk), self._follow(trunk))
        raise AssertionError

    async def _pulse(self, trunk: Trunk, patience: float) -> Pulse:
        place, sent_at = replace(self.replica.place), time.monotonic()
        pulse = await take_pulse(trunk, patience)
        if pulse.origin.id != self.machine.id:
            raise LinkError("Another machine now answers there. Remove this one, and add that.", final=True)
        self.latency = time.monotonic() - sent_at
        self._clock_ahead = pulse.now - time.time() + min(self.latency / 2, _LATE_SECONDS)
        if pulse.origin.epoch == place.epoch and pulse.end < place.seq:
            self.replica.place.hole = -1  # its database was put back to an earlier copy
        self.change(version=pulse.origin.version, home=pulse.origin.home)
        return pulse

    async def _beat(self, trunk: Trunk) -> NoReturn:
        loop = asyncio.get_running_loop()
        while True:
            self._renewed.clear()
            late = loop.call_later(_LATE_SECONDS, lambda: self.change(lagging=self.online))
            try:
                is_current = await self._check(trunk)
            finally:
                late.cancel()
            with self.replica.log.unhurried():
                self.replica.log.append(events.LinkMeasured(self.machine.id, self.latency, self.lag))
            if is_current:
                was_online = self.online
                self.change(state="online", problem=None, lagging=False)
                if not was_online:
                    self._tried.set()
                    self.on_online()
                with suppress(TimeoutError):
                    await within(self._renewed.wait(), BEAT_SECONDS * random.uniform(0.8, 1.2))

    async def _check(self, trunk: Trunk) -> bool:
        """Whether the replica soon has all that the machine has now."""
        pulse = await self._pulse(trunk, SILENCE_SECONDS)
        before, asked_at = self.replica.place.seq, time.monotonic()
        if self.replica.place.hole is not None:
            self._has_gap.set()
        if await self.replica.reaches(pulse.origin.epoch, pulse.head, BEAT_SECONDS):
            self.lag = self.lag or 0.0
            return True
        self._has_gap.set()
        if self.replica.place.seq == before:
            self.lag = (self.lag or 0) + time.monotonic() - asked_at
        return False

    async def _follow(self, trunk: Trunk) -> NoReturn:
        while True:
            if self.link.streamed:
                await self._has_gap.wait()
            self._filling = True
            try:
                with trunk.open() as channel:
                    await self._fill(channel)
            finally:
                self._filling = False
            self._has_gap.clear()

    async def _fill(self, channel: Channel) -> None:
        await channel.send(wire.encode(Request("log", place=self.replica.place)))
        while True:
            update = screening.read(await channel.receive(MESSAGE_BYTES), Update)
            if batch := update.batch:
                self._take(batch)
            if update.live:
                self.replica.take_live(update.live)
            if self.link.streamed and batch and batch.complete and batch.upto >= self._streamed_upto:
                return
            await asyncio.sleep(0)

    def _take(self, batch: Batch) -> None:
        origin = screening.origin(batch.origin)
        self.replica.take(batch)
        if self._clock_ahead is None:
            self.change(version=origin.version, home=origin.home)
        else:
            self.lag = max(0.0, time.time() + self._clock_ahead - batch.at)

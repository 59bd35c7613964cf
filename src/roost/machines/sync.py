"""Keeps a replica current over an open link, and checks with a pulse every few seconds that it is."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

from roost.machines import screening
from roost.machines.errors import LinkError
from roost.machines.link import Link
from roost.machines.multiplexer import Channel, Multiplexer
from roost.machines.protocol import (
    BEAT_SECONDS,
    HEAD_BYTES,
    MESSAGE_BYTES,
    SILENCE_SECONDS,
    Batch,
    Live,
    Pulse,
    Request,
    Update,
)
from roost.machines.replica import Replica
from roost.model import events, wire
from roost.system.tasks import first_to_end, within

_LATE_SECONDS = 1.0


async def take_pulse(multiplexer: Multiplexer, patience: float, *, repeat_tails: bool = False) -> Pulse:
    """Ask a machine who it is and where its log ends. A slow link that still delivers is waited for."""

    async def ask() -> Pulse:
        with multiplexer.open() as channel:
            await channel.send(wire.encode(Request("pulse", repeat_tails=repeat_tails)))
            pulse = screening.read(await channel.receive(HEAD_BYTES), Pulse)
        return replace(pulse, origin=screening.origin(pulse.origin))

    async def notice_silence() -> NoReturn:
        asked_at = time.monotonic()
        while (left := max(asked_at, multiplexer.heard_at) + patience - time.monotonic()) > 0:
            await asyncio.sleep(left)
        raise LinkError("It does not answer. Check that it is on, and on the network.")

    return await first_to_end(ask(), notice_silence())


class Sync:
    """Brings one machine's log into its replica, fills gaps, and measures latency and lag."""

    def __init__(self, replica: Replica, hurry: asyncio.Event, on_online: Callable[[], None]) -> None:
        """Setting `hurry` brings the next pulse forward."""
        self.latency: float | None = None
        self.lag: float | None = None
        self.clock_ahead: float | None = None
        self.is_filling = False
        """The log comes from the machine itself, so what a stream brings is passed over."""
        self._replica = replica
        self._hurry = hurry
        self._on_online = on_online
        self._has_gap = asyncio.Event()
        self._streamed_upto = 0
        self._has_missed_text = False

    async def run(self, multiplexer: Multiplexer, link: Link) -> None:
        """Keep the replica current over this multiplexer. It ends only with a `LinkError`."""
        try:
            await self._pulse(multiplexer, link.patience)
            await first_to_end(self._beat(multiplexer), self._follow(multiplexer, link.streamed))
        finally:
            self.latency = self.lag = None

    def take_streamed(self, batch: Batch) -> None:
        cursor, epoch = self._replica.cursor, batch.origin.epoch
        self._streamed_upto = batch.upto
        if self.is_filling or epoch == cursor.former or (epoch == cursor.epoch and batch.upto < cursor.seq):
            return
        self._take(batch)
        if cursor.hole is not None or (cursor.owed and batch.complete):
            self._has_gap.set()

    def take_streamed_live(self, live: Live) -> None:
        """Take live text from the fleet. What a batch has overtaken on the way is asked for again."""
        if not self.is_filling:
            self._replica.take_live(live)
        if self.is_filling or live.upto < self._replica.cursor.seq:
            self._has_missed_text |= bool(live.tails or live.dropped)

    async def _pulse(self, multiplexer: Multiplexer, patience: float) -> Pulse:
        cursor, sent_at = replace(self._replica.cursor), time.monotonic()
        has_missed, self._has_missed_text = self._has_missed_text, False
        pulse = await take_pulse(multiplexer, patience, repeat_tails=has_missed)
        if pulse.origin.id != self._replica.machine.id:
            raise LinkError("Another machine now answers there. Remove this one, and add that.", final=True)
        self.latency = time.monotonic() - sent_at
        self.clock_ahead = pulse.now - time.time() + min(self.latency / 2, _LATE_SECONDS)
        if pulse.origin.epoch == cursor.epoch and pulse.end < cursor.seq:
            self._replica.cursor.hole = -1  # its database was put back to an earlier copy
        self._replica.describe(version=pulse.origin.version, home=pulse.origin.home)
        return pulse

    async def _beat(self, multiplexer: Multiplexer) -> NoReturn:
        loop, replica = asyncio.get_running_loop(), self._replica
        while True:
            self._hurry.clear()
            late = loop.call_later(_LATE_SECONDS, lambda: replica.describe(lagging=replica.online))
            try:
                is_current = await self._check(multiplexer)
            finally:
                late.cancel()
            with replica.log.unhurried():
                replica.log.append(events.LinkMeasured(replica.machine.id, self.latency, self.lag))
            if is_current:
                was_online = replica.online
                replica.describe(state="online", problem=None, lagging=False)
                if not was_online:
                    self._on_online()
                with suppress(TimeoutError):
                    await within(self._hurry.wait(), BEAT_SECONDS * random.uniform(0.8, 1.2))

    async def _check(self, multiplexer: Multiplexer) -> bool:
        """Whether the replica soon has all that the machine has now."""
        pulse = await self._pulse(multiplexer, SILENCE_SECONDS)
        before, asked_at = self._replica.cursor.seq, time.monotonic()
        if self._replica.cursor.hole is not None:
            self._has_gap.set()
        if await self._replica.reaches(pulse.origin.epoch, pulse.head, BEAT_SECONDS):
            self.lag = self.lag or 0.0
            return True
        self._has_gap.set()
        if self._replica.cursor.seq == before:
            self.lag = (self.lag or 0) + time.monotonic() - asked_at
        return False

    async def _follow(self, multiplexer: Multiplexer, streamed: bool) -> NoReturn:
        while True:
            if streamed:
                await self._has_gap.wait()
            self.is_filling = True
            try:
                with multiplexer.open() as channel:
                    await self._fill(channel, streamed)
            finally:
                self.is_filling = False
            self._has_gap.clear()

    async def _fill(self, channel: Channel, streamed: bool) -> None:
        await channel.send(wire.encode(Request("log", place=self._replica.cursor)))
        while True:
            update = screening.read(await channel.receive(MESSAGE_BYTES), Update)
            if batch := update.batch:
                self._take(batch)
            if update.live:
                self._replica.take_live(update.live)
            if streamed and batch and batch.complete and batch.upto >= self._streamed_upto:
                return
            await asyncio.sleep(0)

    def _take(self, batch: Batch) -> None:
        origin = screening.origin(batch.origin)
        self._replica.take(batch)
        if self.clock_ahead is None:
            self._replica.describe(version=origin.version, home=origin.home)
        else:
            self.lag = max(0.0, time.time() + self.clock_ahead - batch.at)

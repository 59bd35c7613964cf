"""Multiplexers over NATS. Core NATS may drop a message, so each is numbered, and a gap ends the call."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, NoReturn

from roost.machines.errors import LinkError
from roost.machines.fleet.connection import Connection
from roost.machines.gateway import Gateway
from roost.machines.multiplexer import Multiplexer
from roost.machines.protocol import BEAT_SECONDS, SILENCE_SECONDS
from roost.system.tasks import first_to_end, spawn

if TYPE_CHECKING:
    from nats.aio.msg import Msg

_NUMBER_BYTES = 8
_HANG_UP = b"\xff" * _NUMBER_BYTES
_MOST_WATCHERS = 1000


class _End:
    def __init__(
        self, connection: Connection, multiplexer: Multiplexer, subject: str, reply: str = ""
    ) -> None:
        self.multiplexer = multiplexer
        self._connection = connection
        self._subject = subject
        self._reply = reply
        self._expected = 0
        self._failed: asyncio.Future[LinkError] = asyncio.get_running_loop().create_future()

    async def take(self, message: "Msg") -> None:
        try:
            if not message.data:  # the server's word that nobody listens
                raise LinkError(
                    "It is not connected to the fleet. It returns once Roost runs there.", final=True
                )
            if int.from_bytes(message.data[:_NUMBER_BYTES]) != self._expected:
                raise LinkError("Its connection to the fleet was interrupted.")
            self._expected += 1
            self.multiplexer.feed(message.data[_NUMBER_BYTES:])
        except LinkError as error:
            if not self._failed.done():
                self._failed.set_result(error)

    async def run(self) -> NoReturn:
        try:
            raise await first_to_end(self._send(), self._failure(), self._connection.until_lost())
        finally:
            with suppress(LinkError), self._connection.explained():
                await self._connection.nats.publish(self._subject, _HANG_UP, self._reply)

    async def _failure(self) -> LinkError:
        return await asyncio.shield(self._failed)

    async def _send(self) -> NoReturn:
        numbers = count()
        with self._connection.explained():
            while True:
                data = await self.multiplexer.drain(self._connection.chunk_bytes)
                number = next(numbers).to_bytes(_NUMBER_BYTES)
                await self._connection.nats.publish(self._subject, number + data, self._reply)


async def call(connection: Connection, address: str, multiplexer: Multiplexer) -> NoReturn:
    """Carry a multiplexer's bytes as the watching end of a call. `address` is NAME.ID."""
    reply = f"roost.reply.{address}.{secrets.token_hex(8)}"
    end = _End(connection, multiplexer, f"roost.call.{address}", reply)
    with connection.explained():
        subscription = await connection.nats.subscribe(reply, cb=end.take)
    try:
        await end.run()
    finally:
        with suppress(LinkError), connection.explained():
            await subscription.unsubscribe()


class Answering:
    """The watched end of calls, with one multiplexer for each reply subject."""

    def __init__(
        self, connection: Connection, address: str, gateway: Gateway, on_watcher: Callable[[], None]
    ) -> None:
        self._connection = connection
        self._address = address
        self._gateway = gateway
        self._on_watcher = on_watcher
        self._ends: dict[str, _End] = {}

    async def listen(self) -> None:
        await self._connection.nats.subscribe(f"roost.call.{self._address}", cb=self._take)

    async def _take(self, message: "Msg") -> None:
        reply = message.reply
        if not reply.startswith(f"roost.reply.{self._address}.") or len(message.data) < _NUMBER_BYTES:
            return
        if reply not in self._ends:
            if message.data == _HANG_UP or len(self._ends) >= _MOST_WATCHERS:
                return
            self._ends[reply] = _End(self._connection, self._gateway.multiplexer(), reply)
            spawn(self._serve(reply))
            self._on_watcher()
        await self._ends[reply].take(message)

    async def _serve(self, reply: str) -> None:
        end = self._ends[reply]
        try:
            with suppress(LinkError):
                await first_to_end(end.run(), _until_silent(end.multiplexer))
        finally:
            end.multiplexer.fail(LinkError("The watching machine has gone."))
            del self._ends[reply]


async def _until_silent(multiplexer: Multiplexer) -> None:
    while (left := multiplexer.heard_at + 2 * (SILENCE_SECONDS + BEAT_SECONDS) - time.monotonic()) > 0:
        await asyncio.sleep(left)

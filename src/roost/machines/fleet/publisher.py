"""Puts this machine's log in the stream, whether or not anyone is watching."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

from roost.machines.bookmark import Bookmark
from roost.machines.errors import LinkError
from roost.machines.fleet.connection import STREAM, Connection
from roost.machines.protocol import JUST_CONNECTED, Batch, Live
from roost.machines.source import Export, Source
from roost.model import wire

log = logging.getLogger(__name__)

PART = "Roost-Part"
"""The header `BATCH INDEX COUNT` on each chunk of a batch."""
_ACK_SECONDS = 15.0
_PURGE_SECONDS = 3.0  # a request that the permissions forbid gets no answer
_STREAM_SEQ = ("fleet", "fleet:acknowledged")
_UNMASKED = ("fleet", "fleet:published")
"""The record that protocol 1 left of its batches, which have sessions' secret arguments in full."""


class Publisher:
    """Publishes this machine's batches and live text, and remembers how far the stream has them."""

    def __init__(self, source: Source, address: str) -> None:
        self.bookmark = Bookmark(source.log, "fleet")
        self._source = source
        self._address = address
        self._export: Export | None = None
        self._unacknowledged: tuple[Batch, str] | None = None
        self._stream_seq = source.log.tables.records.get(*_STREAM_SEQ, int) or 0
        self._progressed = asyncio.Event()

    def repeat_tails(self) -> None:
        if self._export:
            self._export.repeat_tails()

    async def announce(self, connection: Connection) -> None:
        await self._publish_live(connection, Live(self._source.origin(), JUST_CONNECTED, [], [], False))

    async def drain(self) -> None:
        """Wait until all that this machine has is in the stream."""
        cursor = self.bookmark.cursor
        while cursor.seq < self._source.head or cursor.owed or cursor.hole is not None:
            self._progressed.clear()
            await self._progressed.wait()

    async def run(self, connection: Connection, on_progress: Callable[[], None]) -> NoReturn:
        await self._purge_unmasked(connection)
        try:
            with self._source.export(self.bookmark.cursor) as self._export:
                while True:
                    await self._publish_batch(connection)  # under the same ids, so the stream keeps it once
                    update = await self._export.next()
                    self._unacknowledged = (update.batch, secrets.token_hex(8)) if update.batch else None
                    await self._publish_batch(connection)
                    on_progress()
                    if update.live:
                        await self._publish_live(connection, update.live)
        finally:
            self._export = None

    async def _purge_unmasked(self, connection: Connection) -> None:
        from nats.js.errors import NotFoundError

        records, subject = self._source.log.tables.records, f"roost.log.*.{self._source.machine}"
        if records.get(*_UNMASKED, int) is None:
            return
        with connection.explained(), suppress(NotFoundError):
            try:
                await connection.nats.jetstream(timeout=_PURGE_SECONDS).purge_stream(STREAM, subject=subject)
                self.bookmark.cursor.hole = -1  # so that all is published again
            except TimeoutError:
                if await connection.was_allowed():
                    raise
                cure = f"nats stream purge {STREAM} --subject '{subject}'"
                log.warning("The stream may still hold secret arguments of sessions. Run `%s`.", cure)
        self._source.log.commit(self.bookmark.saving(), partial(records.remove, *_UNMASKED))

    async def _publish_batch(self, connection: Connection) -> None:
        if self._unacknowledged is None:
            return
        batch, name = self._unacknowledged
        data, size = wire.encode(batch), connection.chunk_bytes
        starts, is_new_stream = range(0, len(data), size), False
        for index, start in enumerate(starts):
            part = f"{name} {index} {len(starts)}"
            seq, is_duplicate = await self._publish(connection, part, data[start : start + size])
            if not is_duplicate:
                is_new_stream |= seq <= self._stream_seq
                self._stream_seq = seq
        self._unacknowledged, cursor = None, self.bookmark.cursor
        changed = cursor.advance(batch)
        if is_new_stream and not batch.census:
            cursor.hole = -1
        keep_seq = partial(self._source.log.tables.records.put, *_STREAM_SEQ, self._stream_seq)
        self._source.log.append(self.bookmark.saving(changed), keep_seq)
        self._progressed.set()

    async def _publish(self, connection: Connection, part: str, chunk: bytes) -> tuple[int, bool]:
        from nats.js.errors import NoStreamResponseError

        with connection.explained():
            try:
                headers = {PART: part, "Nats-Msg-Id": part}
                subject = f"roost.log.{self._address}"
                ack = await connection.nats.jetstream().publish(subject, chunk, _ACK_SECONDS, headers=headers)
            except NoStreamResponseError as error:
                cure = "Join a machine that may watch the fleet, which makes it"
                raise LinkError(f"The server has no stream {STREAM} yet. {cure}.") from error
        return ack.seq, bool(ack.duplicate)

    async def _publish_live(self, connection: Connection, live: Live) -> None:
        """Publish the text being generated. What is too long goes in several messages that add up."""
        most = connection.chunk_bytes // 8  # a character takes six bytes in JSON at worst
        messages = [wire.encode(live)]
        if len(messages[0]) > connection.chunk_bytes:
            messages = [wire.encode(Live(live.origin, live.upto, [], live.dropped, live.whole))]
            for tail in live.tails:
                for start in range(0, len(tail.text), most):
                    piece = replace(
                        tail, text=tail.text[start : start + most], append=tail.append or start > 0
                    )
                    messages.append(wire.encode(Live(live.origin, live.upto, [piece], [], False)))
        with connection.explained():
            for message in messages:
                await connection.nats.publish(f"roost.live.{self._address}", message)

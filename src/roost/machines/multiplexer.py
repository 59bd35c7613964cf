"""Many channels of messages on one ordered stream of bytes. It does no I/O: a link feeds and drains it.

Each channel has a window of its own, so a stalled terminal holds up neither the log nor an approval, and
neither end ever buffers more than it agreed to.
"""

import asyncio
import struct
import time
from collections import deque
from collections.abc import Callable
from enum import IntEnum
from typing import Self

from roost.machines.errors import LinkError, garbled

_HEADER = struct.Struct("!IBI")  # channel, kind, length
_PIECE_BYTES = 32 * 1024
_WINDOW_BYTES = 512 * 1024
_MOST_CHANNELS = 256


class _Kind(IntEnum):
    OPEN = 0
    PART = 1
    BYTES = 2
    TEXT = 3
    CREDIT = 4  # for half a window
    CLOSE = 5


class Closed(LinkError):
    def __init__(self) -> None:
        super().__init__("The other machine closed the connection. Try again.")


class Multiplexer:
    """One end of a stream of bytes, which it splits into channels."""

    def __init__(self, accept: Callable[["Channel"], object] | None = None) -> None:
        """Only the end without `accept` opens channels."""
        self.heard_at = time.monotonic()
        self.failure: LinkError | None = None
        self._accept = accept
        self._channels: dict[int, Channel] = {}
        self._last_number = 0
        self._incoming = bytearray()
        self._outgoing = bytearray()
        self._has_outgoing = asyncio.Event()

    def open(self) -> "Channel":
        if self.failure:
            raise LinkError(str(self.failure))
        if len(self._channels) >= _MOST_CHANNELS:
            raise LinkError(f"{_MOST_CHANNELS} requests and views are open on that machine. Close some.")
        self._last_number += 1
        channel = self._channels[self._last_number] = Channel(self, self._last_number)
        self.write(channel.number, _Kind.OPEN)
        return channel

    def feed(self, data: bytes) -> None:
        self.heard_at = time.monotonic()
        self._incoming += data
        while len(self._incoming) >= _HEADER.size:
            number, kind, length = _HEADER.unpack_from(self._incoming)
            if length > _PIECE_BYTES or kind > max(_Kind):
                raise garbled("bytes that are not Roost's")
            if len(self._incoming) < (end := _HEADER.size + length):
                return
            piece = bytes(self._incoming[_HEADER.size : end])
            del self._incoming[:end]
            self._dispatch(number, _Kind(kind), piece)

    async def drain(self, most: int = _WINDOW_BYTES) -> bytes:
        while not self._outgoing:
            self._has_outgoing.clear()
            await self._has_outgoing.wait()
        data = bytes(self._outgoing[:most])
        del self._outgoing[:most]
        return data

    def fail(self, error: LinkError) -> None:
        self.failure = self.failure or error
        while self._channels:
            self._channels.popitem()[1].end()

    def write(self, number: int, kind: _Kind, piece: bytes = b"") -> None:
        self._outgoing += _HEADER.pack(number, kind, len(piece)) + piece
        self._has_outgoing.set()

    def forget(self, number: int) -> None:
        if self._channels.pop(number, None):
            self.write(number, _Kind.CLOSE)

    def _dispatch(self, number: int, kind: _Kind, piece: bytes) -> None:
        if kind is _Kind.OPEN:
            if not self._accept or number in self._channels or len(self._channels) >= _MOST_CHANNELS:
                raise garbled("a request that it may not make")
            self._channels[number] = Channel(self, number)
            self._accept(self._channels[number])
        elif channel := self._channels.get(number):
            if kind is _Kind.CLOSE:
                self._channels.pop(number).end()
            else:
                channel.deliver(kind, piece)


class Channel:
    """A two-way sequence of messages in a multiplexer, with its own flow control."""

    def __init__(self, multiplexer: Multiplexer, number: int) -> None:
        self.number = number
        self.ended = asyncio.Event()
        self._multiplexer = multiplexer
        self._pieces: deque[tuple[_Kind, bytes]] = deque()
        self._parts = bytearray()
        self._credit = _WINDOW_BYTES
        self._granted = _WINDOW_BYTES
        self._consumed = 0
        self._changed = asyncio.Event()
        self._sending = asyncio.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        self._multiplexer.forget(self.number)
        self.end()

    async def send(self, message: bytes | str) -> None:
        data, kind = (message, _Kind.BYTES) if isinstance(message, bytes) else (message.encode(), _Kind.TEXT)
        async with self._sending:
            for start in range(0, len(data) or 1, _PIECE_BYTES):
                piece = data[start : (end := start + _PIECE_BYTES)]
                while self._credit < _cost(piece) or self.ended.is_set():
                    await self._change()
                self._credit -= _cost(piece)
                self._multiplexer.write(self.number, kind if end >= len(data) else _Kind.PART, piece)

    async def receive(self, most: int) -> bytes | str:
        while True:
            while not self._pieces:
                await self._change()
            kind, piece = self._pieces.popleft()
            self._consumed += _cost(piece)
            if self._consumed >= _WINDOW_BYTES // 2 and not self.ended.is_set():
                self._consumed -= _WINDOW_BYTES // 2
                self._granted += _WINDOW_BYTES // 2
                self._multiplexer.write(self.number, _Kind.CREDIT)
            self._parts += piece
            if len(self._parts) > most:
                raise garbled(f"a message of over {most >> 20} MiB")
            if kind is not _Kind.PART:
                data, self._parts = bytes(self._parts), bytearray()
                return data if kind is _Kind.BYTES else data.decode(errors="replace")

    async def receive_bytes(self, most: int) -> bytes:
        message = await self.receive(most)
        return message if isinstance(message, bytes) else message.encode()

    def deliver(self, kind: _Kind, piece: bytes) -> None:
        if kind is _Kind.CREDIT:
            self._credit += _WINDOW_BYTES // 2
        else:
            self._granted -= _cost(piece)
            self._pieces.append((kind, piece))
        if self._granted < 0 or self._credit > _WINDOW_BYTES:
            raise garbled("more than was asked for")
        self._changed.set()

    def end(self) -> None:
        self.ended.set()
        self._changed.set()

    async def _change(self) -> None:
        if self.ended.is_set():
            raise LinkError(str(self._multiplexer.failure)) if self._multiplexer.failure else Closed()
        self._changed.clear()
        await self._changed.wait()


def _cost(piece: bytes) -> int:
    return len(piece) + 64  # so that empty messages fill a window too

"""Requests to another machine's API. None is kept for later: with the machine out of reach, it fails."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from roost.machines import screening
from roost.machines.errors import LinkError
from roost.machines.multiplexer import Channel
from roost.machines.peer import Peer
from roost.machines.protocol import HEAD_BYTES, MESSAGE_BYTES, SILENCE_SECONDS, Request, Response
from roost.model import wire

_CALL_SECONDS = 600.0  # a launch may run a set-up command first


@dataclass
class Reply:
    status: int
    content_type: str
    body: bytes


async def call(peer: Peer, request: Request, body: bytes) -> Reply:
    """Make an HTTP request of a machine. The reply is given once the replica shows what it did."""
    with await begin(peer, request) as channel:
        try:
            async with asyncio.timeout(_CALL_SECONDS):
                with suppress(LinkError):  # a refusal may come before the body has gone
                    await channel.send(body)
                return await reply(peer, channel)
        except (LinkError, TimeoutError) as error:
            unsure = f"{peer.machine.name} went out of reach before it answered"
            raise LinkError(f"{unsure}. Once it is back, check whether this was done.") from error


async def begin(peer: Peer, request: Request) -> Channel:
    if not (peer.online and peer.multiplexer):
        raise LinkError(f"{peer.machine.name} is out of reach, so nothing was done. Reconnect it first.")
    channel = peer.multiplexer.open()
    expires = time.time() + (peer.sync.clock_ahead or 0) + SILENCE_SECONDS
    await channel.send(wire.encode(replace(request, expires=expires)))
    return channel


async def reply(peer: Peer, channel: Channel) -> Reply:
    response = screening.read(await channel.receive(HEAD_BYTES), Response)
    if response.status == 101:
        return Reply(101, "", b"")
    body = await channel.receive_bytes(MESSAGE_BYTES)
    await peer.replica.reaches(peer.replica.cursor.epoch, response.head, SILENCE_SECONDS)
    return Reply(response.status, response.content_type, body)

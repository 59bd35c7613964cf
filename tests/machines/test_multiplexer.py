import asyncio
import os

import pytest

from roost.machines.errors import LinkError
from roost.machines.multiplexer import Closed, Multiplexer


@pytest.fixture
async def ends():
    accepted = asyncio.Queue()
    near, far = Multiplexer(), Multiplexer(accepted.put_nowait)

    async def carry(source, sink):
        while True:
            sink.feed(await source.drain(999))

    tasks = [asyncio.create_task(carry(*pair)) for pair in ((near, far), (far, near))]
    yield near, accepted
    for task in tasks:
        task.cancel()


async def test_messages_keep_their_bounds_and_kinds_to_the_end(ends):
    near, accepted = ends
    messages = [b"", "", "가" * 40_000, os.urandom(100_000)]
    with near.open() as channel:
        for message in messages:
            await channel.send(message)
    far = await accepted.get()
    assert [await far.receive(2**20) for _ in messages] == messages
    with pytest.raises(Closed):
        await far.receive(1)


async def test_a_channel_that_is_not_read_holds_up_only_its_own_sender(ends):
    near, accepted = ends
    flood = os.urandom(3_000_000)
    flooding = asyncio.create_task(near.open().send(flood))
    stalled = await accepted.get()
    await near.open().send("urgent")
    assert await (await accepted.get()).receive(100) == "urgent"
    assert not flooding.done()
    assert await stalled.receive(len(flood)) == flood


async def test_a_message_over_the_limit_is_refused(ends):
    near, accepted = ends
    await near.open().send(bytes(100_001))
    with pytest.raises(LinkError, match="a message of over"):
        await (await accepted.get()).receive(100_000)


async def test_a_far_end_may_not_open_channels_overrun_a_window_or_send_noise():
    opening = Multiplexer()
    channel = opening.open()
    opened = await opening.drain()
    await channel.send(bytes(30_000))
    piece = await opening.drain()
    for data, cause in (
        (opened, "may not make"),
        (piece * 20, "more than was asked"),
        (b"\xff" * 9, "not Roost's"),
    ):
        watching = Multiplexer()
        watching.open()
        with pytest.raises(LinkError, match=cause):
            watching.feed(data)

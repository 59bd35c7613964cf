"""The holder's protocol, which daemons of later versions must still speak."""

import asyncio
import random

import pytest

from roost.terminal import holder
from roost.terminal.link import start_holder
from tests.terminal.support import shows


def test_the_wire_format_stays_as_released():
    assert holder.frame(holder.REPLY, 2, data=b"hi") == bytes.fromhex("04 0000000a 0000000000000002 6869")


def test_frames_survive_any_split():
    chance = random.Random(1)
    frames = [(chance.randrange(256), chance.randbytes(chance.randrange(50))) for _ in range(500)]
    data = b"".join(holder.frame(kind, data=payload) for kind, payload in frames)
    buffer, taken = bytearray(), []
    while data:
        cut = chance.randint(1, 70)
        buffer += data[:cut]
        data = data[cut:]
        while received := holder.take_frame(buffer):
            taken.append(received)
    assert taken == frames


def test_an_oversized_frame_is_refused_from_its_header():
    with pytest.raises(ValueError, match="over the limit"):
        holder.take_frame(bytearray(b"\x02\xff\xff\xff\xff"))


def test_the_ring_keeps_exactly_the_newest_bytes():
    chance, ring = random.Random(2), holder.Ring()
    data = chance.randbytes(holder.RING_LIMIT + 1_000_000)
    while ring.end < len(data):
        ring.append(data[ring.end : ring.end + chance.choice([1, 4096, ring.BLOCK, 300_001])])
    kept = b""
    while ring.start + len(kept) < ring.end:
        kept += ring.read(ring.start + len(kept), ring.end)
    assert kept == data[-holder.RING_LIMIT :]
    ring.trim(ring.end)
    assert len(ring.blocks) <= 1


async def test_malformed_frames_cost_the_program_nothing(host):
    folder, chance = host.folder(), random.Random(3)
    await start_holder(folder, host.spec(["cat"]))
    kinds = [holder.ATTACH, holder.RESIZE, holder.REPLY, holder.HANG_UP, holder.ACKNOWLEDGE, holder.SYNC, 99]

    def nonsense():
        values = chance.choices([0, 1, -1, 80, 65535, 2**63 - 1, -(2**63)], k=chance.randrange(6))
        return holder.frame(chance.choice(kinds), *values, data=chance.randbytes(chance.randrange(3)))

    for _ in range(300):
        reader, writer = await asyncio.open_unix_connection(folder.socket_path(holder.SOCKET_NAME))
        greeting = holder.frame(holder.ATTACH, 0, 0) * chance.randrange(2)
        writer.write(greeting + nonsense() + nonsense() + chance.randbytes(chance.randrange(9)))
        writer.write_eof()
        await reader.read()
        writer.close()
    runtime, _ = await host.attach(folder)
    viewer = runtime.add_viewer()
    viewer.set_size(80, 24)
    viewer.type(b"alive")
    await shows(runtime, "alive")

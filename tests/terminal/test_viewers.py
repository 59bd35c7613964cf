"""What viewers see, and what their keys and sizes do."""

import asyncio

import pytest

from roost.model.errors import Invalid
from roost.system.tasks import within
from roost.terminal import link, viewers
from roost.terminal.viewers import Reset, Resized
from tests.terminal.support import Mirror, python, sh, shows, until

LINE = "\x1b[32m%07d\x1b[0m 한글 출력 \x1b[1;38;5;208m색깔\x1b[0m and some plain text to fill the line\r\n"
ECHO = 'out(b"up ")\nwhile True: out(os.read(0, 4096).replace(b"\\x1b", b"^"))'


def flood(count):
    lines = f'out("".join({LINE!r} % n for n in range({count})).encode())'
    return python(f'out(b"up"); os.read(0, 1); {lines}; out(b"end"); input()')


async def test_a_viewer_starts_with_the_size_and_a_snapshot_and_ends_with_the_program(host):
    runtime, _ = await host.launch(sh("seq 1000; read x; echo bye"), cols=50, rows=10)
    await until(lambda: runtime.screen.lines()[-2] == "1000")
    viewer = runtime.add_viewer()
    assert [await viewer.next(), await viewer.next()] == [Resized(50, 10), Reset()]
    runtime.write(b"\r")
    assert b"\r\n".join(b"%d" % n for n in range(1, 1001)) in await viewer.next()
    live = b""
    while (data := await viewer.next()) is not None:
        live += data
    assert live == b"\r\nbye\r\n"
    late = await Mirror(runtime.add_viewer()).read_until("bye")
    assert await late.step() is None


async def test_a_reading_viewer_gets_a_flood_byte_exact(host, monkeypatch):
    monkeypatch.setattr(viewers, "PATIENCE_SECONDS", 60)
    runtime, _ = await host.launch(flood(220_000))
    await shows(runtime, "up")
    mirror = await Mirror(runtime.add_viewer()).read_until("up")
    mirror.viewer.type(b"x")
    while "end" not in mirror.screen.text():
        await mirror.step()
        await asyncio.sleep(0.004)  # slower than the program
    assert len(mirror.live) > 20_000_000
    assert mirror.live == "".join(LINE % n for n in range(220_000)).encode() + b"end"
    assert mirror.resets == 1


async def test_a_flood_goes_in_slices_and_stays_exact_while_another_session_is_typed_into(host, monkeypatch):
    monkeypatch.setattr(link, "_TYPING_SECONDS", 600)
    monkeypatch.setattr(viewers, "PATIENCE_SECONDS", 60)
    (runtime, _), (other, _) = await host.launch(flood(5000)), await host.launch(python(ECHO))
    await shows(runtime, "up")
    mirror = await Mirror(runtime.add_viewer()).read_until("up")
    feed, sizes = runtime.screen.feed, []
    monkeypatch.setattr(runtime.screen, "feed", lambda data: sizes.append(len(data)) or feed(data))
    runtime.write(b"x")
    other.write(b"k")
    await mirror.read_until("end")
    assert mirror.live == "".join(LINE % n for n in range(5000)).encode() + b"end"
    assert max(sizes) < 2100


async def test_a_stalled_viewer_holds_no_output_and_gets_a_new_snapshot(host):
    runtime, _ = await host.launch(flood(40_000))
    stalled = await Mirror(runtime.add_viewer()).read_until("up")
    stalled.live.clear()
    runtime.write(b"x")
    await shows(runtime, "end")
    await stalled.read_until("end")
    assert (stalled.resets, stalled.live) == (2, b"")
    assert stalled.screen.lines() == runtime.screen.lines()


async def test_a_viewer_who_joins_inside_a_character_sees_it_whole(host):
    code = 'data = "한글".encode(); out(data[:4]); os.read(0, 1); out(data[4:]); input()'
    runtime, _ = await host.launch(python(code))
    await shows(runtime, "한")
    mirror = await Mirror(runtime.add_viewer()).read_until("한")
    runtime.write(b"x")
    await mirror.read_until("글")
    assert mirror.screen.text() == runtime.screen.text() == "한글"


async def test_viewers_see_no_query_even_when_it_comes_byte_by_byte(host):
    queries = b"\x1b[c\x1b[>c\x1b[6n\x1b[?2026$p\x1b[>0q\x1b[?u\x1b]11;?\x1b\\\x1b]4;1;?\x07\x1b[18t"
    output = b"a" + queries + b"\x1b]7501;?\x07\x1b[1mb\x1b]7501;state=idle\x1b\\" + b"\x1b[2 qend"
    code = (
        f'out(b"up"); os.read(0, 1)\nfor byte in {output!r}: out(bytes([byte])); time.sleep(0.001)\ninput()'
    )
    runtime, _ = await host.launch(python(code))
    mirror = await Mirror(runtime.add_viewer()).read_until("up")
    mirror.live.clear()
    runtime.write(b"x")
    await mirror.read_until("end")
    assert mirror.live == b"a\x1b[1mb\x1b[2 qend"


async def test_the_size_follows_the_last_typist_and_returns_when_they_leave(host):
    runtime, _ = await host.launch(["cat"])

    async def size():
        await runtime.sync()
        return runtime.screen.size

    desk, phone = runtime.add_viewer(), runtime.add_viewer()
    desk.set_size(200, 50)
    phone.set_size(40, 20)
    assert await size() == (120, 36)
    desk.claim_size()
    assert await size() == (200, 50)
    phone.type(b"\x1b[I\x1b[<35;3;4M\x1b[<64;3;4M")
    phone.set_size(41, 20)
    assert await size() == (200, 50)
    assert runtime.last_typed_at == float("-inf")
    phone.type(b"x")
    assert await size() == (41, 20)
    assert runtime.last_typed_at > 0
    phone.set_size(60, 15)
    assert await size() == (60, 15)
    phone.close()
    assert await size() == (200, 50)
    assert await phone.next() is None
    desk.close()
    assert await size() == (200, 50)


async def test_the_program_and_other_viewers_learn_the_size_before_the_key(host):
    runtime, _ = await host.launch(sh("read x; stty size; read x"))
    watcher = await Mirror(runtime.add_viewer()).read_until("")
    typist = runtime.add_viewer()
    typist.set_size(77, 21)
    typist.type(b"\r")
    assert await watcher.step() == Resized(77, 21)
    await watcher.read_until("21 77")


async def test_bad_sizes_and_huge_pastes_are_refused(host):
    viewer = (await host.launch(["cat"]))[0].add_viewer()
    for size in [(0, 10), (80, -1), (100_000, 24), (80.5, 24), ("80", 24), (None, None)]:
        with pytest.raises(Invalid):
            viewer.set_size(*size)
    with pytest.raises(Invalid, match="1 MiB"):
        viewer.type(b"x" * (viewers.TYPING_LIMIT + 1))


async def test_keys_wait_for_exclusive_input_and_a_viewers_own_answers_are_dropped(host):
    runtime, _ = await host.launch(python(ECHO))
    await shows(runtime, "up")
    viewer = runtime.add_viewer()
    async with runtime.exclusive_input():
        runtime.write(b"mess")
        viewer.type(b"-key")
        await runtime.sync()
        runtime.write(b"age")
    for data in (b"\x1b[?1;2c", b"\x1b]52;c;YQ==\x07", b"\x1b", b"\x1b[?997;1n\x1b[A", b"\x1b[27u"):
        viewer.type(data)
    await shows(runtime, "up message-key^^[A^[27u")


async def test_a_cancelled_wait_loses_nothing(host):
    runtime, _ = await host.launch(["cat"])
    mirror = await Mirror(runtime.add_viewer()).read_until("")
    with pytest.raises(TimeoutError):
        await within(mirror.viewer.next(), 0.01)
    mirror.viewer.type(b"x")
    assert await mirror.step() == b"x"

"""Side channels, and programs on pipes."""

import asyncio
import json
import socket

import pytest

from roost.terminal import holder
from roost.terminal.runtime import SideRecord
from roost.terminal.spec import Channel
from tests.terminal.support import sh, until

CHANNELS = [Channel("hooks"), Channel("herdr", {"result": {"type": "ok"}})]


@pytest.fixture
async def session(host):
    return await host.launch(["cat"], channels=CHANNELS)


async def connect(runtime, name):
    return await asyncio.open_unix_connection(runtime.folder.socket_path(name))


async def test_a_request_is_answered_before_the_hang_up(session):
    runtime, heard = session
    reader, writer = await connect(runtime, "hooks")
    writer.write(b"one\ntwo\n")
    await until(lambda: heard.lines == [b"one", b"two"])
    assert runtime.open_connections == {1}
    runtime.reply(1, b"x" * 2_000_000)
    runtime.hang_up(1)
    assert await reader.read() == b"x" * 2_000_000
    await until(lambda: heard.records[-1] == SideRecord("hooks", 1, "close"))
    assert runtime.open_connections == set()
    runtime.reply(1, b"late")
    await runtime.sync()
    writer.close()


async def test_hooks_that_write_and_leave_keep_their_order(session):
    runtime, heard = session
    lines = [b"%d" % number + b" " * (300_000 if number % 50 == 0 else 0) for number in range(400)]

    def write_all():
        for line in lines:
            with socket.socket(socket.AF_UNIX) as hook:
                hook.connect(runtime.folder.socket_path("hooks"))
                hook.sendall(line)

    await asyncio.to_thread(write_all)
    await until(lambda: len(heard.records) == 3 * len(lines))
    assert heard.lines == lines


async def test_a_waiting_request_outlives_the_daemon(host, session):
    runtime, heard = session
    reader, writer = await connect(runtime, "hooks")
    _, leaver = await connect(runtime, "hooks")
    writer.write(b"may I?\n")
    await until(lambda: heard.lines and len(runtime.open_connections) == 2)
    runtime.acknowledge(runtime.progress)
    await runtime.detach()
    leaver.close()
    await leaver.wait_closed()

    runtime, heard = await host.attach(runtime.folder, runtime.progress)
    await until(lambda: heard.records)
    assert heard.records == [SideRecord("hooks", 2, "close")]
    assert runtime.open_connections == {1}
    runtime.reply(1, b"yes\n")
    assert await reader.readline() == b"yes\n"
    writer.close()


@pytest.mark.parametrize("daemon", ["absent", "silent"])
async def test_the_holder_answers_for_a_daemon_that_does_not(host, session, daemon):
    runtime, heard = session
    if daemon == "absent":
        await runtime.detach()
    for request, extra in [(b'{"id":"a:1"}', {"id": "a:1"}), (b"not json", {}), (b"[" * 100_000, {})]:
        reader, writer = await connect(runtime, "herdr")
        writer.write(request)
        writer.write_eof()
        assert json.loads(await reader.read()) == {"result": {"type": "ok"}, **extra}
        writer.close()
    if daemon == "absent":
        runtime, heard = await host.attach(runtime.folder)
    await until(lambda: len(heard.lines) == 3)


async def test_an_overlong_line_closes_only_its_connection(session):
    runtime, heard = session
    _, writer = await connect(runtime, "hooks")
    writer.write(b"x" * holder.LINE_LIMIT + b"\n" + b"y" * (holder.LINE_LIMIT + 1))
    await until(lambda: len(heard.records) == 3)
    assert [(each.kind, len(each.data)) for each in heard.records] == [
        ("open", 0),
        ("line", holder.LINE_LIMIT),
        ("close", 0),
    ]
    assert not heard.exits
    writer.close()


async def test_a_program_on_pipes_is_connection_zero(host):
    runtime, heard = await host.launch(sh("printf 'a\\nb\\n' >&2; cat; printf last"), pty=False)
    runtime.write(b"keys do not reach it\n")
    runtime.reply(0, "안녕\n".encode())
    runtime.hang_up(0)
    await until(lambda: heard.exits)
    assert heard.records == [
        SideRecord("stdio", 0, "open"),
        SideRecord("stdio", 0, "line", "안녕".encode()),
        SideRecord("stdio", 0, "line", b"last"),
        SideRecord("stdio", 0, "close"),
    ]
    assert (runtime.screen.text(), heard.exits) == ("a\nb", [0])

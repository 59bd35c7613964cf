"""What a daemon finds when it comes back."""

import asyncio
import errno
import random
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from roost.terminal import checkpoint, holder
from roost.terminal.link import start_holder
from roost.terminal.runtime import Progress, Runtime
from roost.terminal.spec import Channel
from roost.terminal.status import Status
from tests.terminal.support import Recorder, is_gone, python, sh, shows, until

HOOKS = [Channel("hooks")]
LINES = r'out(b"\x1b[?2004h" + b"".join(b"line %d %s\r\n" % (n, b"." * 60) for n in range(3000)));'
FLOOD = f'out(b"flood\\r\\n" * {holder.RING_LIMIT // 5});'
REDRAW = 'signal.signal(signal.SIGWINCH, lambda *_: out(b" drawn at %d" % os.get_terminal_size()[0]));'


async def test_nothing_is_lost_or_doubled_when_the_daemon_is_killed_again_and_again(host):
    code = """
hook = socket.socket(socket.AF_UNIX); hook.connect(os.environ["HOOKS"])
for n in range(600):
    out(("줄 %d " % n + "가" * 40 + "\\r\\n").encode() * 5)
    report("state=working:app=%d" % n); hook.sendall(b"%d\\n" % n); time.sleep(0.002)
    if n % 100 == 0: wait_for("round%d" % (n // 100))
"""
    folder, database = host.folder(), host.cwd / "told.db"
    await start_holder(
        folder, host.spec(python(code), channels=HOOKS, env={"HOOKS": folder.socket_path("hooks")})
    )
    with closing(sqlite3.connect(database)) as store:
        store.execute("CREATE TABLE told (what, progress)")
    chance = random.Random(1)
    script = Path(__file__).with_name("crashing_daemon.py")
    for number in range(6):
        daemon = await asyncio.create_subprocess_exec(
            sys.executable, script, folder.path, database, stdout=asyncio.subprocess.PIPE
        )
        host.touch(f"round{number}")
        last = b"exit" if number == 5 else b"line %d\n" % (number * 100 + chance.randrange(20, 80))
        while not (line := await daemon.stdout.readline()).startswith(last):
            assert line
        daemon.kill()
        await daemon.communicate()

    with closing(sqlite3.connect(database)) as store:
        told = [what for (what,) in store.execute("SELECT what FROM told ORDER BY rowid")]
    for kind in ("status", "line"):
        assert [what for what in told if what.startswith(kind)] == [f"{kind} {n}" for n in range(600)]
    assert told[-1] == "exit 0 missed=False"
    runtime, _ = await host.attach(folder)
    assert runtime.screen.contents().split("\n") == [f"줄 {n // 5} " + "가" * 40 for n in range(3000)]


async def test_what_happened_during_an_outage_arrives_in_order(host):
    code = """
def hook(line):
    with socket.socket(socket.AF_UNIX) as s:
        s.connect(os.environ["HOOKS"]); s.sendall(line); s.shutdown(socket.SHUT_WR); s.recv(1)
report("state=idle"); wait_for("go")
report("state=working"); hook(b"one"); report("state=blocked"); hook(b"two"); out(b"bye"); sys.exit(3)
"""
    folder = host.folder()
    env = {"HOOKS": folder.socket_path("hooks")}
    runtime, heard = await host.launch(python(code), folder, channels=HOOKS, env=env)
    await until(lambda: heard.statuses)
    await runtime.detach()
    host.touch("go")
    await until(lambda: not psutil.pid_exists(runtime.pid))
    runtime, heard = await host.attach(folder, runtime.progress)
    assert heard.events == [
        *("working", "open", b"one", "close", "blocked", "open", b"two", "close"),
        *("caught up", "exit"),
    ]
    assert (heard.exits, runtime.screen.text(), runtime.missed_output) == ([3], "bye", False)


async def test_a_replay_answers_no_query(host):
    code = r"""
wait_for("go"); out(b"\x1b[c\x1b]7501;?\x07"); touch("asked"); out(b"got %a" % read_until(b"!")); input()
"""
    runtime, _ = await host.launch(python(code))
    await runtime.detach()
    host.touch("go")
    await host.touched("asked")
    runtime, _ = await host.attach(runtime.folder, runtime.progress)
    runtime.write(b"!")
    await shows(runtime, "got b'!'")


@pytest.mark.parametrize("cut", ["한".encode()[:2], b"\x1b]7501;state=do"])
async def test_a_checkpoint_may_fall_inside_a_character_or_a_report(host, cut):
    rest = "한".encode()[2:] + b"\x1b]7501;state=done\x07" if cut[0] > 127 else "ne\x07한".encode()
    code = LINES + f'out(b"at " + {cut!r}); touch("cut"); wait_for("go"); out({rest!r}); input()'
    runtime, _ = await host.launch(python(code))
    await host.touched("cut")
    await runtime.sync()
    await runtime.detach()
    host.touch("go")
    runtime, heard = await host.attach(runtime.folder, runtime.progress)
    await shows(runtime, "at 한")
    await until(lambda: heard.statuses == [Status("done")])


async def test_a_report_that_was_not_committed_is_told_again_after_a_checkpoint(host):
    runtime, _ = await host.launch(python('report("state=done");' + LINES + "input()"))
    await shows(runtime, "line 2999")
    await runtime.detach()
    again, heard = await host.attach(runtime.folder, Progress())
    assert heard.statuses == [Status("done")]
    assert again.screen.contents() == runtime.screen.contents()


async def test_a_replay_resizes_where_the_program_was_resized(host):
    code = r"""
while os.read(0, 1): out(b"\x1b[999C|\r\n")
"""
    runtime, _ = await host.launch(python('out(b"up\\r\\n")' + code), cols=40)
    await shows(runtime, "up")
    viewer = runtime.add_viewer()
    for count, cols in enumerate((50, 60, 70), 1):
        viewer.set_size(cols, 20)
        viewer.type(b"x")
        await until(lambda count=count: runtime.screen.text().count("|") == count)
    await runtime.detach()
    again, _ = await host.attach(runtime.folder, runtime.progress)
    assert [len(line) for line in again.screen.lines()[1:4]] == [50, 60, 70]
    assert again.screen.size == (70, 20)


@pytest.mark.parametrize("fault", ["none", "incompatible", "damaged", "missing"])
async def test_the_screen_comes_back_whatever_became_of_its_checkpoint(host, monkeypatch, fault):
    code = REDRAW + 'report("state=working");' + LINES + 'out(b"end"); input()'
    runtime, _ = await host.launch(python(code))
    await shows(runtime, "end")
    runtime.acknowledge(runtime.progress)
    await runtime.detach()
    saved = runtime.folder.path / "screen"
    if fault == "incompatible":
        monkeypatch.setattr(checkpoint, "SAVE_FORMAT", "a later library")
    elif fault == "damaged":
        saved.write_bytes(saved.read_bytes()[:200] + b"\0" * 50 + saved.read_bytes()[250:])
    elif fault == "missing":
        saved.unlink()

    again, heard = await host.attach(runtime.folder, runtime.progress)
    assert (again.missed_output, heard.statuses) == (False, [])
    assert again.progress.statuses == {"": Status("working")}
    assert again.screen.lines()[:-1] == runtime.screen.lines()[:-1]
    if fault in ("damaged", "missing"):
        await until(lambda: again.screen.text().endswith("drawn at 120"))
    else:
        assert again.screen.bracketed_paste
        assert again.screen.cursor == runtime.screen.cursor
        assert ("line 0 " in again.screen.contents()) == (fault == "none")


async def test_a_flood_with_no_daemon_stalls_nothing_and_evicts_no_side_record(host):
    code = REDRAW + 'report("state=working"); wait_for("go");' + FLOOD + 'touch("done"); input()'
    runtime, heard = await host.launch(python(code), channels=HOOKS)
    await until(lambda: heard.statuses)
    await runtime.detach()
    reader, writer = await asyncio.open_unix_connection(runtime.folder.socket_path("hooks"))
    writer.write(b"early\n")
    writer.write_eof()
    await reader.read()
    writer.close()
    host.touch("go")
    await host.touched("done")
    runtime, heard = await host.attach(runtime.folder, runtime.progress)
    assert heard.lines == [b"early"]
    assert runtime.missed_output
    assert runtime.progress.statuses == {}
    await shows(runtime, "drawn at 120")


async def test_a_flood_that_the_daemon_saw_is_not_missed(host):
    runtime, heard = await host.launch(python('report("state=working"); wait_for("go");' + FLOOD + "input()"))
    await until(lambda: heard.statuses)
    committed = runtime.progress
    host.touch("go")
    await until(lambda: runtime.progress.output > holder.RING_LIMIT * 1.3)
    runtime._link.close()  # as a crash would
    runtime, _ = await host.attach(runtime.folder, committed)
    assert not runtime.missed_output
    assert runtime.progress.statuses == {"": Status("working")}


async def test_a_frozen_daemon_does_not_stall_the_program_for_long(host):
    code = 'wait_for("go");' + FLOOD + 'out(b"end"); touch("done"); input()'
    runtime = await Runtime.launch(host.folder(), host.spec(python(code)))
    host.runtimes.append(runtime)
    host.touch("go")
    await host.touched("done")
    runtime.start(Recorder())
    await shows(runtime, "end")
    assert runtime.missed_output


async def test_the_note_is_saved_with_its_progress_when_output_pauses(host, monkeypatch):
    monkeypatch.setattr(checkpoint, "QUIET_SECONDS", 0.01)
    runtime, _ = await host.launch(["cat"])
    assert runtime.folder.read_note() is None
    runtime.note = lambda: b"\xff\nfirst"
    runtime.save_note()
    assert runtime.folder.read_note() == (b"\xff\nfirst", Progress())
    runtime.note = lambda: b"second"
    runtime.write(b"abc")
    await until(lambda: runtime.folder.read_note() == (b"second", Progress(3)))
    (runtime.folder.path / "note").write_bytes(b"6\nsec")
    assert runtime.folder.read_note() is None


async def test_a_full_disk_costs_a_checkpoint_and_no_output(host, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    runtime, _ = await host.launch(python(LINES + "input()"))
    monkeypatch.setattr("roost.terminal.checkpoint.write_private", full)
    monkeypatch.setattr("roost.terminal.folder.write_private", full)
    runtime.note = lambda: b"note"
    await shows(runtime, "line 2999")
    runtime.acknowledge(runtime.progress)
    await runtime.detach()
    runtime, _ = await host.attach(runtime.folder, runtime.progress)
    assert runtime.screen.contents().startswith("line 0 ")


async def test_release_ends_a_holder_that_this_runtime_has_left(host):
    runtime, _ = await host.launch(sh("sleep 600"))
    await runtime.detach()
    await runtime.release()
    await until(lambda: is_gone(runtime.pid) and is_gone(runtime.holder_pid))

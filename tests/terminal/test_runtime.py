"""Starting, driving and ending a program."""

import asyncio
import os
import signal
from pathlib import Path

import psutil
import pytest

from roost.model.errors import Conflict, Invalid, Unavailable
from roost.system.tasks import within
from roost.terminal import holder, status
from roost.terminal.runtime import Progress, Runtime
from roost.terminal.spec import Channel, Companion
from tests.terminal.support import ENV, Recorder, is_gone, python, sh, shows, until


async def test_a_shell_runs_commands_and_reports_its_exit(host):
    runtime, heard = await host.launch(["sh"], cols=100, rows=30, env=ENV | {"WORD": "한글"})
    runtime.write(b'echo "$WORD-$(stty size)"; exit 7\r')
    await until(lambda: heard.exits)
    assert "한글-30 100" in runtime.screen.text()
    assert heard.events == ["caught up", "exit"]
    assert heard.exits == [7]
    await runtime.release()
    assert not runtime.folder.path.exists()
    await until(lambda: is_gone(runtime.holder_pid))


async def test_the_holder_is_detached_and_keeps_the_environment_off_the_disk(host):
    runtime, _ = await host.launch(["cat"], env=ENV | {"KEY": "dummy-secret"})
    assert psutil.Process(runtime.holder_pid).ppid() != os.getpid()
    assert os.getsid(runtime.holder_pid) != os.getsid(0)
    assert runtime.folder.holder_pid() == runtime.holder_pid
    for path in [runtime.folder.path, *runtime.folder.path.iterdir()]:
        assert not path.stat().st_mode & 0o077
        assert not path.is_file() or b"dummy-secret" not in path.read_bytes()


async def test_a_program_gets_default_signals_and_no_stray_descriptor(host):
    runtime, heard = await host.launch(sh("echo up; read x; kill -PIPE $$"), channels=[Channel("hooks")])
    await shows(runtime, "up")
    assert psutil.Process(runtime.pid).num_fds() == 3
    runtime.write(b"\r")
    await until(lambda: heard.exits)
    assert heard.exits == [-signal.SIGPIPE]


async def test_control_c_reaches_the_program(host):
    runtime, heard = await host.launch(["cat"])
    runtime.write(b"\x03")
    await until(lambda: heard.exits)
    assert heard.exits == [-signal.SIGINT]


@pytest.mark.parametrize(
    ("argv", "options", "reason"),
    [
        (["no-such-program"], {}, "Cannot start no-such-program: No such file"),
        (["/"], {}, "Cannot start /: Permission denied"),
        ([], {}, "The command is empty"),
        (["cat", "a\0b"], {}, "null byte"),
        (["cat"], {"cwd": "/no/such/folder"}, "/no/such/folder does not exist"),
        (["cat"], {"cols": 0}, "not 0x36"),
        (["cat"], {"channels": [Channel("../x")]}, "cannot name a channel"),
        (["cat"], {"companions": [Companion(sh("echo port taken >&2"), "ready")]}, "ready. port taken"),
    ],
)
async def test_a_program_that_cannot_start_says_why(host, argv, options, reason):
    folder = host.folder()
    with pytest.raises(Invalid, match=reason):
        await host.launch(argv, folder, **options)
    await until(lambda: folder.holder_pid() is None)
    await host.launch(["cat"], folder)


async def test_a_running_folder_refuses_a_second_program_and_a_second_daemon(host):
    runtime, _ = await host.launch(["cat"])
    with pytest.raises(Conflict):
        await host.launch(["cat"], runtime.folder)
    with pytest.raises(Conflict):
        await Runtime.attach(runtime.folder, Progress())
    runtime.write(b"still here")
    await shows(runtime, "still here")


async def test_a_cancelled_launch_leaves_nothing_running(host):
    folder = host.folder()
    companion = Companion(sh("touch started; exec sleep 600"), "ready")
    launch = asyncio.create_task(host.launch(["cat"], folder, companions=[companion]))
    await host.touched("started")
    launch.cancel()
    await until(lambda: folder.holder_pid() is None)


async def test_a_companion_is_ready_first_and_ends_with_the_program(host):
    companion = Companion(sh("yes | head -c 2000000; echo $$ > pid; touch ready; exec sleep 600"), "ready")
    runtime, heard = await host.launch(sh("test -e ready"), companions=[companion])
    await until(lambda: heard.exits)
    assert heard.exits == [0]
    await until(lambda: is_gone(int((host.cwd / "pid").read_text())))
    assert 0 < (runtime.folder.path / "companion-0.log").stat().st_size < 2 * holder.LOG_LIMIT


async def test_stop_ends_even_a_stubborn_program_and_its_children(host):
    runtime, heard = await host.launch(sh("trap '' HUP TERM; sleep 600 & echo $! > pid; echo up; wait"))
    await shows(runtime, "up")
    await runtime.stop()
    assert heard.exits == [-signal.SIGKILL]
    await until(lambda: is_gone(int((host.cwd / "pid").read_text())))


async def test_stop_ends_the_foreground_job_of_a_shell(host):
    runtime, _ = await host.launch(["sh"])
    runtime.write(b"sh -c 'trap \"\" HUP; echo $$ > pid; touch up; exec sleep 600'\r")
    await host.touched("up")
    await runtime.stop()
    await until(lambda: is_gone(int((host.cwd / "pid").read_text())))


async def test_a_killed_holder_ends_its_own_session_only(host):
    companion = Companion(sh("echo $$ > pid; touch ready; exec sleep 600"), "ready")
    lost, heard = await host.launch(["cat"], companions=[companion])
    other, _ = await host.launch(["cat"])
    viewer = lost.add_viewer()
    os.kill(lost.holder_pid, signal.SIGKILL)
    await until(lambda: heard.exits)
    assert heard.exits == [None]
    await until(lambda: is_gone(lost.pid) and is_gone(int((host.cwd / "pid").read_text())))
    await until(lambda: lost.folder.holder_pid() is None)
    assert [await viewer.next() for _ in range(4)][-1] is None
    lost.write(b"ignored")
    await lost.sync()
    await lost.stop()
    with pytest.raises(Unavailable):
        await Runtime.attach(lost.folder, Progress())
    other.write(b"alive")
    await shows(other, "alive")


async def test_a_reused_pid_is_not_taken_for_the_holder(host):
    folder = host.folder()
    assert folder.holder_pid() is None
    folder.create()
    (folder.path / holder.PID_FILE).write_text(str(os.getpid()))
    assert folder.holder_pid() is None


async def test_a_long_non_ascii_folder_works_and_its_link_is_made_again(host):
    folder = host.folder("아주 긴 폴더 이름 " * 8)
    runtime, _ = await host.launch(["cat"], folder, channels=[Channel("hooks")])
    path = folder.socket_path("hooks")
    assert len(path.encode()) < 104
    await runtime.detach()
    Path(path).parent.unlink()
    runtime, heard = await host.attach(folder)
    _, writer = await asyncio.open_unix_connection(path)
    writer.write(b"hello\n")
    await until(lambda: heard.lines == [b"hello"])
    writer.close()
    await runtime.release()
    assert not Path(path).parent.is_symlink()


async def test_queries_asked_before_start_are_answered_in_order(host):
    code = r"""
out(b"\x1b[6n\x1b]7501;?\x07\x1b[c"); touch("asked")
open("answers", "wb").write(read_until(b"22c"))
"""
    runtime = await Runtime.launch(host.folder(), host.spec(python(code)))
    host.runtimes.append(runtime)
    await host.touched("asked")
    runtime.start(heard := Recorder())
    await until(lambda: heard.exits)
    assert (host.cwd / "answers").read_bytes() == b"\x1b[1;1R" + status.PROBE_REPLY + b"\x1b[?62;22c"


async def test_a_listener_sees_the_screen_and_progress_of_each_report_and_may_fail(host):
    seen = []

    class Failing(Recorder):
        def on_status(self, report):
            seen.append((runtime.screen.text(), runtime.progress))
            raise RuntimeError("a bug in the listener")

    script = r"printf 'a\033]7501;state=working\007b\033]7501;state=clear\007c'"
    runtime = await Runtime.launch(host.folder(), host.spec(sh(script)))
    host.runtimes.append(runtime)
    runtime.start(heard := Failing())
    await until(lambda: heard.exits)
    assert seen == [("a", Progress(22, 0, {"": status.Status("working")})), ("ab", Progress(42))]
    assert runtime.screen.text() == "abc"


async def test_sync_delivers_what_the_program_has_written(host):
    runtime, heard = await host.launch(
        python('wait_for("go"); report("state=blocked"); touch("done"); input()')
    )
    host.touch("go")
    while not (host.cwd / "done").exists():  # without yielding, so nothing is delivered meanwhile
        os.sched_yield()
    assert heard.statuses == []
    await runtime.sync()
    assert heard.statuses == [status.Status("blocked")]


async def test_input_waits_for_a_program_that_reads_late_and_is_bounded(host):
    code = """
out(b"up"); wait_for("ping"); out(b" responsive"); wait_for("go")
data = sys.stdin.buffer.read(1_000_003); out(b" %d %s" % (len(data), data[-3:])); input()
"""
    runtime, _ = await host.launch(python(code))
    await shows(runtime, "up")
    runtime.write(b"x" * 1_000_000)
    runtime.write(b"y" * (holder.INPUT_LIMIT + 1))
    runtime.write(b"end")
    synced = asyncio.create_task(runtime.sync())
    await within(runtime._link.flush(), 60)
    host.touch("ping")
    await shows(runtime, "responsive")
    assert not synced.done()
    host.touch("go")
    with pytest.raises(Unavailable, match="dropped"):
        await synced
    await shows(runtime, "1000003 end")


async def test_screen_change_tells_output_from_silence(host):
    runtime, _ = await host.launch(["cat"])
    assert not await runtime.screen_change(0.01)
    runtime.write(b"x")
    assert await runtime.screen_change(60)

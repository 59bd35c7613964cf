"""`roost run` and `roost attach`, in a real PTY."""

import os
import signal

import psutil
import pytest

from roost.cli.attach.keys import Keys
from roost.system import daemon
from roost.terminal.screen import Screen
from tests.rig.user_terminal import DETACH, UserTerminal
from tests.rig.waiting import until

MODES = (1, 25, 1000, 1003, 1004, 1006, 1049, 2004)
ASK_MODES = b"".join(b"\x1b[?%d$p" % mode for mode in MODES) + b"\x1b[?u"
USUAL_MODES = Screen(80, 24).feed(ASK_MODES)
FULL_SCREEN = (
    r"printf '\033[>1u\033[?1049h\033[>5u\033[>4;2m\033[?1;1003;1004;1006;2004h\033[?25l\033[Hfull screen';"
    "read line"
)
SIZES = "trap 'stty size' WINCH; stty size; while :; do sleep 0.05; done"


def run(roost, script, name, **options):
    return UserTerminal(roost, "run", "shell", "--name", name, "--", "sh", "-c", script, **options)


def test_a_short_lived_program_leaves_all_its_output_and_its_status(shared_roost):
    with run(shared_roost, "seq 200; exit 7", "short", earlier="$ earlier\n") as terminal:
        assert terminal.exit_status() == 7
        assert terminal.contents().split("\n") == ["$ earlier", *map(str, range(1, 201))]
        assert terminal.has_its_settings


def test_output_is_kept_for_a_socket_that_opens_after_the_end(shared_roost):
    session = shared_roost.new("shell", "seq", "200", ready="ended", attach=True)
    with shared_roost.client.socket(f"sessions/{session}/terminal", from_start=True) as socket:
        output = b"".join(frame for frame in socket if isinstance(frame, bytes))
    assert output.split() == [b"%d" % number for number in range(1, 201)]


def test_a_program_starts_at_the_cursor_until_it_names_a_row(shared_roost):
    script = r"echo one; echo two; read line; printf '\033[1;1HONE\033[5;1H'; kill $$"
    with run(shared_roost, script, "rows", earlier="$ a\n$ b\n") as terminal:
        terminal.wait_for("two")
        assert terminal.lines()[:4] == ["$ a", "$ b", "one", "two"]
        terminal.type("\r")
        assert terminal.exit_status() == 128 + signal.SIGTERM
        assert terminal.lines()[:2] == ["ONE", "two"]
        assert terminal.contents().split("\n") == ["$ a", "$ b", "ONE", "two"]


def test_keys_arrive_raw(shared_roost):
    with run(shared_roost, "stty raw -echo; echo ready; head -c 8 | od -An -tx1", "raw") as terminal:
        terminal.wait_for("ready")
        terminal.type("\x03\x1a\x13\r\x1b한")
        assert terminal.exit_status() == 0
        assert "03 1a 13 0d 1b ed 95 9c" in " ".join(terminal.contents().split())


def test_the_size_is_the_launching_terminal_s_until_another_one_types(shared_roost):
    with run(shared_roost, SIZES, "sizes", size=(90, 20)) as first:
        first.wait_for("20 90")
        first.resize(91, 21)
        first.wait_for("21 91")
        with UserTerminal(shared_roost, "attach", "sizes", size=(60, 15), earlier="$ mine\n") as second:
            second.wait_for("21 91")
            second.resize(61, 16)
            first.resize(92, 22)
            second.wait_for("22 92")
            second.type("x")
            second.wait_for("16 61")
            assert second.contents().split("\n") == ["$ mine", "20 90", "21 91", "22 92", "x16 61"]
    shared_roost.client.stop("sizes")


@pytest.mark.parametrize(("way", "status"), [("exit", 0), ("key", 0), ("signal", 143), ("holder", 1)])
def test_the_terminal_is_restored_on_every_way_out(shared_roost, way, status):
    with run(shared_roost, FULL_SCREEN, way, earlier="$ earlier\n") as terminal:
        terminal.wait_for("full screen")
        assert terminal.answers(ASK_MODES) != USUAL_MODES
        if way == "signal":
            terminal.process.terminate()
        elif way == "holder":
            psutil.Process(shared_roost.client.session(way).pid).parent().kill()
        else:
            terminal.type("\r" if way == "exit" else "\x1b[92;5u")
        assert terminal.exit_status() == status
        assert terminal.answers(ASK_MODES) == USUAL_MODES
        assert b"\x1b[>4m" in terminal.output and terminal.has_its_settings
        assert terminal.lines()[0] == "$ earlier"
        assert ("roost attach" in terminal.contents()) == (way in ("key", "signal"))


def test_a_closed_terminal_leaves_the_program_for_the_next(shared_roost):
    with run(shared_roost, FULL_SCREEN, "closed") as first:
        first.wait_for("full screen")
        modes = first.answers(ASK_MODES)
        first.close()
        assert first.exit_status() == 128 + signal.SIGHUP
    with UserTerminal(shared_roost, "attach", "closed", earlier="$ mine\n") as second:
        second.wait_for("full screen")
        until(lambda: second.answers(ASK_MODES) == modes)
        second.type(DETACH)
        assert second.exit_status() == 0
        assert second.answers(ASK_MODES) == USUAL_MODES
        assert "$ mine" in second.contents()
    assert shared_roost.client.session("closed").state != "ended"


def test_it_starts_the_daemon_again_and_goes_on(roost):
    script = (
        "echo ready; until [ -e go ]; do sleep 0.05; done; echo meanwhile; read line; echo got $line; exit 3"
    )
    with run(roost, script, "restart") as terminal:
        terminal.wait_for("ready")
        killed = daemon.running(roost.home).pid
        os.kill(killed, signal.SIGKILL)
        (roost.work / "go").touch()
        terminal.wait_for("meanwhile")
        terminal.type("this\r")
        assert terminal.exit_status() == 3
        assert terminal.contents().split("\n") == ["ready", "meanwhile", "this", "got this"]
        assert daemon.running(roost.home).pid != killed


def test_in_a_pipe_it_gives_plain_text_and_takes_input(shared_roost):
    script = r"printf '\033[31m%s\033[0m\n' $(tr a-z A-Z); exit 2"
    done = shared_roost.run("run", "shell", "--", "sh", "-c", script, input="piped")
    assert (done.returncode, done.stdout, done.stderr) == (2, "pipedPIPED\n", "")


def test_what_cannot_be_attached_to_is_refused(shared_roost):
    session = shared_roost.new("shell", "cat", ready="unknown")
    assert "own terminal" in shared_roost.refused("attach", session, env={"ROOST_SESSION": session})
    shared_roost.client.stop(session)
    assert "roost resume" in shared_roost.refused("attach", session)
    assert "no-such-program" in shared_roost.refused("run", "shell", "--", "no-such-program")


@pytest.mark.parametrize(
    "key", ["\x1c", "\x1b[92;5u", "\x1b[92;69:1u", "\x1b[8361::92;133u", "\x1b[27;5;92~"], ids=repr
)
def test_the_detach_key_is_found_in_every_encoding(key):
    assert Keys().feed(f"ab{key}cd".encode()) == (b"ab", "detach")


@pytest.mark.parametrize(
    "keys", ["\x1b", "\x1b[", "\x1b[92;1u", "\x1b[92;7u", "\x1b[92;5:3u", "\x1b[200~\x1c\x1b[201~"], ids=repr
)
def test_other_keys_and_pasted_text_pass_at_once(keys):
    assert Keys().feed(keys.encode()) == (keys.encode(), None)


def test_the_detach_key_is_found_when_reads_split_it_or_the_paste_before():
    keys = Keys()
    passed = [keys.feed(part) for part in (b"\x1b[200~a\x1b", b"[201~\x1b[92", b";5u")]
    assert passed == [(b"\x1b[200~a", None), (b"\x1b[201~", None), (b"", "detach")]


@pytest.mark.parametrize(
    "key", [b"\x1a", b"\x1b[122;5u", b"\x1b[12619::122;69u", b"\x1b[27;5;122~"], ids=repr
)
def test_ctrl_z_suspends_unless_it_is_the_program_s(key):
    assert Keys(suspends=lambda: True).feed(b"a" + key) == (b"a", "suspend")
    assert Keys(suspends=lambda: False).feed(b"a" + key) == (b"a" + key, None)


def test_a_program_that_suspends_itself_is_continued(shared_roost):
    script = "stty raw; trap 'exit 4' CONT; echo ready; head -c1; kill -TSTP 0; while :; do sleep 0.05; done"
    with run(shared_roost, script, "suspends") as terminal:
        terminal.wait_for("ready")
        terminal.type("\x1a")
        assert terminal.exit_status() == 4

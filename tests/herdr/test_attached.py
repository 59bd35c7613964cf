"""A terminal that is attached to Roost reports to the Herdr pane that it runs in."""

import os
import signal
import socket
from pathlib import Path

import pytest

from roost.system import daemon
from roost.terminal.status import StatusParser
from tests.rig.user_terminal import DETACH, UserTerminal
from tests.rig.waiting import until

REPORTS = ("pane.report_agent", "pane.report_agent_session", "pane.release_agent")


def run(roost, herdr, agent, *args, name):
    terminal = UserTerminal(roost, "run", agent, "--name", name, "--", *args, env=herdr.env())
    until(lambda: any(session.name == name for session in roost.client.sessions(history=True)))
    return terminal


def wait_for_identity(herdr, session):
    def named():
        last = (herdr.requests("pane.report_agent_session") or [{}])[-1]
        return (last.get("agent_session_id"), last.get("agent_session_path"))

    herdr.wait_for(lambda: named() == (session.native_id, session.transcript_path))


def announced(terminal):
    return [piece.status for piece in StatusParser().feed(terminal.output) if not isinstance(piece, bytes)]


def assert_released_last(herdr):
    herdr.wait_for_pane(agent=None, display_agent=None)
    reports = [request for request in herdr.log if request["method"] in REPORTS]
    assert max(reports, key=lambda request: request["params"]["seq"])["method"] == "pane.release_agent"
    assert {(each["params"]["source"], each["params"]["agent"]) for each in reports} == {("roost", "roost")}
    assert not herdr.refused


def test_the_pane_follows_a_session_across_a_restart_and_a_second_attach(roost, herdr):
    with run(roost, herdr, "demo", name="fix") as terminal:
        herdr.wait_for_pane(agent="roost", agent_status="idle", display_agent="demo", title="fix")
        wait_for_identity(herdr, roost.wait("fix", lambda now: now.native_id))
        roost.client.send("fix", f"hold {roost.work}/go")
        herdr.wait_for_pane(agent_status="working")
        os.kill(daemon.running(roost.home).pid, signal.SIGKILL)
        (roost.work / "go").touch()
        herdr.wait_for_pane(agent_status="idle")
        roost.client.send("fix", "approve")
        label = roost.wait("fix", "blocked").label
        herdr.wait_for_pane(agent_status="blocked", message=label, state_labels={"blocked": label})
        terminal.type(DETACH)
        assert terminal.exit_status() == 0
    assert_released_last(herdr)
    states = [status.state for status in announced(terminal)]
    assert states[:3] == ["idle", "working", "done"] and states[-2:] == ["blocked", "clear"]
    assert (announced(terminal)[-2].kind, announced(terminal)[-2].message) == ("permission", label)

    with UserTerminal(roost, "attach", "fix", env=herdr.env()) as terminal:
        herdr.wait_for_pane(agent_status="blocked", message=label)
        roost.answer("fix", "allow")
        herdr.wait_for_pane(agent_status="idle", state_labels=None)
        terminal.process.terminate()
        terminal.exit_status()
    assert_released_last(herdr)
    starts = [each["session_start_source"] for each in herdr.requests("pane.report_agent_session")]
    assert (starts[0], starts[-1]) == ("startup", "resume")


@pytest.mark.slow
def test_claude_code(shared_roost, herdr):
    roost = shared_roost
    with run(roost, herdr, "claude", name="claude") as terminal:
        herdr.wait_for_pane(agent_status="idle", display_agent="claude")
        first = roost.wait("claude", lambda now: now.native_id)
        wait_for_identity(herdr, first)
        roost.client.send("claude", "@@sh touch made; until [ -e go ]; do sleep 0.1; done ;; @@say All done.")
        roost.approval("claude")
        until(lambda: herdr.pane()["message"] == roost.client.session("claude").label is not None)
        assert herdr.pane()["agent_status"] == "blocked"
        roost.answer("claude", "allow")
        until((roost.work / "made").exists)
        herdr.wait_for_pane(agent_status="working", message=None)
        (roost.work / "go").touch()
        herdr.wait_for_pane(agent_status="idle")
        terminal.wait_for("● All done.")
        roost.client.send("claude", "/clear")
        second = roost.wait("claude", lambda now: now.native_id != first.native_id)
        wait_for_identity(herdr, second)
        roost.client.send("claude", "/exit")
        assert terminal.exit_status() == 0
    assert_released_last(herdr)


@pytest.mark.slow
def test_ctrl_z_gives_the_shell_back_and_fg_returns_to_the_draft(shared_roost, herdr):
    roost, env = shared_roost, herdr.env() | {"PS1": "prompt> "}
    with UserTerminal(roost, "--norc", "-i", command=["/bin/bash"], env=env) as terminal:
        terminal.type("roost run claude --name job\r")
        herdr.wait_for_pane(agent_status="idle")
        roost.wait_for_screen("job", "shortcuts")
        terminal.type("my draft")
        terminal.wait_for("my draft")
        terminal.type("\x1a")
        terminal.wait_for("Stopped")
        assert_released_last(herdr)
        assert "my draft" not in terminal.contents() and roost.client.session("job").state == "idle"
        terminal.type("fg\r")
        herdr.wait_for_pane(agent_status="idle")
        terminal.wait_for("my draft")
        terminal.type(" goes on")
        terminal.wait_for("my draft goes on")

        roost.type("job", "\x1a")  # from the dashboard, where no shell could run `fg`
        until(lambda: b"is suspended" in terminal.output and "my draft goes on" in terminal.contents())
        roost.client.stop("job")
    assert_released_last(herdr)


@pytest.mark.slow
def test_pi(shared_roost, herdr):
    roost = shared_roost
    with run(roost, herdr, "pi", name="pi") as terminal:
        herdr.wait_for_pane(agent_status="idle", display_agent="pi")
        first = roost.wait("pi", lambda now: now.native_id)
        wait_for_identity(herdr, first)
        terminal.type("@@sh until [ -e pi-go ]; do sleep 0.1; done ;; @@say All done.\r")
        herdr.wait_for_pane(agent_status="working")
        (roost.work / "pi-go").touch()
        herdr.wait_for_pane(agent_status="idle")
        terminal.type("/new\r")
        wait_for_identity(herdr, roost.wait("pi", lambda now: now.native_id != first.native_id))
        terminal.type(DETACH)
        assert terminal.exit_status() == 0
    assert_released_last(herdr)

    roost.client.stop("pi")
    roost.client.resume(
        first_id := next(s.id for s in roost.client.sessions(history=True) if s.native_id == first.native_id)
    )
    with UserTerminal(roost, "attach", first_id, env=herdr.env()) as terminal:
        herdr.wait_for_pane(agent_status="idle")
        wait_for_identity(herdr, first)
        terminal.close()
        terminal.exit_status()
    assert_released_last(herdr)
    roost.client.stop(first_id)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["claude", "pi"])
def test_a_print_mode_reports_nothing(shared_roost, herdr, agent):
    with run(shared_roost, herdr, agent, "-p", "Answer. @@say Printed.", name=f"print-{agent}") as terminal:
        assert terminal.exit_status() == 0
        assert "Printed." in terminal.contents()
    assert herdr.log == announced(terminal) == []


def test_headless_uses_report_nothing(shared_roost, herdr):
    session = shared_roost.cli("new", "demo", "--prompt", "say hello", env=herdr.env())
    shared_roost.cli("wait", session, "--state", "idle", env=herdr.env())
    shared_roost.cli("show", session, "--json", env=herdr.env())
    shared_roost.client.stop(session)
    assert shared_roost.cli("run", "shell", "--", "echo", "piped", env=herdr.env()) == "piped"
    assert herdr.log == []


@pytest.mark.parametrize("fault", ["missing", "silent", "garbled"])
def test_a_broken_socket_does_not_break_the_terminal(shared_roost, herdr, fault):
    herdr.intercept = lambda request: b"\xff{\n"
    path = herdr.socket_path if fault == "garbled" else Path(herdr.socket_path.parent, "other.sock")
    env = herdr.env() | {"HERDR_SOCKET_PATH": str(path)}
    with socket.socket(socket.AF_UNIX) as silent:
        if fault == "silent":
            silent.bind(str(path))
            silent.listen()
        with UserTerminal(
            shared_roost, "run", "shell", "--", "sh", "-c", "read n; exit $n", env=env
        ) as terminal:
            terminal.type("5\r")
            assert terminal.exit_status() == 5

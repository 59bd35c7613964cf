"""Taking over real agents that were started outside Roost."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from roost.client.transport import route
from roost.model.errors import Conflict
from roost.model.launching import TakeOver
from roost.terminal.processes import terminal_of
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import until

pytestmark = pytest.mark.slow


def outside(roost, agent, *arguments):
    return UserTerminal(roost, *arguments, command=[shutil.which(agent, path=roost.env["PATH"])])


def test_a_terminal_that_was_opened_after_the_first_look_is_found():
    terminal_of(psutil.Process())
    ends = os.openpty()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=ends[1]) as process:
        assert terminal_of(psutil.Process(process.pid)) == os.ttyname(ends[1])
    for end in ends:
        os.close(end)


@pytest.mark.parametrize(
    ("agent", "options"), [("claude", ["--model", "sonnet"]), ("codex", ["--no-daemon", "--search"])]
)
def test_it_goes_on_here_once_its_turn_has_ended(roost, agent, options):
    gate = roost.work / "gate"
    with outside(roost, "bash", "--norc", "-i") as terminal:
        terminal.type(f"ONLY_THERE=yes {agent} {' '.join(options)} '@@hold {gate}'\r")
        [session] = until(roost.client.sessions, terminal.contents)
        roost.wait(session.id, "working")
        path = route("sessions", session.id, "take-over")
        with pytest.raises(Conflict, match="middle of a turn"):
            roost.client.request("POST", path)
        with pytest.raises(Conflict, match="Another process"):
            roost.client.request("POST", path, TakeOver(pid=1))
        assert "draft" in roost.refused("resume", session.id, "--take-over")
        with ThreadPoolExecutor() as pool:
            taking = pool.submit(roost.cli, "resume", session.id, "--take-over", "--yes")
            gate.touch()
            taking.result()
        terminal.wait_for(f"roost attach {session.id}")
        terminal.type("echo the shell is back $((6 * 7))\r")
        terminal.wait_for("back 42")
        assert "Released." not in terminal.contents()  # the agent's screen is gone
    session = roost.wait(session.id, "idle")
    assert (session.external, session.args) == (False, options)
    assert psutil.Process(session.pid).environ()["ONLY_THERE"] == "yes"
    roost.ask(session.id, "@@say Here.")
    assert [text.split()[-1] for text in roost.texts(session.id, "assistant")] == ["Released.", "Here."]
    assert "@@hold" in roost.model.conversation()
    assert len(roost.client.sessions(history=True)) == 1
    assert "not watch-only" in roost.refused("resume", session.id, "--take-over", "--yes")


def test_nothing_is_ended_that_has_work_or_a_twin(roost):
    job = '@@tool Bash {"command": "sleep 600", "run_in_background": true} ;; @@say Begun.'
    with outside(roost, "claude", job, "--allowedTools", "Bash") as terminal:
        [session] = until(roost.client.sessions, terminal.contents)
        roost.wait(session.id, lambda now: now.state == "idle" and now.last_line == "Begun.")
        assert "still runs" in roost.refused("resume", session.id, "--take-over", "--yes")
        assert terminal.process.poll() is None
        terminal.process.terminate()
        roost.wait(session.id, "ended")
    with outside(roost, "claude", "-c") as first, outside(roost, "claude", "-c") as second:
        until(lambda: len(list(roost.user_home.glob(".claude/sessions/*.json"))) == 2)
        first.wait_for("Begun."), second.wait_for("Begun.")
        roost.wait(session.id, "idle")
        assert "Several processes" in roost.refused("resume", session.id, "--take-over", "--yes")
        assert first.process.poll() is second.process.poll() is None

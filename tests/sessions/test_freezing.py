"""Agents and holders that a signal has stopped."""

import psutil
import pytest

from roost.model.approval import Answer
from roost.model.errors import Conflict
from roost.terminal.processes import program_processes
from tests.rig.waiting import until


def test_a_frozen_agent_is_unknown_and_is_given_nothing_until_it_continues(shared_roost):
    roost = shared_roost
    session = roost.new("demo")
    for pid in (roost.client.session(session).pid, roost.holder_pid(session)):
        (process := psutil.Process(pid)).suspend()
        until(lambda process=process: process.status() == psutil.STATUS_STOPPED)
        roost.client.send(session, f"say {pid}")  # at once, before any regular look
        assert f"kill -CONT {pid}" in roost.wait(session, "unknown").label
        assert [message.status for message in roost.client.queue(session)] == ["queued"]
        process.resume()
        assert roost.rest(session).last_line == str(pid)

    roost.client.send(session, "approve make deploy")
    asked = roost.approval(session)
    process.suspend()
    roost.wait(session, "unknown")
    with pytest.raises(Conflict, match="Frozen"):
        roost.client.answer(session, asked.id, Answer(asked.choices[0].id))
    assert roost.client.stop(session).state == "ended"


def test_the_program_under_a_launcher_counts_and_a_tool_does_not(shared_roost):
    script = "sleep 601 > /dev/null & sleep 600; true"
    session = shared_roost.new("shell", "sh", "-c", script, ready="unknown")
    launcher = psutil.Process(shared_roost.client.session(session).pid)
    until(lambda: [child.name() for child in launcher.children()] == ["sleep", "sleep"])
    [program] = set(program_processes([launcher.pid])) - {launcher}
    assert program.cmdline() == ["sleep", "600"]
    program.suspend()
    shared_roost.wait(session, lambda now: "Frozen: sleep" in (now.label or ""))


def test_a_holder_that_was_frozen_at_the_start_is_taken_up_with_its_approval_once_it_continues(roost):
    session, doomed = roost.new("demo"), roost.new("demo")
    roost.client.send(session, "approve make deploy")
    asked = roost.approval(session)
    roost.client.send(session, "say later")
    holders = [psutil.Process(roost.holder_pid(each)) for each in (session, doomed)]
    roost.kill()
    for holder in holders:
        holder.suspend()
    roost.start()
    assert [now.state for now in roost.client.sessions()] == ["disconnected"] * 2
    assert "cannot be taken up" not in roost.home.log.read_text()  # it did not wait for an answer

    holders[0].resume()
    holders[1].kill()
    roost.wait(session, "blocked")
    assert [item.tool.status for item in roost.items(session, "tool")] == ["running"]
    assert roost.answer(session, "allow").id == asked.id
    assert roost.rest(session).last_line == "later"
    assert roost.wait(doomed, "ended").end_reason == "lost"

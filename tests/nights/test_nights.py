"""A night with the demo agent: errors, limits, a reboot and timed messages."""

import json
import os
import signal
import time

import pytest

from roost.model.continuing import PROMPT
from roost.model.requests import MessageEdit, NewMessage
from tests.rig.waiting import has_ended, until


@pytest.fixture
def roost(shared_roost):
    return shared_roost


def settings(roost, **changes):
    roost.client.request("PATCH", "workspace", {"settings": changes})


def fail(roost, scene):
    """A session whose turn has failed so, with one more message in its queue."""
    session, gate = roost.new("demo"), roost.work / os.urandom(4).hex()
    for text in (f"hold {gate}", scene, "say next"):
        roost.client.send(session, text)
    gate.touch()
    roost.wait(session, lambda now: now.unfinished and now.state == "idle")
    return session


def sent(roost, session, count):
    """Its messages after the first, once there are that many and it is at rest."""
    roost.until(session, lambda: len(roost.texts(session, "user")) > count)
    roost.rest(session)
    return roost.texts(session, "user")[1:]


def reasons(roost, session):
    return [entry.reason for entry in roost.client.inbox() if entry.session == session]


@pytest.mark.parametrize(
    ("command", "continued"),
    [
        ("resume", [PROMPT]),
        ("queue --resume", [PROMPT]),
        ("resume --skip", []),
        ("queue --resume --skip", []),
    ],
)
def test_resume_finishes_the_turn_once_and_then_drains_the_queue(roost, command, continued):
    session = fail(roost, "error")
    assert reasons(roost, session) == ["error"]
    for _ in range(2):
        roost.cli(*command.split(), session)
    assert sent(roost, session, 2 + len(continued)) == ["error", *continued, "say next"]


def test_a_message_goes_first_only_if_it_is_alone_in_the_queue(roost):
    session = fail(roost, "error")
    roost.ask(session, "say last")
    roost.ask(session, "error")
    roost.ask(session, "say instead")
    assert sent(roost, session, 6) == ["error", PROMPT, "say next", "say last", "error", "say instead"]


def test_a_timed_message_that_has_come_due_waits_for_the_unfinished_turn_like_any_other(roost):
    session = roost.new("demo")
    roost.ask(session, "say first")
    timed = roost.client.send(session, NewMessage("say timed", at=time.time() + 3600))
    roost.client.send(session, "error")
    roost.wait(session, lambda now: now.unfinished)
    roost.client.edit_message(session, timed.id, MessageEdit(at=time.time() + 1))
    roost.wait(session, lambda now: now.hold)
    roost.client.send(session, "say last")
    assert sent(roost, session, 3) == ["error", PROMPT, "say timed", "say last"]


def test_after_the_users_own_stop_nothing_is_continued(roost):
    session = roost.new("demo")
    for stop in (roost.client.interrupt, roost.client.stop):
        roost.client.send(session, "hold never")
        roost.wait(session, "working")
        roost.client.send(session, "say next")
        stop(session)
        roost.cli("resume", session)
        roost.rest(session)
    assert roost.texts(session, "user") == ["hold never", "say next"] * 2


def test_continue_then_can_be_cancelled_and_auto_continue_spares_other_errors(roost):
    limited, broken = fail(roost, "limit 3600"), fail(roost, "error")
    assert "not at a usage limit" in roost.refused("resume", broken, "--at-reset")
    assert "It continues at" in roost.cli("resume", limited, "--at-reset")
    roost.client.send(limited, "say one more")
    now = roost.client.session(limited)
    assert now.continuation.at == now.failure.resets_at + 5 and not now.hold.stalled
    roost.cli("queue", limited, "--cancel-continue")
    assert roost.client.session(limited).hold.stalled

    for session in (limited, broken):
        roost.cli("set", session, "--auto-continue", "on")
    assert roost.client.session(limited).continuation and not roost.client.session(broken).continuation
    roost.cli("set", limited, "--auto-continue", "default")
    assert not roost.client.session(limited).continuation
    roost.client.stop(limited)


def test_limits_a_reboot_and_a_timed_message_pass_by_themselves_across_a_crash(roost):
    settings(roost, auto_continue=True)
    limited, rebooted, declined, timed = fail(roost, "limit 1"), *(roost.new("demo") for _ in range(3))
    roost.cli("set", declined, "--auto-continue", "off")
    for session in (rebooted, declined):
        roost.ask(session, "say first")
        roost.client.send(session, "approve")
        roost.approval(session)
        roost.client.send(session, "say next")
    roost.ask(timed, "say first")
    message = roost.client.send(timed, NewMessage("say timed", at=time.time() + 3600))
    assert roost.cli("send", timed, "say before", "--wait") == "before"
    message = roost.client.edit_message(timed, message.id, MessageEdit(at=time.time() + 4))

    holders = [roost.holder_pid(session) for session in (rebooted, declined)]
    roost.kill()
    for pid in holders:
        os.kill(pid, signal.SIGTERM)
    until(lambda: all(map(has_ended, holders)))
    roost.start()
    assert sent(roost, limited, 3) == ["limit 1", PROMPT, "say next"]
    assert sent(roost, rebooted, 3) == ["approve", PROMPT, "say next"]
    assert sent(roost, timed, 2) == ["say before", "say timed"]
    assert roost.items(timed, "user")[-1].at >= message.at
    assert [item.tool.status for item in roost.items(rebooted, "tool")] == ["interrupted"]
    assert roost.client.session(declined).state == "ended" and reasons(roost, declined) == ["interrupted"]
    first, second = sorted(roost.items(session, "user")[-2].at for session in (limited, rebooted))
    assert second - first > 1
    settings(roost, auto_continue=False)


def test_a_time_that_cannot_be_read_sends_nothing(roost):
    session = roost.new("demo")
    assert "'noon' is not a time" in roost.refused("send", session, "say hi", "--at", "noon")
    message = roost.cli("send", session, "say hi", "--at", "90m")
    [queued] = json.loads(roost.cli("queue", session, "--json"))
    assert queued["id"] == message and queued["at"] - queued["created_at"] == pytest.approx(5400, abs=60)

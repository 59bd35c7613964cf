"""The daemon's queue, with the demo agent."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from roost.model.errors import Conflict
from roost.model.requests import Launch, MessageEdit, NewMessage
from tests.rig.waiting import until


def held(roost):
    """A session in the middle of a turn, and the file that ends it."""
    session = roost.new("demo")
    gate = roost.folder / f"gate-{session}"
    roost.client.send(session, f"hold {gate}")
    roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
    return session, gate


def test_edits_and_order_survive_a_crash(roost):
    session, gate = held(roost)
    one, two, three = (roost.client.send(session, f"say {word}") for word in ("one", "two", "three"))
    roost.client.edit_message(session, three.id, MessageEdit(text="say 셋", index=0))
    roost.client.cancel(session, one.id)
    roost.kill()
    roost.start()
    assert [message.id for message in roost.client.queue(session)] == [three.id, two.id]
    gate.touch()
    roost.rest(session)
    assert roost.texts(session, "user")[1:] == ["say 셋", "say two"]
    for change in (roost.client.cancel, roost.client.send_now, roost.client.retry):
        with pytest.raises(Conflict, match="already delivered"):
            change(session, two.id)


def test_a_retried_send_is_one_message_and_two_sends_are_two(shared_roost):
    roost, session = shared_roost, shared_roost.new("demo")
    for _ in range(2):
        roost.client.send(session, NewMessage("say same", id="first"))
    roost.rest(session)
    assert roost.client.send(session, NewMessage("say same", id="first")).status == "delivered"
    roost.ask(session, NewMessage("say same", id="second"))
    assert roost.texts(session, "user") == ["say same"] * 2


def test_a_killed_holder_ends_its_session_only_and_keeps_its_queue(shared_roost):
    roost = shared_roost
    (victim, _), (other, gate) = held(roost), held(roost)
    roost.client.send(victim, "say later")
    os.kill(roost.holder_pid(victim), signal.SIGKILL)
    assert roost.wait(victim, "ended").end_reason == "lost"
    assert [entry.reason for entry in roost.client.inbox() if entry.session == victim] == ["interrupted"]
    assert [message.status for message in roost.client.queue(victim)] == ["queued"]
    gate.touch()
    roost.rest(other)
    assert roost.texts(other, "assistant")[-1].endswith("Released.")


def test_a_session_is_either_deleted_or_resumed_and_never_both(shared_roost):
    roost, session = shared_roost, shared_roost.new("demo")
    roost.client.stop(session)
    until(lambda: not (roost.home.runtimes / session).exists())
    with ThreadPoolExecutor() as pool:
        resuming = pool.submit(roost.client.resume, session, Launch(env=roost.env))
        until(lambda: resuming.done() or (roost.home.runtimes / session / "holder.pyc").exists())
        with pytest.raises(Conflict, match="still running"):
            roost.client.delete(session)
    assert roost.ask(session, "say Here.").pid == resuming.result().pid

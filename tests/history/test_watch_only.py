"""Real Claude Code, started outside Roost and inside it."""

import shutil
from contextlib import closing, contextmanager

import pytest

from roost.client.following import follow
from roost.model import events
from roost.model.requests import Launch
from tests.history.transcripts import hits, scanned, sessions_of
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import PATIENCE, until

pytestmark = pytest.mark.slow


@contextmanager
def outside(roost, *arguments):
    with UserTerminal(
        roost, *arguments, command=[shutil.which("claude", path=roost.env["PATH"])]
    ) as terminal:
        yield terminal


def say(terminal, text):
    terminal.type(f"\x1b[200~{text}\x1b[201~\r")


def test_it_is_watch_only_while_it_runs_and_resumable_once_it_ends(roost):
    gate = roost.work / "gate"
    with outside(roost, f"@@hold {gate}") as terminal:
        [session] = until(roost.client.sessions, terminal.contents)
        session = roost.wait(session.id, "working")
        assert (session.external, session.capabilities, session.cwd) == (True, [], str(roost.work))
        assert "Watch only" in roost.refused("send", session.id, "hello")
        assert "runs outside Roost" in roost.refused("resume", session.id)
        assert "still running" in roost.refused("delete", session.id)

        roost.kill()
        gate.touch()
        roost.start()
        assert roost.client.session(session.id).state != "disconnected"
        roost.wait(session.id, lambda now: now.state == "idle" and now.last_line == "Released.")

        say(terminal, "@@sh touch made ;; @@say Made it.")
        roost.wait(session.id, "blocked")
        assert [(entry.session, entry.reason) for entry in roost.client.inbox()] == [(session.id, "approval")]
        terminal.wait_for("Do you want to proceed?")
        until(lambda: terminal.type("\r") or (roost.work / "made").exists(), terminal.contents)
        roost.wait(session.id, lambda now: now.state == "idle" and now.last_line == "Made it.")
        watched = roost.items(session.id)
    # It was killed, which changes no file.
    assert roost.wait(session.id, "ended").archived

    roost.client.resume(session.id, Launch(roost.env))
    roost.wait(session.id, "idle")
    assert not roost.ask(session.id, "@@say Back again.").external
    assert "touch made" in roost.model.conversation()
    assert roost.items(session.id)[:-2] == watched
    roost.client.stop(session.id)

    with outside(roost, "--resume", session.native_id, "@@say Outside once more.") as terminal:
        roost.wait(session.id, lambda now: now.state == "idle" and now.last_line == "Outside once more.")
        say(terminal, "/exit")
        roost.wait(session.id, "ended")
    assert roost.texts(session.id, "assistant")[1:] == ["Made it.", "Back again.", "Outside once more."]
    assert len(roost.client.sessions(history=True)) == 1


def test_a_hosted_session_never_appears_twice(roost):
    with closing(follow(roost.client, PATIENCE)) as stream:
        next(stream)
        session = roost.new("claude")
        first = roost.ask(session, "@@sh echo first ;; @@say The first conversation.").native_id
        roost.client.send(session, "/clear")
        roost.wait(session, lambda now: now.native_id != first and now.state == "idle" and not now.sending)
        roost.ask(session, "@@say The second conversation.")
        fork = roost.client.fork(session, Launch(roost.env)).id
        roost.wait(fork, "idle")
        roost.ask(fork, "@@say The fork.")
        [left] = sessions_of(roost, first)
        chats = {each: roost.items(each) for each in (session, fork, left.id)}
        roost.client.stop(session), roost.client.stop(fork)
        scanned(roost)

        ever_listed = set()
        for event in stream:
            if isinstance(event, events.SessionChanged):
                if event.session.cwd == "/marker":
                    break
                assert not event.session.external
                ever_listed.add(event.session.id)
    assert (
        ever_listed
        == {s.id for s in roost.client.sessions(history=True) if s.cwd != "/marker"}
        == chats.keys()
    )
    assert {each: roost.items(each) for each in chats} == chats
    assert {hit.session for hit in hits(roost, "first conversation")} == {left.id}

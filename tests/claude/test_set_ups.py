"""Real Claude Code as people use it: with rewinds, background commands, and their own hooks and rules."""

import json
import time

import pytest

from roost.model.errors import Conflict
from roost.model.requests import Launch
from tests.rig.claude import subagent

pytestmark = pytest.mark.slow


def live(roost, session):
    return [item.text for item in roost.items(session, "user") if not item.undone]


def rewind_the_last_turn(roost, session):
    for keys, shown in (("/rewind", "❯ /rewind"), ("\r", "(current)"), ("\x1b[A", "❯ @@say Two.")):
        roost.type(session, keys)
        roost.wait_for_screen(session, shown)
    roost.until(session, lambda: "❯ (current)" not in roost.client.screen(session))
    roost.type(session, "\r")
    roost.wait_for_screen(session, "Restore conversation")
    time.sleep(4)  # a dialog ignores keys in its first moments, and a person reads for longer
    roost.type(session, "\r")
    roost.until(session, lambda: live(roost, session) == ["@@say One."])


def test_a_rewind_shows_at_once_and_is_forgotten_if_claude_ends_before_it_has_saved_it(roost, claude):
    for word in ("One.", "Two."):
        roost.ask(claude, f"@@say {word}")
    rewind_the_last_turn(roost, claude)
    roost.client.stop(claude)
    roost.client.resume(claude, Launch(env=roost.env))
    roost.rest(claude)
    assert live(roost, claude) == ["@@say One.", "@@say Two."]

    rewind_the_last_turn(roost, claude)
    roost.type(claude, "\x03")
    roost.ask(claude, "@@say Three.")
    assert live(roost, claude) == ["@@say One.", "@@say Three."] and "Two." not in roost.model.conversation()
    assert [item.text for item in roost.items(claude, "assistant") if item.undone] == ["Two."]


def test_a_command_in_the_background_leaves_it_idle_and_the_queue_moving(roost, claude):
    gate = roost.work / "server-gate"
    server = json.dumps({"command": f"until [ -e {gate} ]; do sleep 0.2; done", "run_in_background": True})
    roost.client.send(claude, f"go @@tool Bash {server} ;; @@say Started.")
    session = roost.ask(claude, "@@say Next.")
    assert ["sleep 0.2" in task.text for task in session.background] == [True] and session.completed_at
    assert roost.texts(claude, "assistant") == ["Started.", "Next."]

    roost.client.send(claude, f"@@hold {roost.folder / 'never'}")
    roost.wait_for_screen(claude, "line-01")
    roost.client.interrupt(claude)
    assert not roost.wait(claude, "idle").completed_at
    gate.touch()
    roost.wait(claude, lambda now: [(it.kind, it.state) for it in now.finished] == [("command", "completed")])


def test_a_message_that_the_users_hook_blocks_fails_with_its_reason_and_the_queue_goes_on(roost):
    hook = {"type": "command", "command": "grep -q forbidden || exit 0; echo Not that word >&2; exit 2"}
    session = roost.new(
        "claude", "--settings", json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}})
    )
    blocked = [f"forbidden word {number}" for number in range(4)]  # each is left in the box, and taken back
    for text in (*blocked, "@@say Next."):
        roost.client.send(session, text)
    roost.until(session, lambda: roost.texts(session, "assistant") == ["Next."])
    refused = roost.client.queue(session)
    assert [message.text for message in refused] == blocked
    assert all(message.status == "failed" and "Not that word" in message.problem for message in refused)
    assert roost.texts(session, "user") == ["@@say Next."] and "forbidden" not in roost.model.conversation()
    roost.client.stop(session)


def test_the_rules_of_a_settings_file_guard_the_folder_beside_it(roost):
    (secret := roost.work / "secrets" / "key.txt").parent.mkdir()
    secret.write_text("the crown jewels")
    (roost.work / "team.json").write_text(json.dumps({"permissions": {"deny": ["Read(/secrets/**)"]}}))
    session = roost.new("claude", "--settings", "team.json")
    assert not roost.ask(session, f'@@tool Read {{"file_path": "{secret}"}} ;; @@say Read.').limitation
    assert "crown jewels" not in roost.model.conversation()
    assert roost.items(session, "tool")[0].tool.status in ("denied", "failed")
    roost.client.send(session, "@@sh touch asked ;; @@say Ran.")
    roost.answer(session, "allow")
    roost.rest(session)
    assert (roost.work / "asked").exists()
    roost.client.stop(session)


def test_an_interrupt_that_has_no_effect_fails_with_the_reason(roost, claude):
    gate = roost.folder / "subagent-gate"
    roost.client.send(claude, subagent(f"@@hold {gate}") + " ;; @@say Started.")
    roost.until(claude, lambda: "Started." in roost.texts(claude, "assistant"))
    with pytest.raises(Conflict, match="did not stop"):
        roost.client.interrupt(claude)
    session = roost.client.session(claude)
    assert session.state == "working"
    assert [(task.kind, task.text) for task in session.background] == [("subagent", "Look")]
    gate.touch()
    roost.wait(claude, lambda now: [task.state for task in now.finished] == ["completed"])

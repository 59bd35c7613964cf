"""Roost and the TUI of real Codex share one thread."""

import json
import subprocess

import pytest

from roost.model.approval import Answer
from roost.model.requests import SessionEdit
from roost.providers.codex.history import CodexHistory
from tests.contract.further import chat, enter, read_history, resume_found, statuses, steer
from tests.rig.waiting import until

pytestmark = pytest.mark.slow

OPTIONS = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]
QUESTIONS = [{"id": "colour", "header": "Colour", "question": "Colour?", "options": OPTIONS}]


def test_a_message_is_never_typed_so_a_draft_stays_and_a_command_is_text(run):
    run.roost.type(run.id, "half a thought")
    run.roost.wait_for_screen(run.id, "› half a thought")
    before = run.session
    for text in ("/clear", "!touch never"):
        assert not run.send(text).is_command
    assert run.rest().native_id == before.native_id
    assert [item.text for item in run.items("user")] == ["/clear", "!touch never"]
    assert "half a thought" not in run.subject.received(run) and not run.items("tool")
    assert "› half a thought" in run.client.screen(run.id)
    run.roost.type(run.id, "\x15")


@pytest.mark.parametrize("side", ["roost", "terminal", "terminal, then a crash"])
def test_a_steer_lost_to_an_interrupt_returns_to_the_queue(run, side):
    run.hold_turn()
    steer(run, run.subject.say(word := run.word()))
    if side == "roost":
        run.client.interrupt(run.id)
    else:
        run.roost.type(run.id, "\x1b")
    if side.endswith("crash"):
        run.crash_daemon()
    run.until(lambda: statuses(run) == ["queued"])
    assert run.wait("idle").paused and word not in run.subject.received(run) + run.text("user")
    run.client.resume_queue(run.id)
    run.rest()
    run.assert_received_once(word)


def test_a_patch_is_approved_with_its_diff(run):
    patch = "*** Begin Patch\n*** Add File: made.txt\n+hello\n*** End Patch"
    run.send(f"@@sh apply_patch <<'EOF'\n{patch}\nEOF\n ;; @@say Patched.")
    approval = run.roost.answer(run.id, "allow")
    assert approval.title == "apply_patch" and "made.txt" in approval.text and "\n+hello" in approval.diff
    run.rest()
    assert (run.roost.work / "made.txt").read_text() == "hello\n"


def test_a_question_has_a_card_and_the_menu_after_a_plan_holds_the_queue(run):
    run.client.edit(run.id, SessionEdit(mode="plan"))
    plan = "<proposed_plan>\n# Plan\n1. Look\n</proposed_plan>"
    run.send(f"@@tool request_user_input {json.dumps({'questions': QUESTIONS})} ;; @@say {plan}")
    approval = run.roost.approval(run.id)
    assert [option.label for option in approval.questions[0].options] == ["Red", "Blue"]
    run.client.answer(run.id, approval.id, Answer(answers=[["Blue"]]))
    run.wait(lambda now: now.label == "Implement this plan?")
    run.send(run.subject.say(word := run.word()))
    assert run.wait(lambda now: now.hold).state == "blocked" and statuses(run) == ["queued"]
    assert "Blue" in run.text("tool") and "# Plan" in run.text("assistant")
    run.roost.type(run.id, "\x1b")
    run.rest()
    run.assert_received_once(word)
    run.client.edit(run.id, SessionEdit(mode="default"))


def test_history_reads_the_items_that_the_session_has(start):
    run = start()
    run.ask("@@think Hmm. @@say Looking. @@sh echo out ;; @@say Done.")
    session, history = run.wait(lambda now: now.title == "Mock title"), CodexHistory()
    assert history.locate(session.native_id, run.roost.env) == session.transcript_path
    items, facts = read_history(history, session.transcript_path)
    assert [item.kind for item in items] == ["user", "thinking", "assistant", "tool", "terminal", "assistant"]
    assert chat(items) == chat(run.items())
    assert (facts.cwd, facts.title, facts.usage, facts.skipped) == (
        session.cwd,
        "Mock title",
        session.usage,
        0,
    )


def test_clear_and_resume_in_the_terminal_are_followed(run):
    first = run.ask(run.subject.say(old := run.word()))
    enter(run, "/clear")
    run.wait(lambda now: now.native_id != first.native_id)
    second = run.ask(run.subject.say(new := run.word()))
    assert run.roost.texts(run.id, "assistant") == [new] and old not in run.subject.received(run)
    assert second.pid == first.pid
    [past] = [it for it in run.client.sessions(history=True) if it.native_id == first.native_id]
    assert past.id != run.id and run.roost.texts(past.id, "assistant")[-1] == old

    enter(run, f"/resume {first.native_id}")
    run.wait(lambda now: now.native_id == first.native_id)
    run.ask(run.subject.say(last := run.word()))
    assert run.roost.texts(run.id, "assistant")[-2:] == [old, last]


def test_a_rewind_is_followed_into_its_new_file(run):
    kept, undone, after = run.word(), run.word(), run.word()
    run.ask(run.subject.say(kept))
    before = run.ask(run.subject.say(undone))
    run.roost.type(run.id, "\x1b")
    run.roost.wait_for_screen(run.id, "esc again")
    run.roost.type(run.id, "\x1b")
    run.wait("blocked")
    run.roost.type(run.id, "\r")
    run.wait(lambda now: now.transcript_path != before.transcript_path)
    run.roost.type(run.id, "\x15")
    session = run.ask(run.subject.say(after))
    assert session.native_id == before.native_id and undone not in run.subject.received(run)
    assert run.text("notice") == "Rewound to an earlier message"
    history = CodexHistory()
    found = [it.location for it in history.find(run.roost.env) if session.native_id in it.location]
    assert found == [session.transcript_path]
    items, _ = read_history(history, found[0])
    assert [item.text for item in items if item.kind == "assistant"][-2:] == [kept, after]


def test_a_subagent_asks_through_its_parent_and_its_stale_dialog_holds_nothing(start):
    run = start()
    task = json.dumps({"message": "@@sudo touch inner ;; @@say Inner."})
    hidden = task.replace("@", "\\u0040").replace(";", "\\u003b")  # from the parent's script
    run.send(f"@@tool multi_agent_v1.spawn_agent {hidden} ;; @@say Spawned.")
    run.roost.wait_for_screen(run.id, "to open thread")
    assert "touch inner" in run.roost.answer(run.id, "allow").text
    run.rest()
    spawn, inner = run.items("tool")
    assert inner.parent == spawn.id and run.subject.has_run(run, "inner")
    assert [item.text for item in run.items("assistant") if item.parent] == ["Inner."]
    run.ask(run.subject.say("Afterwards."))
    assert run.items("assistant")[-1].text == "Afterwards."
    thread = inner.id.partition(":")[0]
    assert not any(thread in found.location for found in CodexHistory().find(run.roost.env))


def test_a_conversation_held_outside_roost_is_found_and_resumed_once_it_has_ended(shared_roost, subject):
    roost, gate = shared_roost, shared_roost.folder / "outside-gate"
    argv = ["codex", "exec", "--skip-git-repo-check", f"@@hold {gate} @@say outsider"]

    def listed():
        past = roost.client.sessions(history=True)
        return [s for s in past if s.external and argv[-1] in roost.texts(s.id, "user")]

    with subprocess.Popen(argv, env=roost.env, cwd=roost.work, stdin=subprocess.DEVNULL) as outside:
        try:
            [found] = until(listed)
            assert "open outside Roost" in roost.refused("resume", found.id)
        finally:
            gate.touch()
    assert outside.returncode == 0
    resume_found(roost, subject, "outsider")

"""Roost and the TUI of real Codex share one thread."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from roost.model.approval import Answer
from roost.model.requests import Launch, SessionEdit
from roost.providers.codex.history import CodexHistory
from tests.contract.further import chat, enter, read_history, resume_found, statuses, steer
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import until
from tests.usage.responses import used

pytestmark = pytest.mark.slow

OPTIONS = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]
QUESTIONS = [{"id": "colour", "header": "Colour", "question": "Colour?", "options": OPTIONS}]


def test_a_message_is_never_typed_so_a_draft_stays(run):
    run.roost.type(run.id, "half a thought")
    run.roost.wait_for_screen(run.id, "› half a thought")
    before = run.session
    for text in ("/etc/hosts", "!touch never"):
        assert not run.send(text).is_command
    assert run.rest().native_id == before.native_id
    assert [item.text for item in run.items("user")] == ["/etc/hosts", "!touch never"]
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
    assert (facts.cwd, facts.title, used(facts), facts.skipped) == (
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


def rewind(run, further=0):
    before = run.session.transcript_path
    run.roost.type(run.id, "\x1b")
    run.roost.wait_for_screen(run.id, "esc again")
    run.roost.type(run.id, "\x1b")
    run.wait("blocked")
    run.roost.type(run.id, "\x1b[D" * further + "\r")
    run.wait(lambda now: now.transcript_path != before and now.state == "idle")
    run.until(lambda: "Ask Codex" not in run.client.screen(run.id))  # the undone prompt is given back
    run.roost.type(run.id, "\x15")


def kept(items):
    return "".join(item.text for item in items if item.kind == "assistant" and not item.undone)


def test_a_rewind_marks_what_it_undoes_live_after_a_resume_and_in_the_archive(start):
    run, history = start(), CodexHistory()
    for words, further, left in (("ab", 1, ""), ("x", 0, ""), ("cd", 0, "c"), ("ef", 0, "ce"), ("g", 1, "c")):
        for word in words:
            run.ask(run.subject.say(word))
        rewind(run, further)
        run.until(lambda left=left: kept(run.items()) == left)
    session = run.ask(run.subject.say("h"))
    run.assert_chat_is_true()
    live = run.items()
    run.client.stop(run.id)

    def codex(*args):
        subprocess.run(["codex", *args], env=run.roost.env, cwd=run.roost.work, input="", check=True)

    def is_compressed():
        """Codex does it to old files, in the background of a run."""
        codex("exec", "--skip-git-repo-check", "--enable=local_thread_store_compression", "@@wait 1 @@say x")
        return not any(archive.glob("*.jsonl"))

    until(lambda: not history.is_open(session.native_id, run.roost.env))
    codex("archive", session.native_id)
    for path in (archive := run.roost.user_home / ".codex/archived_sessions").iterdir():
        os.utime(path, (time.time() - 10 * 86400,) * 2)
    until(is_compressed)
    [found] = [it.location for it in history.find(run.roost.env) if session.native_id in it.location]
    items, _ = read_history(history, found)
    assert found.endswith(".zst") and kept(items) == "ch"
    assert {(item.id, item.undoes) for item in items} <= {(item.id, item.undoes) for item in live}

    run.wait(lambda now: now.transcript_path == found and "resume" in now.capabilities)
    run.client.resume(run.id, Launch(env=run.roost.env))
    assert run.roost.answer(run.id, "allow").title == "This conversation is archived"
    run.ask(run.subject.say("i"))
    assert run.items()[:-2] == live and kept(run.items()) == "chi"


def test_a_command_that_outlives_its_turn_is_background_work(run):
    gate = run.roost.work / run.word()
    call = {"cmd": f"until [ -e {gate.name} ]; do sleep 0.1; done; echo over", "yield_time_ms": 250}
    session = run.ask(f"@@tool exec_command {json.dumps(call)} ;; @@say Started.")
    [task], [call] = session.background, run.items("tool")
    assert gate.name in task.text and (task.call, call.tool.status) == (call.id, "running")
    run.crash_daemon()
    assert run.ask(run.subject.say("Meanwhile.")).background == [task] and run.items("tool") == [call]
    gate.touch()
    run.until(lambda: "over" in run.text("terminal") and not run.session.background)
    assert [each.state for each in run.session.finished] == ["completed"]
    assert run.items("tool")[0].tool.status == "completed" and run.session.state == "idle"
    call = {"cmd": "sleep 300", "yield_time_ms": 250}
    [task] = run.ask(f"@@tool exec_command {json.dumps(call)} ;; @@say Started.").background
    run.ask("/stop")
    run.wait(lambda now: not now.background)


def test_a_retry_shows_and_stop_leaves_a_notice(run):
    run.send("@@error 500")  # Codex gives up on a 429 at once
    assert run.wait(lambda now: (now.label or "").startswith("Retrying")).state == "working"
    run.client.interrupt(run.id)
    assert not run.wait("idle").label and run.text("notice") == "Interrupted"


def test_writable_folders_and_automatic_review_hold_after_a_resume_too(start, tmp_path):
    run = start("--approve-for-me", "-c", f"sandbox_workspace_write.writable_roots=['{tmp_path}']")
    for resumed in (False, True):
        if resumed:
            run.client.stop(run.id)
            run.client.resume(run.id, Launch(env=run.roost.env))
        rollout = Path(run.ask(run.subject.say("Done.")).transcript_path)
        records = map(json.loads, rollout.read_text().splitlines())
        *_, turn = (record["payload"] for record in records if record["type"] == "turn_context")
        assert (turn["approvals_reviewer"], turn["sandbox_policy"]["type"]) == (
            "auto_review",
            "workspace-write",
        )
        assert turn["sandbox_policy"]["writable_roots"] == [str(tmp_path)]


def test_a_plain_codex_outside_roost_is_watched_while_it_awaits_approval(shared_roost, subject):
    roost, prompt = shared_roost, subject.guarded("touch outside")

    def watched():
        return [s.id for s in roost.client.sessions() if s.external and prompt in roost.texts(s.id, "user")]

    with UserTerminal(roost, "codex", "--no-daemon", prompt, command=["/usr/bin/env"]) as terminal:
        terminal.wait_for(subject.dialog)
        [found] = until(watched)
        assert "Watch only" in roost.wait(found, "unknown").limitation
        terminal.type(subject.allow_keys)
        roost.until(found, lambda: roost.texts(found, "assistant") == ["Ran."])
        roost.wait(found, "idle")
        terminal.type("\x1b[200~/quit\x1b[201~\r")
        roost.wait(found, "ended")


def test_a_subagent_asks_through_its_parent_and_its_stale_dialog_holds_nothing(start):
    run = start()
    task = json.dumps({"message": "@@sudo touch inner ;; @@say Inner."})
    hidden = task.replace("@", "\\u0040").replace(";", "\\u003b")  # from the parent's script
    run.send(f"@@tool multi_agent_v1.spawn_agent {hidden} ;; @@say Spawned.")
    run.roost.wait_for_screen(run.id, "to open thread")
    [running] = run.wait(lambda now: now.background).background
    assert running.kind == "subagent" and "touch inner" in running.text
    assert "touch inner" in run.roost.answer(run.id, "allow").text
    assert [(task.id, task.state) for task in run.rest().finished] == [(running.id, "completed")]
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
            assert "outside Roost" in roost.refused("resume", found.id)
        finally:
            gate.touch()
    assert outside.returncode == 0
    resume_found(roost, subject, "outsider")

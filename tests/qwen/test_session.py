"""The real Qwen Code, in what the contract leaves out."""

import json
import shutil

import pytest

from roost.client import history as past
from roost.model.approval import Answer
from roost.model.history import Filter
from roost.model.requests import Launch
from tests.contract.further import resume_found, statuses, steer
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


def call(tool, **given):
    return f"@@tool {tool} {json.dumps(given).replace('@', chr(92) + 'u0040')} ;; @@say Done."


def question(header, *labels, many=False):
    options = [{"label": label, "description": "A choice"} for label in labels]
    return {"question": f"{header}?", "header": header, "options": options, "multiSelect": many}


def test_questions_take_an_option_several_or_a_text(run):
    asked = [question("Tree", "Oak", "Elm"), question("Birds", "Owl", "Jay", "Tit", many=True)]
    run.send(call("ask_user_question", questions=[*asked, question("Name", "Ann", "Bob")]))
    card = run.roost.approval(run.id)
    run.client.answer(run.id, card.id, Answer(answers=[["Elm"], ["Owl", "Tit"], ["2 김 (other)"]]))
    run.rest()
    [result] = run.items("tool")
    assert all(answer in result.text for answer in ("Elm", "Owl, Tit", "2 김 (other)"))


def test_a_plan_is_a_card_whose_choice_sets_the_mode(run):
    run.ask("/approval-mode plan")
    run.send(call("exit_plan_mode", plan="1. Mend it"))
    card = run.roost.answer(run.id, "allow_always")
    assert (card.kind, card.text) == ("plan", "1. Mend it")
    run.wait(lambda now: now.mode == "auto-edit" and now.state == "idle")
    run.ask("/approval-mode default")
    run.wait(lambda now: now.mode == "default")


def test_two_calls_are_asked_one_by_one_and_always_allow_lasts(run):
    run.send("@@sh touch refused @@sh mkdir first ;; @@say Ran.")
    assert run.roost.answer(run.id, "deny").text == "touch refused"
    run.wait(lambda now: [card.text for card in now.approvals] == ["mkdir first"])
    run.roost.answer(run.id, "allow_always")
    run.rest()
    run.ask("@@sh mkdir second ;; @@say Ran.")
    assert [item.tool.status for item in run.items("tool")] == ["denied", "completed", "completed"]


def test_the_call_of_a_subagent_is_a_card(run):
    task = {"description": "Help", "subagent_type": "general-purpose", "run_in_background": False}
    run.send(call("agent", prompt="@@sh touch inner", **task))
    assert run.roost.answer(run.id, "allow").title == "agent"
    card = run.roost.answer(run.id, "allow")
    assert card.kind == "dialog" and "touch inner" in card.text
    assert run.rest().completed_at and (run.roost.work / "inner").exists()


def test_a_draft_outlasts_a_message_and_an_interrupt_which_gives_back_what_was_not_read(run):
    run.roost.type(run.id, "my draft")
    run.roost.wait_for_screen(run.id, "> my draft")
    run.hold_turn()
    steer(run, f"@@say {(word := run.word())}")
    run.client.interrupt(run.id)
    assert run.wait("idle").paused and statuses(run) == ["queued"]
    screen = run.client.screen(run.id)
    assert "> my draft" in screen and word not in screen
    run.client.resume_queue(run.id)
    run.rest()
    run.assert_received_once(word)
    assert "my draft" not in run.roost.model.conversation()
    run.roost.type(run.id, "\x15")
    run.roost.wait_for_screen(run.id, "Type your message")


def test_a_message_waits_while_it_would_run_as_a_shell_command(run):
    run.roost.type(run.id, "!")
    run.roost.wait_for_screen(run.id, "shell mode")
    run.send("touch ran")
    run.wait(lambda now: now.hold and "shell mode" in now.hold.text)
    run.roost.type(run.id, "\x1b")
    run.rest()
    run.assert_received_once("touch ran")
    assert not (run.roost.work / "ran").exists()


def test_words_that_its_box_would_act_on_are_only_text(run):
    (run.roost.work / "notes.txt").write_text("The otter report")
    for text in (texts := ["exit", "!ls", "/tmp/x is full", "read @notes.txt"]):
        run.ask(text)
    assert [item.text for item in run.items("user")] == texts
    assert "The otter report" in run.roost.model.conversation()


def test_clear_begins_a_conversation_and_leaves_the_last_in_history(run):
    before = run.ask("@@say Earlier.").native_id
    run.send("/clear")
    run.wait(lambda now: now.native_id != before)
    run.ask("@@say Later.")
    assert run.roost.texts(run.id, "assistant") == ["Later."]
    assert [each.native_id for each in run.client.sessions(history=True)].count(before) == 1


def test_the_user_s_own_dual_output_stays_theirs(start, shared_roost):
    events = shared_roost.folder / "their-events.jsonl"
    run = start("--json-file", str(events), "-i", "@@say Theirs.")
    session = run.wait(lambda now: now.last_line == "Theirs." and now.state == "idle")
    assert "dual output" in session.limitation and not run.can("send") and "Theirs." in events.read_text()


def test_a_headless_run_has_its_chat_and_resumes_in_the_terminal(start):
    run = start("@@say Once.", ready="ended")
    assert run.roost.texts(run.id, "assistant") == ["Once."]
    run.client.resume(run.id, Launch(env=run.roost.env))
    run.ask("@@say Twice.")
    assert "@@say Once." in run.roost.model.conversation()


def test_one_that_runs_outside_is_watched_and_taken_over(shared_roost, subject):
    roost, gate = shared_roost, shared_roost.work / "gate"
    with UserTerminal(roost, "--norc", "-i", command=[shutil.which("bash")]) as terminal:
        terminal.type(f"qwen -m mock-2 -i '@@hold {gate}'\r")
        [session] = until(lambda: [it for it in roost.client.sessions() if it.external], terminal.contents)
        roost.wait(session.id, "working")
        gate.touch()
        roost.cli("resume", session.id, "--take-over", "--yes")
    assert roost.wait(session.id, "idle").args == ["-m", "mock-2"]
    roost.ask(session.id, "@@say Here.")
    assert [text.split()[-1] for text in roost.texts(session.id, "assistant")] == ["Released.", "Here."]
    roost.client.stop(session.id)


def test_a_conversation_over_acp_is_listed_and_counted_once(start, shared_roost, subject):
    run = start(provider="qwen-acp")
    session = run.ask(subject.say(run.word()))
    run.client.stop(run.id)
    # History reads the newest first, and has passed that one when it shows an older one.
    [chats] = shared_roost.user_home.glob(f".qwen/projects/*/chats/{session.native_id}.jsonl")
    other = chats.read_text().replace(session.native_id[:8], "00000000").replace('uid":"', 'uid":"0')
    (older := shared_roost.folder / "older").write_text(other.replace(session.last_line, word := run.word()))
    shutil.copystat(shared_roost.user_home / ".qwen/settings.json", older)
    older.rename(chats.with_name(f"00000000{chats.name[8:]}"))
    resume_found(shared_roost, subject, word)
    listed = past.history(run.client, Filter()).sessions
    [own] = [each for each in listed if each.native_id == session.native_id]
    assert (own.id, own.usage.output_tokens) == (run.id, 42)

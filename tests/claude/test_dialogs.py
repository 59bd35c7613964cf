"""A message never answers a dialog of real Claude Code, and never joins a draft."""

import json
import re
from pathlib import Path

import pytest

from roost.model.approval import Answer
from roost.model.requests import NewMessage
from tests.rig.claude import wait_for_dialog

pytestmark = pytest.mark.slow

OPTIONS = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]
QUESTIONS = [{"question": "Colour?", "header": "Colour", "multiSelect": False, "options": OPTIONS}]
ASK = f"@@tool AskUserQuestion {json.dumps({'questions': QUESTIONS})} ;; @@say Noted."


def assert_held(roost, session, text):
    message = roost.client.send(session, NewMessage(text, now=True))
    held = roost.wait(session, lambda now: now.hold)
    assert held.state == "blocked" and "answer" in held.hold.text
    assert {m.id: m.status for m in roost.client.queue(session)}[message.id] == "queued"
    assert text not in roost.client.screen(session)


def test_a_question_is_answered_by_its_card_and_not_by_a_message(roost, claude):
    roost.client.send(claude, ASK)
    approval = roost.approval(claude)
    assert approval.kind == "question"
    assert [option.label for option in approval.questions[0].options] == ["Red", "Blue"]
    assert_held(roost, claude, "Green, please")
    roost.cli("answer", claude, "blue")
    roost.rest(claude)
    [call] = roost.items(claude, "tool")
    assert call.tool.summary == "Colour?" and "Blue" in call.text and "Green" not in call.text
    assert roost.model.conversation().count("Green, please") == 1


def test_a_plan_is_approved_by_its_card_and_not_by_a_message(roost):
    session = roost.new("claude", "--permission-mode", "plan")
    assert roost.wait(session, lambda now: now.mode).mode == "plan"
    roost.ask(session, "Make a plan")
    plan = Path(re.search(r"/[^\s\"]+/plans/[\w-]+\.md", json.dumps(roost.model.requests[-1]))[0])
    plan.parent.mkdir(exist_ok=True)
    plan.write_text("# Plan\n1. Look")
    roost.client.send(session, "@@tool ExitPlanMode {} ;; @@say Going.")
    approval = roost.approval(session)
    assert (approval.kind, approval.text) == ("plan", "# Plan\n1. Look")
    assert_held(roost, session, "yes do it")
    roost.client.answer(session, approval.id, Answer("accept_edits"))
    roost.rest(session)
    roost.wait(session, lambda now: now.mode == "acceptEdits")
    roost.client.stop(session)


def test_a_picker_blocks_and_holds_the_queue_until_it_closes(roost, claude):
    settings = (roost.user_home / ".claude/settings.json").read_text()
    assert roost.client.send(claude, "/model").is_command
    assert not roost.wait(claude, "blocked").approvals
    roost.wait_for_screen(claude, "Select model")
    assert_held(roost, claude, "after the picker")
    roost.type(claude, "\x1b")
    roost.rest(claude)
    assert roost.texts(claude, "user") == ["/model", "after the picker"]
    assert (roost.user_home / ".claude/settings.json").read_text() == settings


def test_the_trust_dialog_blocks_and_holds_the_first_prompt(roost):
    (folder := roost.folder / "untrusted").mkdir()
    session = roost.new("claude", cwd=str(folder), prompt="first words", ready="blocked")
    roost.wait_for_screen(session, "Yes, I trust")
    assert roost.wait(session, lambda now: now.hold).queue_length == 1
    roost.client.stop(session)
    assert [message.status for message in roost.client.queue(session)] == ["queued"]


def test_the_first_run_screen_counts_as_blocked(roost):
    (config := roost.folder / "new-user").mkdir()
    session = roost.new("claude", env=roost.env | {"CLAUDE_CONFIG_DIR": str(config)}, ready="blocked")
    roost.client.stop(session)


@pytest.mark.parametrize("draft", ["my half-typed 초안", "!"])
def test_a_draft_holds_the_queue_and_is_never_sent(roost, claude, draft):
    roost.type(claude, draft)
    roost.client.send(claude, "the real message")
    assert "draft" in roost.wait(claude, lambda now: now.hold and now.hold.stalled).hold.text
    assert [entry.reason for entry in roost.client.inbox() if entry.session == claude] == ["stalled_queue"]
    assert draft in roost.client.screen(claude) and not roost.model.requests
    roost.type(claude, "\x15" if draft != "!" else "\x7f")
    roost.rest(claude)
    assert roost.texts(claude, "user") == ["the real message"]
    assert "half-typed" not in roost.model.conversation()


def test_a_denial_carries_its_reason_and_always_allow_stops_the_asking(roost, claude):
    roost.client.send(claude, "@@sh touch denied ;; @@say Oh.")
    roost.answer(claude, "deny", reason="Not in this folder")
    roost.rest(claude)
    assert "Not in this folder" in roost.model.conversation()
    assert roost.items(claude, "tool")[0].tool.status == "denied"
    roost.client.send(claude, "@@sh touch first ;; @@sh touch second ;; @@say Both.")
    roost.answer(claude, "allow_always")
    roost.rest(claude)
    assert sorted(path.name for path in roost.work.iterdir() if path.is_file()) == ["first", "second"]


def test_two_calls_in_one_response_are_asked_one_by_one(roost, claude):
    roost.client.send(claude, "@@sh mkdir one @@sh mkdir two ;; @@say Both.")
    first = roost.approval(claude)
    wait_for_dialog(roost, claude)
    roost.type(claude, "1")
    [second] = roost.wait(claude, lambda now: now.approvals and now.approvals[0].id != first.id).approvals
    assert (first.text, second.text) == ("mkdir one", "mkdir two")
    roost.answer(claude, "deny")
    roost.rest(claude)
    assert (roost.work / "one").exists() and not (roost.work / "two").exists()
    assert [item.id for item in roost.items(claude, "tool")] == [first.call, second.call]


def test_an_edit_shows_its_diff_before_and_after(roost, claude):
    (notes := roost.work / "notes").mkdir()
    write = json.dumps({"file_path": str(notes / "a.txt"), "content": "one\ntwo\n"})
    edit = json.dumps({"file_path": str(notes / "a.txt"), "old_string": "two", "new_string": "둘"})
    roost.client.send(claude, f"@@tool Write {write} ;; @@tool Edit {edit} ;; @@say Done.")
    assert roost.answer(claude, "allow").diff.endswith("+one\n+two")
    assert roost.answer(claude, "allow").diff.endswith("-two\n+둘")
    roost.rest(claude)
    assert roost.items(claude, "tool")[1].tool.diff.endswith("@@ -1,2 +1,2 @@\n one\n-two\n+둘")

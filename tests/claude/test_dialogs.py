"""A message never answers a dialog of real Claude Code, and never joins a draft."""

import json
import re
import sys
import time
from pathlib import Path

import pytest

from roost.model.approval import Answer
from roost.model.errors import Conflict, Invalid
from roost.model.requests import NewMessage, SessionEdit
from tests.rig.claude import wait_for_dialog

pytestmark = pytest.mark.slow

SERVER = {"command": sys.executable, "args": [str(Path(__file__).with_name("form_server.py"))]}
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


def propose_a_plan(roost, session):
    roost.ask(session, "Make a plan")
    plan = Path(re.search(r"/[^\s\"]+/plans/[\w-]+\.md", json.dumps(roost.model.requests[-1]))[0])
    plan.parent.mkdir(exist_ok=True)
    plan.write_text("# Plan\n1. Look")
    roost.client.send(session, "@@tool ExitPlanMode {} ;; @@say Going.")


def test_a_plan_is_approved_by_its_card_and_not_by_a_message(roost):
    session = roost.new("claude", "--permission-mode", "plan")
    assert roost.wait(session, lambda now: now.mode).mode == "plan"
    propose_a_plan(roost, session)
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


def test_each_dialog_at_the_start_is_a_card_and_a_late_answer_reaches_no_other(roost):
    (folder := roost.folder / "untrusted").mkdir()
    (folder / ".mcp.json").write_text(json.dumps({"mcpServers": {"hotel": SERVER, "inn": SERVER}}))
    env = roost.env | {"ANTHROPIC_API_KEY": "sk-ant-dummy-0123456789012345678901234"}
    session = roost.new("claude", cwd=str(folder), env=env, prompt="first words", ready="blocked")
    trust = roost.approval(session)
    assert [(it.label, it.effect) for it in trust.choices] == [
        ("No, exit", "deny"),
        ("Yes, I trust this folder", "allow"),
    ]
    assert "not started" in roost.refused("commands", session)
    roost.kill()
    roost.start()
    assert roost.answer(session, "allow") == trust
    servers = roost.approval(session)
    with pytest.raises(Conflict, match="no longer open"):
        roost.client.answer(session, trust.id, Answer("2"))
    roost.client.answer(session, servers.id, Answer(answers=[["hotel"]]))
    assert "API key" in roost.answer(session, "deny").title
    roost.rest(session)
    assert roost.texts(session, "user") == ["first words"]
    chosen = json.loads((folder / ".claude/settings.local.json").read_text())
    assert (chosen["enabledMcpjsonServers"], chosen["disabledMcpjsonServers"]) == (["hotel"], ["inn"])
    roost.client.stop(session)


def test_denying_trust_ends_claude_and_is_no_error(roost):
    (folder := roost.folder / "distrusted").mkdir()
    session = roost.new("claude", cwd=str(folder), ready="blocked", cols=45)
    roost.approval(session)
    roost.cli("deny", session)
    assert not roost.wait(session, "ended").approvals
    assert "distrusted" not in (roost.user_home / ".claude.json").read_text()


def test_an_mcp_form_is_answered_by_its_card_or_in_the_terminal(roost):
    servers = json.dumps({"mcpServers": {"hotel": SERVER}})
    session = roost.new("claude", "--mcp-config", servers, "--allowedTools", "mcp__hotel__book")
    roost.client.send(session, "@@tool mcp__hotel__book {} ;; " * 3 + "@@say Booked.")
    form = roost.approval(session)
    assert (form.kind, form.title, form.text) == ("form", "hotel", "Where to?")
    with pytest.raises(Invalid, match="least is 1"):
        roost.client.answer(session, form.id, Answer(answers=[["서울"], ["0"]]))
    roost.cli("answer", session, "Oslo", "2")
    roost.client.answer(session, roost.approval(session).id, Answer("decline"))
    roost.approval(session)
    time.sleep(1)  # a dialog ignores keys in its first moments
    roost.type(session, "\x1b")
    assert not roost.rest(session).approvals
    assert [json.loads(text) for text in roost.texts(session, "tool")] == [
        {"action": "accept", "content": {"city": "Oslo", "nights": 2}},
        {"action": "decline"},
        {"action": "cancel"},
    ]
    roost.client.stop(session)


def choose(roost, session, words):
    def offered(now):
        return [(card.id, it.id) for card in now.approvals for it in card.choices if words in it.label]

    [(card, choice)] = offered(roost.wait(session, offered))
    roost.client.answer(session, card, Answer(choice))


def test_a_card_has_the_choices_that_only_the_terminals_dialog_tells_of(roost):
    session = roost.new("claude", "--settings", json.dumps({"showClearContextOnPlanAccept": True}))
    roost.client.send(session, "@@sh mkdir chosen && npm --version ;; @@say Ran.")
    choose(roost, session, "switch to auto mode")
    before = roost.wait(session, lambda now: now.mode == "auto" and now.state == "idle")
    assert (roost.work / "chosen").exists()
    roost.client.edit(session, SessionEdit(mode="plan"))
    propose_a_plan(roost, session)
    roost.approval(session)
    roost.client.send(session, "@@say Queued.")
    choose(roost, session, "clear context")
    assert roost.rest(session).native_id != before.native_id
    assert roost.texts(session, "user")[1:] == ["@@say Queued."]
    assert "1. Look" in roost.model.conversation() and "mkdir" not in roost.model.conversation()
    roost.client.stop(session)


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
    assert roost.answer(claude, "allow").diff.endswith("@@ -1,2 +1,2 @@\n one\n-two\n+둘")
    roost.rest(claude)
    assert roost.items(claude, "tool")[1].tool.diff.endswith("@@ -1,2 +1,2 @@\n one\n-two\n+둘")

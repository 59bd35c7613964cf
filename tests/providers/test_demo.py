"""What the demo shows beyond the contract that every provider keeps."""

import errno
import os
from unittest.mock import Mock

import pytest

from roost.model.approval import Answer
from roost.providers.demo.agent.conversation import Conversation


@pytest.fixture
def demo(shared_roost):
    session = shared_roost.new("demo")
    yield session
    assert shared_roost.client.stop(session).skipped_records == 0


def test_plain_text_gets_a_tour_that_says_what_it_is(shared_roost, demo):
    shared_roost.ask(demo, "hello")
    items = shared_roost.items(demo)
    assert [item.kind for item in items] == ["user", "thinking", "tool", "tool", "terminal", "assistant"]
    assert "scripted" in items[-1].text and "```python" in items[-1].text
    shared_roost.wait_for_screen(demo, "it is the same session")
    assert list(shared_roost.work.iterdir()) == []


def test_an_edit_shows_its_diff_and_a_denial_carries_its_reason(shared_roost, demo):
    shared_roost.client.send(demo, "edit")
    assert "+def greet(name" in shared_roost.answer(demo, "deny", reason="not today").diff
    shared_roost.wait(demo, "idle")
    assert shared_roost.items(demo, "tool")[0].tool.status == "denied"
    assert shared_roost.texts(demo, "assistant")[-1] == "You denied it: not today"


def test_always_allow_asks_no_more(shared_roost, demo):
    shared_roost.client.send(demo, "approve")
    shared_roost.answer(demo, "allow_always")
    assert shared_roost.ask(demo, "approve").mode == "auto"
    assert [item.tool.status for item in shared_roost.items(demo, "tool")] == ["completed"] * 2


def test_a_question_and_a_plan_take_their_answers(shared_roost, demo):
    shared_roost.client.send(demo, "question")
    shared_roost.client.answer(demo, shared_roost.approval(demo).id, Answer(answers=[["DuckDB"]]))
    shared_roost.client.send(demo, "Plan!")
    assert shared_roost.answer(demo, "allow").kind == "plan"
    shared_roost.wait(demo, "idle")
    assert shared_roost.texts(demo, "assistant") == ["You chose DuckDB.", "You approved the plan."]


def test_a_subagents_work_is_grouped_under_its_call(shared_roost, demo):
    shared_roost.ask(demo, "agents")
    _, call, *inside, reply = shared_roost.items(demo)
    assert [item.parent for item in inside] == [call.id] * 3 and reply.parent is None


def test_numbers_size_a_scene_and_a_limit_names_its_cause(shared_roost, demo):
    shared_roost.ask(demo, "slow 2 0")
    shared_roost.ask(demo, "long 300")
    first, *rest = shared_roost.texts(demo, "assistant")
    assert first == "line-00 of slow text\nline-01 of slow text\n" and len(rest) == 300
    failure = shared_roost.ask(demo, "limit 600").failure
    assert failure.kind == "usage_limit" and failure.resets_at == pytest.approx(failure.at + 600, abs=60)
    assert shared_roost.ask(demo, "server").failure.kind == "server"


def test_a_form_takes_its_answers_and_jobs_end_each_in_its_own_way(shared_roost, demo):
    shared_roost.client.send(demo, "form")
    answer = Answer(answers=[["Crash"], ["2"], ["No"], []])
    shared_roost.client.answer(demo, shared_roost.approval(demo).id, answer)
    shared_roost.ask(demo, "context 50")
    shared_roost.ask(demo, "jobs 0")
    now = shared_roost.wait(demo, lambda now: len(now.finished) == 3)
    assert {task.state for task in now.finished} == {"completed", "failed", "stopped"}
    assert [task.kind for task in now.background] == ["subagent"]
    assert (now.context.used, now.limits[0].used_percent) == (100_000, 50)
    assert shared_roost.texts(demo, "assistant")[0] == "You filled in: Crash; 2; No"


def test_undo_takes_back_the_turns_before_it(shared_roost, demo):
    for text in ("say one", "say two", "say three", "undo", "undo", "undo 0"):
        shared_roost.ask(demo, text)
    live = [item.text for item in shared_roost.items(demo) if not item.undone and item.kind != "notice"]
    assert live == ["say one", "one"]


def test_background_work_leaves_it_idle_and_a_retry_is_labelled(shared_roost, demo):
    now = shared_roost.ask(demo, "serve 600")
    assert now.state == "idle" and [task.text for task in now.background] == ["npm run dev"]
    shared_roost.client.send(demo, "retry 600")
    assert shared_roost.wait(demo, lambda now: (now.label or "").startswith("Retrying")).state == "working"


def test_a_draft_in_its_terminal_outlasts_a_message_and_is_sent_by_enter(shared_roost, demo):
    shared_roost.type(demo, "say 안녕x\x7f")
    shared_roost.ask(demo, "say first")
    shared_roost.wait_for_screen(demo, "› say 안녕")
    shared_roost.type(demo, "\r")
    shared_roost.until(demo, lambda: shared_roost.texts(demo, "assistant") == ["first", "안녕"])


def test_clear_begins_a_new_conversation_and_exit_ends_the_session(shared_roost, demo):
    before = shared_roost.ask(demo, "say old")
    assert shared_roost.ask(demo, "/clear").native_id != before.native_id
    assert shared_roost.items(demo) == []
    shared_roost.client.send(demo, "/exit")
    ended = shared_roost.wait(demo, "ended")
    assert (ended.exit_code, ended.queue_length) == (0, 0)


def test_lines_that_a_full_disk_refuses_are_remembered_and_written_later(tmp_path, monkeypatch):
    monkeypatch.setenv("ROOST_HOME", str(tmp_path))
    conversation, lines = Conversation(), [{"id": "refused"}, {"id": "taken"}]
    with monkeypatch.context() as full:
        full.setattr(os, "open", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
        conversation.add(lines[0])
    assert list(conversation.lines()) == lines[:1]
    conversation.add(lines[1])
    assert list(Conversation(conversation.id).lines()) == lines

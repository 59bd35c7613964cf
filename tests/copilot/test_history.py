"""Copilot CLI's history, on what version 1.0.102 wrote before and after a `/rewind`."""

import json
import os
import shutil
from pathlib import Path

import pytest

from roost.client import history as past
from roost.model.history import Filter
from roost.model.session import Context, Usage
from roost.model.usage import Tokens
from roost.providers.copilot.history import CopilotHistory
from tests.contract.further import read_history
from tests.rig.waiting import until

RECORDED = Path(__file__).with_name("recorded")
NATIVE_ID = "98d7656c-39ba-4577-a953-e5519409409f"
HISTORY = CopilotHistory()


def kept(home, name="after-rewind"):
    (folder := home / "session-state" / NATIVE_ID).mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(RECORDED / f"{name}.jsonl", folder / "events.jsonl"))


def test_the_chat_has_replies_thinking_calls_errors_and_interrupts(tmp_path):
    items, facts = read_history(HISTORY, kept(tmp_path))
    assert [(item.kind, item.text) for item in items[1:6]] == [
        *(("thinking", "Hm."), ("assistant", "Checking."), ("tool", "")),
        *(("terminal", "one"), ("assistant", "Done.")),
    ]
    calls = [item.tool for item in items if item.tool]
    assert [(call.name, call.status) for call in calls] == [
        *(("bash", "completed"), ("bash", "completed"), ("create", "completed")),
        *(("bash", "interrupted"), ("task", "running")),
    ]
    assert calls[0].summary == "echo one" and calls[2].diff.endswith("+hi")
    notices = [(item.text, item.is_error) for item in items if item.kind == "notice"]
    assert notices == [("400 mock failure", True), ("Interrupted", False)]
    assert (facts.native_id, facts.cwd, facts.model) == (NATIVE_ID, "/scratch/work", "mock-1")
    assert (facts.context, facts.skipped) == (Context(150, 128_000), 0)
    assert [response.tokens for response in facts.responses] == [Tokens(150, 42)] * 10


def test_a_fork_s_copies_are_the_original_s_tokens(tmp_path):
    path = kept(tmp_path)
    path.write_text(path.read_text().replace(f'"sessionId":"{NATIVE_ID}"', '"sessionId":"fork"'))
    assert {response.inherited for response in read_history(HISTORY, path)[1].responses} == {True}


def test_damaged_and_half_written_records_cost_only_themselves(tmp_path):
    whole, _ = read_history(HISTORY, path := kept(tmp_path))
    first, *rest = path.read_text().splitlines(keepends=True)
    odd = [
        {"type": "user.message", "id": "a", "data": {"content": 7}},
        {"type": "abort", "id": [], "data": {}},
    ]
    damage = "".join(f"{line}\n" for line in ("{oops", *map(json.dumps, odd)))
    path.write_text("".join(["\ufeff", first, damage, *rest, first[:40]]), newline="\r\n")
    items, facts = read_history(HISTORY, path)
    assert (items, facts.skipped) == (whole, 4)


@pytest.mark.parametrize(
    ("about", "title"),
    [
        ("name: 'Tidy: up'\nuser_named: true\n", "Tidy: up"),
        ("name: go on\nuser_named: false\n", ""),
        ("name: 'Fix: it''s slow'\nuser_named: true\n", "Fix: it's slow"),
        ('name: "Fix: \\"a\\\\b\\""\nuser_named: true\n', 'Fix: "a\\b"'),
    ],
)
def test_only_a_name_that_the_user_gave_is_the_title(tmp_path, about, title):
    (path := kept(tmp_path)).with_name("workspace.yaml").write_text(about)
    assert read_history(HISTORY, path)[1].title == title


def test_a_lock_counts_only_while_its_process_lives(tmp_path):
    env, lock = {"COPILOT_HOME": str(tmp_path)}, kept(tmp_path).with_name(f"inuse.{os.getpid()}.lock")
    lock.touch()
    assert f"process {os.getpid()}" in HISTORY.opened_by(NATIVE_ID, env, {})
    os.utime(lock, (1, 1))
    assert not HISTORY.opened_by(NATIVE_ID, env, {})


def test_it_is_found_in_its_own_folder_and_what_a_rewind_removes_is_undone(stopped_roost):
    roost, home = stopped_roost, stopped_roost.folder / "elsewhere"
    roost.env["COPILOT_HOME"] = str(home)
    kept(home, "before-rewind")
    roost.start()
    [session] = until(lambda: past.history(roost.client, Filter(provider="copilot-acp")).sessions)
    until(lambda: "Dropped." in roost.texts(session.id, "assistant"))
    kept(home)
    roost.wait(session.id, lambda now: now.usage == Usage(11 * 150, 11 * 42))
    assert [item.text for item in roost.items(session.id) if item.undone] == ["@@say Dropped.", "Dropped."]
    assert {hit.session for page in past.search(roost.client, "Checking", Filter()) for hit in page.hits} == {
        session.id
    }

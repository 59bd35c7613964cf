"""Codex's files, requests and command line, without Codex."""

import json

import pytest

from roost.model.approval import Answer
from roost.model.session import Usage
from roost.providers.codex import approvals, arguments
from roost.providers.codex.history import CodexHistory
from roost.providers.codex.outcome import outcome_of
from tests.contract.further import read_history
from tests.providers.mutation import assert_saved_forms_read_alike, assert_survives_damage, lines

THREAD = "01a2aec7-5628-7481-ae0b-0716c87e4fab"
PATCH = "*** Begin Patch\n*** Update File: f.py\n@@\n-old\n+new\n*** End Patch"


def record(kind, **payload):
    return {"timestamp": "2026-03-01T10:00:00.000Z", "type": kind, "payload": payload}


def event(kind, **fields):
    return record("event_msg", type=kind, **fields)


def raw(kind, **fields):
    return record("response_item", type=kind, **fields)


def done(kind, item_id, **fields):
    return event("item_completed", item={"type": kind, "id": item_id, **fields})


def text(words):
    return [{"type": "text", "text": words}]


HEADER = {"id": THREAD, "cwd": "/src/한글", "git": {"branch": "main"}}
USED = {"total_token_usage": {"input_tokens": 30, "cached_input_tokens": 10, "output_tokens": 5}}
OLDER = [
    record("session_meta", **HEADER),
    record("session_meta", id="the parent's", cwd="/elsewhere"),
    record("turn_context", model="one"),
    raw("message", role="user", content=text("<environment_context>")),
    event("user_message", message="Look"),
    raw("reasoning", summary=text("Hmm")),
    raw("function_call", name="shell", call_id="1", arguments=json.dumps({"command": ["bash", "-lc", "ls"]})),
    raw("function_call_output", call_id="1", output="Exit code: 2\nWall time: 0 seconds\nOutput:\nnone"),
    raw("custom_tool_call", name="apply_patch", call_id="2", input=PATCH),
    event("turn_aborted", turn_id="t"),
    raw("message", role="assistant", content=text("Seen")),
    event("agent_message", message="Seen"),
    event("token_count", info=USED),
    event("token_count", info=USED),
    event("user_message", message="Last"),
]
PAGINATED = [
    record("session_meta", **HEADER, history_mode="paginated"),
    record("turn_context", model="one"),
    done("UserMessage", "u", content=text("Look")),
    done("Reasoning", "r", summary_text=["Hmm"]),
    raw("function_call", name="exec_command", call_id="1", arguments=json.dumps({"cmd": "ls"})),
    done("CommandExecution", "1", command=["bash", "-lc", "ls"], status="failed", aggregated_output="none"),
    raw("function_call_output", call_id="1", output="Process exited with code 2\nOutput:\nnone"),
    done(
        "FileChange",
        "2",
        status="declined",
        changes={"f.py": {"type": "update", "unified_diff": "-old\n+new"}},
    ),
    done("CollabAgentToolCall", "3", tool="spawn_agent", receiver_thread_ids=["no file"]),
    done("AgentMessage", "a", content=text("Seen")),
    raw("message", id="a", role="assistant", content=text("Seen")),
    event("token_count", info=USED),
    event("task_complete", turn_id="t"),
    done("UserMessage", "z", content=text("Last")),
]
each_format = pytest.mark.parametrize("records", [OLDER, PAGINATED], ids=["older", "paginated"])


@each_format
def test_each_thing_is_read_once_and_nothing_injected(tmp_path, records):
    (path := tmp_path / "one.jsonl").write_bytes(lines(records))
    items, facts = read_history(CodexHistory(), path)
    assert [(it.kind, (it.tool.summary, it.tool.status) if it.tool else it.text) for it in items] == [
        ("user", "Look"),
        ("thinking", "Hmm"),
        ("tool", ("ls", "failed")),
        ("terminal", "none"),
        ("tool", ("f.py", "interrupted" if records is OLDER else "denied")),
        ("assistant", "Seen"),
        ("user", "Last"),
    ]
    assert items[4].tool.diff.endswith("-old\n+new")
    assert (facts.native_id, facts.cwd, facts.branch, facts.model) == (THREAD, "/src/한글", "main", "one")
    assert (facts.usage, facts.skipped) == (Usage(20, 5, 10), 0)


@each_format
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, records):
    assert_saved_forms_read_alike(CodexHistory(), tmp_path / "one.jsonl", records)


@each_format
def test_no_damage_hides_what_follows(tmp_path, records):
    assert_survives_damage(CodexHistory(), tmp_path / "one.jsonl", records, "Last")


def test_a_file_that_names_itself_as_its_base_is_read_once(tmp_path):
    first = record("session_meta", **HEADER, history_base={"thread_id": THREAD, "end_byte_offset": 10**6})
    (path := tmp_path / f"rollout-1-{THREAD}.jsonl").write_bytes(lines([first, OLDER[-1]]))
    assert [item.text for batch in CodexHistory().read(str(path), None) for item in batch.items] == ["Last"]


def test_a_resume_keeps_the_options_and_gives_permissions_to_the_server():
    given = arguments.parse(
        ["-mbig", "--yolo", "--enable=instant_interrupt", "Do it", "-i", "a.png"], "ID", False
    )
    tui, server = given.for_tui("/s", "/work"), given.for_server("/s")
    assert tui[0] == "resume" and tui[-2:] == ["--", "ID"] and "-mbig" in tui
    assert not {"Do it", "a.png", "--yolo"} & set(tui)
    assert 'approval_policy="never"' in server
    assert [word for word in server if "instant" in word] == ["features.instant_interrupt=false"]


def test_what_the_server_would_ignore_is_not_shared(tmp_path):
    (tmp_path / "work.config.toml").write_bytes(b'\xef\xbb\xbfmodel = "m"\r\nmodel_provider = "own"\r\n')
    assert "`model_provider`" in arguments.parse(["-p", "work"], None, False).obstacle_in_profile(tmp_path)
    assert "`--add-dir`" in arguments.parse(["--add-dir=/x"], None, False).obstacle
    assert arguments.is_headless(["-m", "m", "exec", "hi"]) and not arguments.is_headless(["-m", "exec"])


def asked(method, **params):
    return approvals.request(
        {"id": 7, "method": method, "params": {"threadId": "t", "itemId": "i", **params}}, None
    )


def test_each_choice_is_answered_with_the_servers_own_decision():
    host = {
        "applyNetworkPolicyAmendment": {"network_policy_amendment": {"action": "allow", "host": "a.test"}}
    }
    request = asked(
        "item/commandExecution/requestApproval",
        networkApprovalContext={"host": "a.test"},
        availableDecisions=["accept", host, "fromTheFuture", "cancel"],
    )
    assert request.approval.text == "Network access to a.test"
    replies = [request.reply(choice, Answer(choice.id))["decision"] for choice in request.approval.choices]
    assert replies == ["accept", host, "decline", "cancel"]


def test_a_secret_or_a_question_that_nothing_waits_for_gets_no_card():
    question, method = {"id": "q", "question": "Key?"}, "item/tool/requestUserInput"
    assert asked(method, questions=[question], isBlocking=True).approval.questions[0].free_text
    assert asked(method, questions=[question | {"isSecret": True}]) is None
    assert asked(method, questions=[question], isBlocking=False) is None


@pytest.mark.parametrize(
    ("info", "kind"),
    [
        ("usageLimitExceeded", "usage_limit"),
        ({"responseTooManyFailedAttempts": {"httpStatusCode": 429}}, "usage_limit"),
        ("unauthorized", "login"),
        ("contextWindowExceeded", "other"),
    ],
)
def test_a_failure_names_its_cause(info, kind):
    assert outcome_of({"status": "failed", "error": {"message": "No", "codexErrorInfo": info}}).kind == kind

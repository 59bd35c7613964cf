"""Codex's files, requests and command line, without Codex."""

import json
import sys
from importlib import import_module

import pytest

from roost.model.approval import Answer
from roost.model.session import Usage
from roost.providers.codex import approvals, arguments, trust
from roost.providers.codex.history import CodexHistory, state_in
from roost.providers.codex.state import outcome_of
from tests.contract.further import read_history
from tests.providers.mutation import (
    assert_saved_forms_read_alike,
    assert_survives_damage,
    lines,
    with_odd_side_fields,
)
from tests.usage.responses import used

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
    event("token_count", info={"total_token_usage": {"input_tokens": "n/a"}}),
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
        *[("notice", "Interrupted")] * (records is OLDER),
        ("assistant", "Seen"),
        ("user", "Last"),
    ]
    assert items[4].tool.diff.endswith("-old\n+new")
    assert (facts.native_id, facts.cwd, facts.branch, facts.model) == (THREAD, "/src/한글", "main", "one")
    assert (used(facts), facts.skipped) == (Usage(20, 5, 10), 0)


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


NEEDED = {"type", "payload", "item", "history_mode", "role", "message", "content", "text", "summary", "name"}
NEEDED |= {"id", "call_id", "arguments", "input", "output", "summary_text", "status", "aggregated_output"}


@each_format
def test_an_odd_side_field_costs_nothing_else(tmp_path, records):
    def read(records):
        (path := tmp_path / "one.jsonl").write_bytes(lines(records))
        items, _ = read_history(CodexHistory(), path)
        assert "'None'" not in repr(items)
        return [(item.kind, item.text, item.tool and item.tool.status) for item in items]

    more = dict.fromkeys(("client_id", "namespace", "error"))
    records = [each | {"ordinal": 0, "payload": more | each["payload"]} for each in records]
    expected = read(records)
    for place, odd in with_odd_side_fields(records, NEEDED):
        assert read(odd) == expected, place
    for holder in (each["payload"].get("item", each["payload"]) for each in records):
        holder["content"] = holder.get("content") and [None, 7, {"type": 1, "text": 2}, *holder["content"]]
    assert read(records) == expected


def test_a_command_whose_end_is_not_on_record_is_not_completed(tmp_path):
    asked = [raw("function_call", name="exec_command", call_id=n, arguments='{"cmd": "serve"}') for n in "12"]
    left = raw("function_call_output", call_id="1", output="Process running with session ID 7\nOutput:\n")
    records = [PAGINATED[0], asked[0], left, event("task_complete"), asked[1], event("task_started")]
    (path := tmp_path / "one.jsonl").write_bytes(lines(records))
    assert [item.tool.status for item in read_history(CodexHistory(), path)[0]] == ["unknown", "interrupted"]


def test_an_older_rollout_tells_a_rewind_as_a_number_of_turns(tmp_path):
    said = [event("user_message", message=word) for word in "abcd"]
    back = [event("thread_rolled_back", num_turns=turns) for turns in (1, 2)]
    (path := tmp_path / "one.jsonl").write_bytes(lines([OLDER[0], *said[:3], back[0], said[3], back[1]]))
    _, b, c, first, _, second = read_history(CodexHistory(), path)[0]
    assert (first.undoes, second.undoes) == (c.id, b.id)


def test_a_compressed_file_is_read_in_steps_and_up_to_its_damage(tmp_path):
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    data = lines([OLDER[0], *(event("user_message", message=str(number)) for number in range(250))])
    (plain := tmp_path / "one.jsonl").write_bytes(data)
    (packed := tmp_path / "one.jsonl.zst").write_bytes(zstd.compress(data))
    history = CodexHistory()
    assert history.recognises(packed) and read_history(history, packed) == read_history(history, plain)
    first = next(history.read(str(packed), None))
    later = [item for batch in history.read(str(packed), first.bookmark) for item in batch.items]
    assert later and first.items + later == read_history(history, plain)[0]
    packed.write_bytes(zstd.compress(data) + zstd.compress(data)[:20])
    items, facts = read_history(history, packed)
    assert (len(items), facts.skipped) == (250, 1)
    packed.write_bytes(b"not compressed")
    assert not history.recognises(packed)


CALL, RESULT = raw("function_call", call_id="1"), raw("function_call_output", call_id="1")


@pytest.mark.parametrize(
    ("records", "state"),
    [
        ([], "idle"),
        ([event("task_started")], "working"),
        ([event("task_started"), CALL], "unknown"),
        ([event("task_started"), CALL, RESULT], "working"),
        ([event("task_started"), CALL, raw("function_call", call_id="2"), RESULT], "unknown"),
        ([event("task_started"), CALL, event("turn_aborted")], "idle"),
        ([event("task_started"), event("agent_message", message="long" * 100_000)], "unknown"),
    ],
)
def test_the_end_of_a_rollout_tells_the_state_or_nothing(tmp_path, records, state):
    (path := tmp_path / "one.jsonl").write_bytes(lines([OLDER[0], *records]))
    assert state_in(path) == state


def test_a_resume_keeps_the_options_and_gives_permissions_to_the_server():
    given = ["-mbig", "--yolo", "--enable=instant_interrupt", "Do it", "-i", "a.png", "b.png"]
    args = ["resume", "ID", *arguments.FLAGS.on_resume(given)]
    tui, server = arguments.for_tui(args, "/s", "/work"), arguments.for_server(args, "/s")
    assert tui[0] == "resume" and tui[-2:] == ["--", "ID"] and "-mbig" in tui
    assert not {"Do it", "a.png", "b.png", "--yolo"} & set(tui)
    assert 'approval_policy="never"' in server
    assert [word for word in server if "instant" in word] == ["features.instant_interrupt=false"]


def test_what_the_server_would_ignore_is_not_shared(tmp_path):
    (tmp_path / "work.config.toml").write_bytes(b'\xef\xbb\xbfmodel = "m"\r\nmodel_provider = "own"\r\n')
    assert "`model_provider`" in arguments.obstacle(["-p", "work"], tmp_path)
    assert "`--add-dir`" in arguments.obstacle(["--add-dir=/x"], tmp_path)
    is_headless = arguments.FLAGS.is_headless
    assert is_headless(["-m", "m", "exec", "hi"]) and not is_headless(["-m", "exec"])


def asked(method, **params):
    return approvals.request(
        {"id": 7, "method": method, "params": {"threadId": "t", "itemId": "i", **params}}, None
    )


def test_each_choice_is_answered_with_the_servers_own_decision():
    host = {
        "applyNetworkPolicyAmendment": {"network_policy_amendment": {"action": "allow", "host": "a.test"}}
    }
    block = {
        "applyNetworkPolicyAmendment": {"network_policy_amendment": {"action": "deny", "host": "a.test"}}
    }
    request = asked(
        "item/commandExecution/requestApproval",
        networkApprovalContext={"host": "a.test"},
        availableDecisions=["accept", host, block, "fromTheFuture", "cancel"],
    )
    assert request.approval.text == "Network access to a.test"
    replies = [request.reply(choice, Answer(choice.id))["decision"] for choice in request.approval.choices]
    assert replies == ["accept", host, "decline", "cancel", block]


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
        ("serverOverloaded", "server"),
        ({"httpConnectionFailed": {"httpStatusCode": None}}, "server"),
        ({"httpConnectionFailed": {"httpStatusCode": 404}}, "other"),
        ("contextWindowExceeded", "other"),
    ],
)
def test_a_failure_names_its_cause(info, kind):
    assert outcome_of({"status": "failed", "error": {"message": "No", "codexErrorInfo": info}}).kind == kind


def test_only_a_real_worktree_of_a_trusted_checkout_inherits_its_trust(tmp_path):
    real, forged, record = tmp_path / "real", tmp_path / "forged", tmp_path / "main/.git/worktrees/real"
    for folder in (real, forged, record):
        folder.mkdir(parents=True)
    for folder in (real, forged):
        (folder / ".git").write_text(f"gitdir: {record}\n")
    (record / "gitdir").write_text(f"{real}/.git\n")

    def inherits(folder, **levels):
        projects = (f'[projects."{tmp_path / name}"]\ntrust_level = "{it}"\n' for name, it in levels.items())
        (tmp_path / "config.toml").write_text("".join(projects))
        return bool(trust.inherited(folder, tmp_path))

    assert inherits(real, main="trusted") and not inherits(forged, main="trusted")
    assert not inherits(real, main="untrusted") and not inherits(real, main="trusted", real="untrusted")

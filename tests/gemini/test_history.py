"""Gemini CLI's transcripts, read without the agent."""

import json
import random
from copy import deepcopy

import pytest

from roost.model import wire
from roost.model.session import Usage
from roost.providers.gemini.history import GeminiHistory
from tests.usage.responses import used

ID = "0a1b2c3d-0000-4000-8000-000000000000"
HEADER = {"sessionId": ID, "projectHash": "ab", "startTime": "2026-01-01T00:00:00.000Z"}
TOKENS = {"input": 100, "output": 5, "thoughts": 2, "cached": 10}
HISTORY = GeminiHistory()


def message(number, kind, content, **more):
    return {
        "id": f"m{number}",
        "timestamp": f"2026-01-01T00:00:{number:02}Z",
        "type": kind,
        "content": content,
    } | more


def reply(number, text, *calls, **more):
    return message(number, "gemini", text, model="gemini-x", tokens=TOKENS, toolCalls=list(calls), **more)


def call(status, command="ls", **response):
    result = [{"functionResponse": {"id": "c", "response": response}}] if response else []
    return {
        "id": "c",
        "name": "run_shell_command",
        "args": {"command": command},
        "status": status,
        "result": result,
    }


THOUGHTS = [{"subject": "Plan", "description": "List it"}]
MESSAGES = [
    message(0, "user", [{"text": "<session_context>\n- **Workspace Directories:**\n  - /from/context\n"}]),
    message(1, "user", [{"text": "목록 @a"}, {"text": "the file"}], displayContent=[{"text": "목록 @a"}]),
    reply(2, "Looking.", call("scheduled"), thoughts=THOUGHTS),
    reply(
        2,
        "Looking.",
        call("success", output="<untrusted_context>\nOutput: a\nProcess Group PGID: 1\n</untrusted_context>"),
        thoughts=THOUGHTS,
    ),
    message(
        3,
        "user",
        [
            {"text": "User steering update:\n<user_input>\nfaster\n</user_input>\nInternal"},
            {"functionResponse": {}},
        ],
    ),
    reply(4, "", call("cancelled", "rm a", error="[Operation Cancelled] Reason: User denied execution.")),
    message(5, "info", "Request cancelled."),
    reply(6, "", call("scheduled", "sleep 9")),
    message(7, "user", "again"),
    message(8, "error", "[API Error: quota]"),
]
RECORDS = [
    HEADER,
    *MESSAGES,
    {"$patch": {"removeIds": ["m5", "m8"]}},
    {"$set": {"summary": "Listing"}},
]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
DOCUMENT = json.dumps(HEADER | {"summary": "Listing", "messages": MESSAGES}, indent=2)
CHAT = [
    ("m1", "user", "목록 @a"),
    ("m2:thinking", "thinking", "**Plan**\n\nList it"),
    ("m2", "assistant", "Looking."),
    ("m2:c", "completed", ""),
    ("m2:c:output", "terminal", "a"),
    ("m3", "user", "faster"),
    ("m4:c", "denied", "[Operation Cancelled] Reason: User denied execution."),
    ("m5", "notice", "Request cancelled."),
    ("m6:c", "interrupted", ""),
    ("m7", "user", "again"),
    ("m8", "notice", "[API Error: quota]"),
]


def write(home, text, name="session-2026-01-01T00-00-0a1b2c3d.jsonl"):
    path = home / ".gemini/tmp/project/chats" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def read(path, bookmark=None):
    batches = list(HISTORY.read(str(path), bookmark))
    items = {item.id: item for batch in batches for item in batch.items}.values()
    return [(item.id, item.tool.status if item.tool else item.kind, item.text) for item in items], batches[-1]


@pytest.mark.parametrize("text", ["\n".join(LINES) + "\n", DOCUMENT], ids=["lines", "document"])
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("\n", "\n\n")], ids=ascii)
def test_both_forms_give_the_same_chat_however_they_are_saved(tmp_path, text, mark, newline):
    path = write(tmp_path, mark + text.replace("\n", newline))
    chat, last = read(path)
    facts = last.facts
    assert HISTORY.recognises(path) and chat == CHAT
    assert (facts.native_id, facts.title, facts.model, facts.skipped) == (ID, "Listing", "gemini-x", 0)
    assert (used(facts), facts.cwd) == (Usage(270, 21, 30), "/from/context")


def test_damaged_and_unknown_records_are_counted_and_hide_nothing(tmp_path):
    odd = ['{"id": "cut', json.dumps(message(9, "hologram", "")), json.dumps(message(9, "user", 7)), "[]"]
    chat, last = read(write(tmp_path, "\n".join([*LINES[:3], *odd, *LINES[3:], ""])))
    assert (chat, last.facts.skipped) == (CHAT, 4)


def test_a_document_that_was_cut_off_loses_only_its_last_message(tmp_path):
    chat, last = read(write(tmp_path, DOCUMENT[:-30]))
    assert (chat, last.facts.skipped, last.facts.native_id) == (CHAT[:-1], 1, ID)


def test_reading_goes_on_from_a_bookmark_and_counts_a_rewritten_reply_once(tmp_path):
    _, first = read(write(tmp_path, "\n".join([*LINES[:4], ""])))
    chat, last = read(write(tmp_path, "\n".join([*LINES, ""])), first.bookmark)
    assert chat == CHAT[1:] and used(first.facts, last.facts) == Usage(270, 21, 30)


def test_what_a_resume_leaves_behind_is_not_another_conversation(tmp_path):
    env = {"HOME": str(tmp_path)}
    old = write(tmp_path, DOCUMENT, "session-2026-01-01T00-00-0a1b2c3d.json")
    write(tmp_path, "\n".join(LINES[:2]), "session-2026-02-02T00-00-0a1b2c3d.jsonl")
    (old.parents[1] / ".project_root").write_text("/the/folder")
    assert [found.location for found in HISTORY.find(env)] == [str(old)]
    continued = write(tmp_path, "\n".join(LINES))
    assert [found.location for found in HISTORY.find(env)] == [HISTORY.locate(ID, env)] == [str(continued)]
    assert read(continued)[1].facts.cwd == "/the/folder"


@pytest.mark.parametrize("layout", [{"indent": 2}, {"indent": "\t"}, {"indent": 0}, {}], ids=str)
def test_the_order_of_keys_and_the_layout_do_not_matter(tmp_path, layout):
    padded = json.loads(DOCUMENT) | {"directories": ["x" * 5000]}
    path = write(tmp_path, json.dumps(padded, sort_keys=True, **layout))
    chat, last = read(path)
    assert HISTORY.recognises(path) and (chat, last.facts.native_id) == (CHAT, ID)


SIDE_FIELDS = [
    *("timestamp", "model", "tokens", "tokens.input", "displayContent", "thoughts", "thoughts.0"),
    *("thoughts.0.subject", "thoughts.0.description", "toolCalls.0.name", "toolCalls.0.args"),
    *("toolCalls.0.args.command", "toolCalls.0.result", "toolCalls.0.resultDisplay", "toolCalls.1"),
]


@pytest.mark.parametrize("path", SIDE_FIELDS)
def test_an_odd_side_field_costs_nothing_else(tmp_path, path):
    *parents, key = [int(part) if part.isdigit() else part for part in path.split(".")]
    for odd in (..., None, 7, True, [None], {"a": None}):
        holder = record = deepcopy(reply(2, "Looking.", call("success"), None, thoughts=THOUGHTS))
        for parent in parents:
            holder = holder[parent]
        holder[key] = odd
        if odd is ...:
            del holder[key]
        chat, last = read(write(tmp_path, f"{LINES[0]}\n{json.dumps(record)}\n"))
        assert {("m2", "assistant", "Looking."), ("m2:c", "completed", "")} <= {*chat}
        assert "None" not in str(chat) and not last.facts.skipped


ASKED, ANSWERED, NOTICE = message(1, "user", "one"), reply(2, "One."), message(3, "info", "Model set to x")
NEXT, CALLED = message(4, "user", "two"), reply(5, "", call("cancelled"), thoughts=THOUGHTS)
LONG_TURN = [reply(5, "Step.") | {"id": f"s{step}"} for step in range(200)]
SUMMARY = [
    message(6, "user", "<state_snapshot>"),
    message(7, "gemini", [{"text": "Got it. Thanks for the additional context!"}]),
    message(8, "user", "two"),
]


@pytest.mark.parametrize(
    ("records", "undoes"),
    [
        ([NEXT, {"$rewindTo": "m4"}], ["m4"]),
        ([NEXT, {"$rewindTo": "m3"}], ["m4"]),  # with the notice before it
        ([NEXT, {"$patch": {"removeIds": ["m3", "m4"]}}], ["m4"]),
        ([NEXT, CALLED, {"$rewindTo": "m5"}], ["m5:thinking"]),  # a denial
        ([NEXT, CALLED, {"$rewindTo": "m1"}], ["m1"]),
        ([NEXT, *LONG_TURN, {"$patch": {"removeIds": ["m4", *(step["id"] for step in LONG_TURN)]}}], ["m4"]),
        ([{"$rewindTo": "m3"}], []),  # a resume takes out the notices
        ([NEXT, {"$patch": {"removeIds": ["m3"]}}], []),
        ([NEXT, *SUMMARY, {"$patch": {"removeIds": ["m1", "m2", "m3", "m4"]}}], []),
    ],
)
def test_what_the_model_is_no_longer_told_is_undone(tmp_path, records, undoes):
    text = "".join(f"{json.dumps(record)}\n" for record in [HEADER, ASKED, ANSWERED, NOTICE, *records])
    items = [item for batch in HISTORY.read(str(write(tmp_path, text)), None) for item in batch.items]
    assert [item.undoes for item in items if item.undoes] == undoes
    assert [item.text for item in items].count("two") <= 1


def test_other_json_is_not_recognised(tmp_path):
    assert not HISTORY.recognises(write(tmp_path, json.dumps({"sessionId": ID, "type": "user"}) + "\n"))
    assert not HISTORY.recognises(write(tmp_path, json.dumps({"name": "a package"}, indent=2)))


def mangled(value, chance):
    if chance.random() < 0.04:
        return chance.choice(
            [None, True, -1, 1e308, 10**30, "", "x", [], {}, [None], [[]], {"text": 1}, ["a"]]
        )
    if isinstance(value, dict):
        return {key: mangled(inner, chance) for key, inner in value.items() if chance.random() > 0.02}
    return [mangled(inner, chance) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("seed", range(3))
def test_no_mangling_stops_the_reader_or_spoils_its_bookmark(tmp_path, seed):
    chance, last = random.Random(seed), message(59, "user", "the end")
    for _ in range(100):
        records = [mangled(record, chance) for record in RECORDS]
        lines = "".join(f"{json.dumps(record)}\n" for record in [*records, last])
        for text in (lines, json.dumps(HEADER | {"messages": [*records, last]}, indent=2)):
            path = write(tmp_path, text)
            chat, batch = read(path)
            assert chat[-1] == ("m59", "user", "the end")
            assert read(path, wire.decode(wire.encode(batch.bookmark), dict))[1].facts == batch.facts

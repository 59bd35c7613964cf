"""Pi's files and command line, without Pi."""

import json

import pytest

from roost.model.session import Failure, Usage
from roost.providers.base import Launch
from roost.providers.pi import arguments
from roost.providers.pi.history import PiHistory
from roost.providers.pi.records import PiReader
from tests.contract.further import read_history
from tests.providers.mutation import assert_saved_forms_read_alike, assert_survives_damage, lines
from tests.providers.side_fields import with_each_odd
from tests.usage.responses import used

AT = {"timestamp": "2026-03-01T10:00:00.000Z"}
PI = PiHistory("pi")


def message(entry, role, content, **fields):
    return {"type": "message", "id": entry, **AT, "message": {"role": role, "content": content, **fields}}


def call(name, call_id, **given):
    return {"type": "toolCall", "id": call_id, "name": name, "arguments": given}


def result(entry, call_id, text, **fields):
    return message(
        entry, "toolResult", [{"type": "text", "text": text}], toolCallId=call_id, toolName="t", **fields
    )


USED = {"input": 10, "output": 5, "cacheRead": 7, "cacheWrite": 1}
THOUGHT = {"type": "thinking", "thinking": "Hmm"}
RECORDS = [
    {"type": "session", "version": 3, "id": "abc", "cwd": "/src/한글", **AT},
    {"type": "model_change", "id": "m", "provider": "mock", "modelId": "one", **AT},
    {"type": "session_info", "id": "n", "name": "Named", **AT},
    message("s", "system", "You are..."),
    message("u", "user", [{"type": "text", "text": "Look"}, {"type": "image", "data": "AAAA"}]),
    message(
        "a", "assistant", [THOUGHT, call("bash", "1", command="ls"), call("edit", "2", path="f")], usage=USED
    ),
    result("r", "1", "no such file", isError=True),
    result("q", "2", "Edited", details={"patch": "-a\n+b"}),
    message(
        "b", "assistant", [call("write", "1", path="g", content="new")], stopReason="aborted", usage=USED
    ),
    message("x", "bashExecution", None, command="pwd", output="/src", exitCode=0),
    message("e", "assistant", [], stopReason="error", errorMessage="429"),
    {"type": "custom_message", "id": "h", "content": "Hidden", "display": False, **AT},
    {"type": "compaction", "id": "c", "summary": "...", **AT},
    message("z", "user", "Last"),
]


def test_each_kind_of_entry_becomes_its_items(tmp_path):
    (path := tmp_path / "one.jsonl").write_bytes(lines(RECORDS))
    items, facts = read_history(PI, path)
    assert [(it.id, it.kind, (it.tool.name, it.tool.status) if it.tool else it.text) for it in items] == [
        ("u", "user", "Look\n[image]"),
        ("a:0", "thinking", "Hmm"),
        ("a:1", "tool", ("bash", "failed")),
        ("a:2", "tool", ("edit", "completed")),
        ("a:1:output", "terminal", "no such file"),
        ("b:0", "tool", ("write", "interrupted")),
        ("b", "notice", "Interrupted"),
        ("x", "tool", ("bash", "completed")),
        ("x:output", "terminal", "/src"),
        ("e", "notice", "429"),
        ("c", "notice", "The conversation was compacted"),
        ("z", "user", "Last"),
    ]
    assert items[3].tool.diff == "-a\n+b" and items[5].tool.diff.endswith("+new")
    assert (facts.native_id, facts.cwd, facts.title, facts.model) == ("abc", "/src/한글", "Named", "mock/one")
    assert (used(facts), facts.skipped) == (Usage(22, 10, 14), 0)


def test_a_file_reads_the_same_however_it_was_saved(tmp_path):
    assert_saved_forms_read_alike(PI, tmp_path / "one.jsonl", RECORDS)


def test_no_damage_hides_what_follows(tmp_path):
    assert_survives_damage(PI, tmp_path / "one.jsonl", RECORDS, "Last")


@pytest.mark.parametrize("name", ["pi", "selesai"])
def test_each_finds_only_its_own_conversations(tmp_path, name):
    paths = {
        each: tmp_path / f".{each}/agent/sessions/--src--/2026-03-01T10-00_abc.jsonl"
        for each in ("pi", "selesai")
    }
    for path in paths.values():
        path.parent.mkdir(parents=True)
        path.write_bytes(lines(RECORDS))
    history = PiHistory(name)
    assert [found.location for found in history.find({"HOME": str(tmp_path)})] == [str(paths[name])]
    assert [each for each, path in paths.items() if history.recognises(path)] == [name]
    assert (
        history.roots({"HOME": "/h", f"{name.upper()}_CODING_AGENT_DIR": "~/x"})[0].as_posix()
        == "/h/x/sessions"
    )


def test_a_resume_keeps_the_options_and_drops_the_first_prompt(tmp_path):
    (path := tmp_path / "one.jsonl").touch()
    args = ["-c", "Do it", "--model", "m", "-e", "own.js", "--offline", "@notes.md", "--", "--more"]
    launch = Launch("pi", args, "/", {}, None, resume="abc", transcript_path=str(path))
    assert arguments.for_launch(launch) == ["--session", str(path), "-e", "own.js", "--offline"]
    launch.args = ["--plan", "@notes.md", "--session-dir", "kept", "--mode", "json", "-p", "Hi"]
    assert arguments.for_launch(launch)[2:] == ["--plan", "--session-dir", "kept"]
    launch.args = args
    path.unlink()
    assert arguments.for_launch(launch)[:4] == ["--session-id", "abc", "--model", "m"]


def test_an_odd_side_field_costs_no_message():
    def read(records):
        reader = PiReader()
        return {item.id: item for record in records for item in reader.read_or_skip(record)}

    side = "timestamp usage cwd name provider details summary errorMessage toolName exitCode arguments"
    expected = read(RECORDS)
    for at, record in enumerate(RECORDS):
        for odd in with_each_odd(record, side.split()):
            items = read([*RECORDS[:at], odd, *RECORDS[at + 1 :]])
            assert [key for key in expected if key not in items] in ([], ["a:1:output"]), odd  # by its name
            assert not any("None" in item.text for item in items.values()), odd
    blocks = [7, {"type": "text", "text": None}, {"type": []}, {"type": "text", "text": "Kept"}]
    items = read([message("u", "user", blocks), message("a", "assistant", blocks)])
    assert items["u"].text.endswith("Kept") and items["a:3"].text == "Kept"


@pytest.mark.parametrize(
    ("tree", "undoes"),
    [
        ("a b c<a", {"c": "b"}),
        ("a b c<", {"c": "a"}),
        ("a b c<a d<b", {"c": "b", "d": "c"}),
        ("a b m<a c d<m", {"c": "b", "d": "b"}),  # `m` has no item
    ],
)
def test_the_first_item_of_a_branch_undoes_what_stood_there(tmp_path, tree, undoes):
    records, last = [RECORDS[0]], None
    for name, branches, parent in (word.partition("<") for word in tree.split()):
        record = RECORDS[1] if name == "m" else message(name, "user", name)
        records.append(record | {"id": name, "parentId": (parent or None) if branches else last})
        last = name
    (path := tmp_path / "one.jsonl").write_bytes(lines(records))
    assert {item.id: item.undoes for item in read_history(PI, path)[0] if item.undoes} == undoes


def test_a_failed_reply_that_is_tried_again_is_undone():
    reader, undoes = PiReader(), []
    for name in "abc":
        reply = message(name, "assistant", [{"type": "text", "text": "Half"}], stopReason="error")
        undoes.append(reader.read_or_skip(reply)[0].undoes)
        reader.read_or_skip(
            {"type": "context_edit", "id": f"no-{name}", "targetId": name, "replacement": None}
        )
    assert undoes == [None, "a:0", "a:0"] and reader.facts.ending == Failure("The request failed")


@pytest.mark.parametrize(
    ("settings", "named", "folder"),
    [
        (".pi/agent", "~/chats", "chats"),
        (".pi/agent", "{home}/chats", "chats"),
        (".pi/agent", ".pi/sessions", "project/.pi/sessions"),
        ("project/.pi", "kept", "project/kept"),
    ],
)
def test_history_follows_the_session_folder_of_its_settings(tmp_path, settings, named, folder):
    files = {
        f"{settings}/settings.json": {"sessionDir": named.format(home=tmp_path)},
        ".pi/agent/trust.json": {f"{tmp_path}/project": True},
        f"{folder}/2026-03-01T10-00_abc.jsonl": RECORDS[0],
    }
    for name, content in files.items():
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content), "utf-8-sig")
    assert [found.location for found in PI.find({"HOME": str(tmp_path)})] == [str(path)]

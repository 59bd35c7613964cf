"""Pi's files and command line, without Pi."""

import pytest

from roost.model.session import Usage
from roost.providers.base import Launch
from roost.providers.pi import arguments
from roost.providers.pi.history import PiHistory
from tests.contract.further import read_history
from tests.providers.mutation import assert_saved_forms_read_alike, assert_survives_damage, lines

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
    assert (facts.usage, facts.skipped) == (Usage(22, 10, 14), 0)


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
    path.unlink()
    assert arguments.for_launch(launch)[:4] == ["--session-id", "abc", "--model", "m"]

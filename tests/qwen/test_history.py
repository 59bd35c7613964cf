"""Qwen Code's history and command line, on the transcripts of the golden cases."""

import json
import os
import time
from pathlib import Path

import pytest

from roost.client import history as past
from roost.model.history import Filter
from roost.model.session import Context, Usage
from roost.providers import registry
from roost.providers.qwen import files
from roost.providers.qwen.history import QwenHistory
from roost.providers.qwen.launch import FLAGS
from tests.contract.further import read_history
from tests.rig.waiting import until

GOLDEN = Path(__file__).parents[1] / "golden/qwen"
HISTORY = QwenHistory()


def kept(output, case):
    signals = map(json.loads, (GOLDEN / case / "signals.jsonl").read_text().splitlines())
    records = [record for each in signals if "/chats/" in each.get("file", "") for record in each["lines"]]
    (path := files.transcript(output, records[0]["cwd"], records[0]["sessionId"])).parent.mkdir(
        parents=True, exist_ok=True
    )
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def test_a_transcript_tells_its_folder_model_and_tokens_and_is_no_other_agent_s(tmp_path):
    _, facts = read_history(HISTORY, path := kept(tmp_path, "allowed"))
    assert (facts.native_id, facts.cwd, facts.model) == (path.stem, "/scratch/work", "mock-1")
    assert (facts.context, facts.skipped, facts.ending) == (Context(150, 128_000), 0, "completed")
    assert [response.tokens.usage for response in facts.responses] == [Usage(150, 42)] * 2
    readers = {name: each.history for name, each in registry.load().items() if each.history}
    assert [name for name, history in readers.items() if history.recognises(path)] == ["qwen"]


def test_damaged_and_half_written_records_cost_only_themselves(tmp_path):
    whole, _ = read_history(HISTORY, path := kept(tmp_path, "allowed"))
    first, *rest = path.read_text().splitlines(keepends=True)
    odd = [
        {"type": "user", "uuid": "a", "message": 7},
        {"type": "new", "uuid": "b", "message": {"parts": []}},
    ]
    damage = "".join(f"{line}\n" for line in ("{oops", *map(json.dumps, odd)))
    path.write_text("".join(["\ufeff", first, damage, *rest, first[:40]]), newline="\r\n")
    items, facts = read_history(HISTORY, path)
    assert (items, facts.skipped) == (whole, 4)


def test_its_folder_is_where_a_variable_or_a_commented_setting_says(tmp_path):
    env = {"HOME": str(tmp_path), "QWEN_HOME": "~/own"}
    assert files.output(env) == tmp_path / "own"
    (tmp_path / "own").mkdir()
    (tmp_path / "own/settings.json").write_text('// mine\n{"advanced": {"runtimeOutputDir": "~/out"}}')
    assert files.output(env) == tmp_path / "out"
    assert files.output(env | {"QWEN_RUNTIME_DIR": "/given"}) == Path("/given")
    assert files.transcript(Path("/o"), "/새 🙂.x", "id") == Path("/o/projects/------x/chats/id.jsonl")


@pytest.mark.parametrize(("lines", "state"), [(0, "idle"), (1, "working"), (5, "unknown"), (99, "idle")])
def test_one_that_is_open_has_the_state_that_its_transcript_ends_in(tmp_path, lines, state):
    path, env = kept(tmp_path, "allowed"), {"QWEN_HOME": str(tmp_path)}
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:lines]))
    (own := tmp_path / "sessions/1.json").parent.mkdir()
    record = {"pid": os.getpid(), "sessionId": path.stem, "cwd": "/scratch/work"}
    own.write_text(json.dumps(record | {"startedAt": int(time.time() * 1000)}))
    assert HISTORY.running(env) == {path.stem: state}
    own.write_text(json.dumps(record | {"startedAt": 1000}))
    assert HISTORY.running(env) == {}


def test_it_is_listed_searched_and_counted_with_what_a_rewind_has_undone(stopped_roost):
    roost = stopped_roost
    roost.env["QWEN_HOME"] = str(home := roost.folder / "elsewhere")
    kept(home, "rewound")
    roost.start()
    [session] = until(lambda: past.history(roost.client, Filter(provider="qwen")).sessions)
    roost.wait(session.id, lambda now: now.usage == Usage(3 * 150, 3 * 42))
    replies = [(item.text, item.undone) for item in roost.items(session.id, "assistant")]
    assert replies == [("One.", False), ("Two.", True), ("Three.", False)]
    assert {hit.session for page in past.search(roost.client, "Three", Filter()) for hit in page.hits} == {
        session.id
    }


@pytest.mark.parametrize(
    ("line", "converses"),
    [
        *[(line, True) for line in ("", "-c", "-r", "-i hello", "-m fast -y", "--add-dir a b")],
        *[(line, False) for line in ("hello", "-y hello", "-p hello", "--acp", "mcp list", "serve", "-v")],
    ],
)
def test_only_its_interface_is_a_conversation(line, converses):
    assert FLAGS.converses(line.split()) == converses


def test_a_provider_file_that_the_user_wrote_for_it_goes_on_working(tmp_path):
    for name in ("qwen", "vibe", "qwen-acp"):
        (tmp_path / f"{name}.toml").write_text('command = "mine"')
    providers = registry.load(tmp_path)
    assert not providers.problems
    assert {providers[name].info.command for name in ("qwen", "vibe", "qwen-acp")} == {"mine"}

"""Claude Code's records as items, without a daemon."""

import json
import random
from itertools import pairwise

import pytest

from roost.model import limits, wire
from roost.model.session import Usage
from roost.providers.claude.history import ClaudeHistory
from tests.history.transcripts import Transcript
from tests.providers.mutation import lines, with_odd_side_fields
from tests.usage.responses import used

HISTORY = ClaudeHistory()


def read(path, bookmark=None):
    """The items as they end up, and the last batch."""
    batches = list(HISTORY.read(str(path), bookmark))
    return list({item.id: item for batch in batches for item in batch.items}.values()), batches[-1]


def rows(items):
    return [(item.kind, item.tool.status if item.tool else item.text) for item in items]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "transcript.jsonl"


def varied():
    transcript = Transcript().user("안녕 <system-reminder>hidden</system-reminder>")
    transcript.block({"type": "thinking", "thinking": "Hmm."}, usage={"input_tokens": 5, "output_tokens": 1})
    transcript.call("a", "Bash", command="ls").result(
        "a", "x", toolUseResult={"stdout": "out", "stderr": "err"}
    )
    transcript.call("b", "Edit", file_path="f", old_string="1\n", new_string="2\n")
    transcript.result("b", "The user doesn't want to proceed", is_error=True)
    transcript.user("[Request interrupted by user]").user("Caveat", isMeta=True)
    transcript.user("<command-name>/model</command-name><command-args>opus</command-args>")
    transcript.user("<local-command-stdout>Set \x1b[1mopus\x1b[0m</local-command-stdout>")
    transcript.user("<bash-input>pwd</bash-input>").user("<bash-stdout>/src</bash-stdout>")
    transcript.add("attachment", attachment={"type": "queued_command", "prompt": "Also this"})
    transcript.user("What went before", isCompactSummary=True).add("file-history-snapshot")
    transcript.add("system", subtype="compact_boundary", content="Compacted").add(
        "ai-title", aiTitle="A title"
    )
    transcript.add(
        "assistant", isApiErrorMessage=True, message={"content": [{"type": "text", "text": "API 500"}]}
    )
    return transcript.call("c", "Agent", description="Look").user([{"type": "image"}]).reply("Done.")


def test_each_kind_of_record(path):
    transcript = varied()
    items, last = read(transcript.save(path))
    assert rows(items) == [
        *[("user", "안녕 "), ("thinking", "Hmm."), ("tool", "completed"), ("terminal", "out\nerr")],
        *[("tool", "denied"), ("notice", "Interrupted"), ("user", "/model opus"), ("notice", "Set opus")],
        *[("user", "!pwd"), ("terminal", "/src"), ("user", "Also this"), ("notice", "Compacted")],
        *[("notice", "API 500"), ("tool", "running"), ("user", "[Image]"), ("assistant", "Done.")],
    ]
    assert (items[2].tool.name, items[3].call) == ("Bash", "a")
    assert "-1\n+2" in items[4].tool.diff
    facts = last.facts
    assert (facts.native_id, facts.cwd, facts.title, facts.skipped) == (
        transcript.id,
        "/src/app",
        "A title",
        0,
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda text: f"\ufeff{text}",
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n \n" + text.replace("\n", "\n\n") + "\t",
        lambda text: "\ufeff\r\n" + text.rstrip().replace("\n", "\r\n"),
    ],
    ids=["byte-order mark", "CRLF", "blank lines", "all, and no last line end"],
)
def test_a_file_as_an_editor_saves_it_reads_the_same(path, form):
    items, last = read(varied().save(path))
    path.write_bytes(form(path.read_text()).encode())
    again, last_again = read(path)
    assert HISTORY.recognises(path)
    assert (again, last_again.facts) == (items, last.facts)


def test_usage_counts_once_a_message_and_the_users_title_wins(path):
    transcript = Transcript().add("custom-title", customTitle="Mine").add("ai-title", aiTitle="Its")
    for message, output in [("m1", 1), ("m1", 7), ("m2", 2)]:
        transcript.reply("a", id=message, usage={"input_tokens": 10, "output_tokens": output})
    facts = read(transcript.save(path))[1].facts
    assert (used(facts), facts.title) == (Usage(20, 9), "Mine")


def test_a_fork_has_the_id_of_its_file(tmp_path):
    fork = Transcript().id
    assert read(Transcript().chat("a").save(tmp_path / f"{fork}.jsonl"))[1].facts.native_id == fork


def test_a_subagents_work_goes_under_its_call(path):
    Transcript().user("Go").call("call", "Agent", description="Look").result("call", "Found it").save(path)
    inner = Transcript().chat("The task", "Looking.").save(path.with_suffix("") / "subagents/agent-1.jsonl")
    inner.with_suffix(".meta.json").write_text('{"toolUseId": "call"}')
    assert [(item.text, item.parent) for item in read(path)[0]] == [
        ("Go", None),
        ("Found it", None),
        ("Looking.", "call"),
    ]


def test_a_message_with_a_damaged_time_is_kept(path):
    first, second = read(Transcript().user("a").user("b", timestamp="soon").save(path))[0]
    assert (second.text, second.at) == ("b", first.at)


def test_half_an_emoji_is_replaced(path):
    path.write_text(json.dumps(Transcript().user("cut \ud83d").records[0]))
    assert rows(read(path)[0]) == [("user", "cut \ufffd")]


def test_reading_a_file_as_it_grows_gives_the_same(path):
    whole = varied().save(path).read_bytes()
    expected, last = read(path)
    items, bookmark = {}, None
    for size in [*range(0, len(whole), 97), len(whole)]:
        path.write_bytes(whole[:size])
        news, batch = read(path, bookmark)
        items |= {item.id: item for item in news}
        bookmark = json.loads(wire.encode(batch.bookmark))
    assert (list(items.values()), batch.facts) == (expected, last.facts)

    Transcript().chat("Shorter").save(path)
    assert rows(read(path, bookmark)[0]) == rows(read(path, {"offset": "?"})[0]) == [("user", "Shorter")]


@pytest.mark.parametrize(
    ("depth", "skipped"), [(limits.TRANSCRIPT_NESTING, 0), (limits.TRANSCRIPT_NESTING + 1, 1)]
)
def test_nesting_has_a_limit(path, depth, skipped):
    inner = depth - 5  # below the record, its message, content, block and input
    transcript = Transcript().call("a", "Deep", value=json.loads("[" * inner + "]" * inner)).reply("After")
    items, last = read(transcript.save(path))
    assert (len(items), last.facts.skipped) == (2 - skipped, skipped)


ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    "",
    "x",
    "\0",
    "0001-01-01T00:00:00",
    [],
    [None],
    [{}],
    {},
    {"type": 1},
]


def damaged(value, chance):
    if chance.random() < 0.04:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: damaged(inner, chance) for key, inner in value.items() if chance.random() > 0.02}
    return [damaged(inner, chance) for inner in value] if isinstance(value, list) else value


def test_no_damage_hides_the_rest_or_spoils_the_bookmark(path):
    records, [after] = varied().records, Transcript().reply("Still here").lines()
    for seed in range(400):
        chance = random.Random(seed)
        data = bytearray("\n".join(json.dumps(damaged(record, chance)) for record in records).encode())
        for _ in range(chance.randrange(4)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data + b"\n")
        items, last = read(path)
        wire.encode(items)
        path.write_bytes(data + f"\n{after}\n".encode())
        items, _ = read(path, json.loads(wire.encode(last.bookmark)))
        assert rows(items) == [("assistant", "Still here")], seed


def test_an_odd_side_field_costs_no_message(path):
    usage = {"input_tokens": 5, "output_tokens": 1, "cache_read_input_tokens": 2}
    patch = [{"oldStart": 1, "oldLines": 1, "newStart": 1, "newLines": 1, "lines": ["-1", "+2"]}]
    transcript = Transcript().user("Go", parentUuid=None, turnPosition={"promptIndex": 1})
    transcript.call("a", "Edit", file_path="f", old_string="1", new_string="2", description="Why")
    outcome = {"filePath": "f", "structuredPatch": patch, "stdout": "", "stderr": ""}
    transcript.result("a", "Edited", toolUseResult=outcome, permissionDecision={"decision": "accept"})
    transcript.reply("Done", usage=usage).add("ai-title", aiTitle="A title")
    needed = {"type", "message", "content", "text", "id", "tool_use_id", "is_error"}
    for case, records in with_odd_side_fields(transcript.records, needed):
        path.write_bytes(lines(records))
        items, batch = read(path)
        assert [item.text for item in items] == ["Go", "Edited", "Done"] and not batch.facts.skipped, case
        assert "None" not in f"{items[1].tool.name} {items[1].tool.summary} {items[1].tool.diff}", case


def linked(transcript):
    for parent, record in pairwise(transcript.records):
        record.setdefault("parentUuid", parent["uuid"])
    return transcript


def test_a_prompt_after_a_rewind_undoes_the_first_that_stood_there_also_from_a_bookmark(path):
    transcript = Transcript().chat("one", "1", "two", "2")
    back = transcript.records[1]["uuid"]
    bookmark = read(linked(transcript).save(path))[1].bookmark
    transcript.user("Caveat", isMeta=True, parentUuid=back).chat("three", "3").user("four", parentUuid=back)
    items, _ = read(linked(transcript).save(path), json.loads(wire.encode(bookmark)))
    two = transcript.records[2]["uuid"]
    assert [(item.text, item.undoes) for item in items] == [("three", two), ("3", None), ("four", two)]


def test_a_rewind_to_the_start_undoes_all_though_its_record_hangs_where_the_rewind_before_it_went(path):
    transcript = Transcript().user("one", turnPosition={"promptIndex": 1}).reply("1").chat("two", "2")
    transcript.user("anew", turnPosition={"promptIndex": 1}, parentUuid=transcript.records[1]["uuid"])
    items, _ = read(linked(transcript).save(path))
    assert items[-1].undoes == items[0].id


def test_parallel_calls_and_compacting_undo_nothing(path):
    transcript = Transcript().user("Go", turnPosition={"promptIndex": 1}).call("a", "Read").call("b", "Read")
    transcript.result("a", "A", parentUuid=transcript.records[1]["uuid"])
    transcript.result("b", "B", parentUuid=transcript.records[2]["uuid"]).reply("Both")
    transcript.add("system", subtype="compact_boundary", content="Compacted", parentUuid=None)
    items, _ = read(linked(transcript.user("On", turnPosition={"promptIndex": 1})).save(path))
    assert len(items) == 6 and not any(item.undoes for item in items)


def test_a_file_that_is_written_anew_is_read_from_its_start_even_if_it_is_longer(path):
    bookmark = read(Transcript().chat("old").save(path))[1].bookmark
    items, batch = read(Transcript().chat("new", "and longer").save(path), bookmark)
    assert [item.text for item in items] == ["new", "and longer"] and not batch.facts.skipped

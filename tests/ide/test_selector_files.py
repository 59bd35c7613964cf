"""The files behind the selector engine: the user's profile, and the desktop IDEs' transcripts."""

import itertools
import json

import pytest

from roost.model.errors import Invalid
from roost.providers.codex.rollout import Rollout
from roost.providers.ide.selectors import profile
from roost.providers.ide.selectors.disk import Shelf
from roost.providers.ide.selectors.formats import HISTORIES
from roost.providers.ide.selectors.scrape import Scrape
from roost.providers.ide.selectors.sight import Shown, Sight
from tests.providers.mutation import JUNK, lines


def test_a_users_file_replaces_only_its_own_keys(tmp_path):
    (path := tmp_path / "selectors.toml").write_bytes(
        "\ufeff\r\nallow = ['실행']\r\n\r\nstop = ''\r\n".encode()
    )
    built_in, mine = profile.load("cursor"), profile.load("cursor", path)
    assert (mine.allow, mine.stop, mine.input) == (["실행"], "", built_in.input)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("inptu = 'a'", "key `inptu` is unknown (did you mean `input`?)"),
        ("[selectors]\ninput = 'a'", "key `selectors` is unknown"),
        ("send = ['a']", "key `send` must be a string"),
        ("allow = 'Run'", "key `allow` must be a list of strings"),
        ("live_model = 'no'", "key `live_model` must be true or false"),
        ("panel = ' '", "key `panel` must not be empty"),
        ("deny = ['Run']", "key `deny` has 'Run', which also allows"),
        ('input = "[role="textbox"]"', "in key `input`"),
        ("#" * 70_000, "at most 64 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_names_the_key(tmp_path, text, message):
    (path := tmp_path / "selectors.toml").write_text(text)
    with pytest.raises(Invalid) as refusal:
        profile.load("cursor", path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert message in str(refusal.value)
    assert [(c.status, c.text) for c in profile.checks("cursor", tmp_path)] == [
        ("problem", str(refusal.value))
    ]


TRANSCRIPTS = {
    "cursor": (
        ".cursor/projects/p/agent-transcripts/sess_1/sess_1.jsonl",
        {
            "role": "user",
            "message": {"content": [{"type": "text", "text": "<user_query>\n안녕\n</user_query>"}]},
        },
        {
            "role": "assistant",
            "message": {"content": [{"type": "tool_use", "name": "run", "input": {"c": "ls"}}]},
        },
        {"role": "assistant", "message": {"content": [{"type": "text", "text": "Done"}]}},
    ),
    "windsurf": (
        ".windsurf/transcripts/sess_1.jsonl",
        {"type": "user_input", "status": "done", "user_input": {"user_response": "안녕"}},
        {"type": "run", "status": "done", "run": {"command": "ls"}},
        {"type": "planner_response", "status": "done", "planner_response": {"response": "Done"}},
    ),
    "kiro": (
        ".kiro/sessions/w/sess_1/messages.jsonl",
        {"timestamp": "2026-11-01T10:00:00.000Z", "payload": {"type": "user", "content": "안녕"}},
        {"payload": {"type": "tool_call", "toolCallId": "t", "toolName": "run", "args": {"command": "ls"}}},
        {"payload": {"type": "tool_result", "toolCallId": "t", "content": "", "success": True}},
        {"payload": {"type": "assistant", "operationType": "Say", "content": "Done"}},
    ),
    "antigravity": (
        ".gemini/antigravity-ide/brain/sess_1/.system_generated/logs/transcript.jsonl",
        {"type": "USER_INPUT", "content": "<USER_REQUEST>\n안녕\n</USER_REQUEST>\n<ADDITIONAL_METADATA>x"},
        {"type": "CHECKPOINT", "source": "SYSTEM", "content": "summary"},
        {"type": "PLANNER_RESPONSE", "tool_calls": [{"name": "run", "args": {"CommandLine": "ls"}}]},
        {"type": "PLANNER_RESPONSE", "content": "Done"},
    ),
}


@pytest.mark.parametrize("provider", TRANSCRIPTS)
def test_a_transcript_is_found_and_read_past_a_damaged_line(tmp_path, provider):
    name, *records = TRANSCRIPTS[provider]
    (path := tmp_path / name).parent.mkdir(parents=True)
    path.write_text("\ufeff" + "\r\n{damaged\r\n".join(map(json.dumps, records)) + "\r\n")
    shelf = Shelf(HISTORIES[provider], {"HOME": str(tmp_path)}, "/")
    file = shelf.by_prompts(["안녕"], 0, lambda _: True)
    assert (file.facts.native_id, shelf.by_id("sess_1").location) == ("sess_1", str(path))
    user, call, reply = {item.id: item for item in file.read_on()}.values()
    assert (user.text, reply.text) == ("안녕", "Done")
    assert (call.tool.name, call.tool.summary, call.tool.status) == ("run", "ls", "completed")
    assert file.read_on() == []

    assert not shelf.by_prompts(["something else"], 0, lambda _: True)
    assert not shelf.by_prompts(["안녕"], path.stat().st_mtime + 1, lambda _: True)
    assert not shelf.by_prompts(["안녕"], 0, lambda _: False)


def read(provider, home, records):
    (path := home / TRANSCRIPTS[provider][0]).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lines(records))
    batches = HISTORIES[provider].read(str(path), None)
    return list({item.id: item for batch in batches for item in batch.items}.values())


@pytest.mark.parametrize("provider", ["cursor", "kiro", "antigravity"])
def test_a_call_with_no_end_on_record_is_cut_off_by_the_next_prompt(tmp_path, provider):
    _, prompt, *rest = TRANSCRIPTS[provider]
    call = next(record for record in rest if '"ls"' in json.dumps(record))
    assert read(provider, tmp_path, [prompt, call])[1].tool.status == "running"
    assert read(provider, tmp_path, [prompt, call, prompt])[1].tool.status == "interrupted"


def with_side_field(value, name, junk):
    if isinstance(value, dict):
        return {key: with_side_field(inner, name, junk) for key, inner in value.items()} | {name: junk}
    return [with_side_field(inner, name, junk) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("provider", TRANSCRIPTS)
def test_an_odd_side_field_costs_no_message(tmp_path, provider):
    names = ("timestamp", "created_at", "status", "_meta", "name", "toolName", "args", "input", "success")
    for name, junk in itertools.product(names, JUNK):
        user, call, reply = read(
            provider, tmp_path, with_side_field([*TRANSCRIPTS[provider][1:]], name, junk)
        )
        assert (user.text, reply.text) == (
            "안녕",
            "Done",
        ) and "None" not in call.tool.name + call.tool.summary


def sight(*texts, first_row=None):
    rows = [None if first_row is None else first_row + n for n in range(len(texts))]
    kinds = ["user" if text.endswith("?") else "assistant" for text in texts]
    return Sight("idle", messages=list(map(Shown, kinds, map(hash, texts), texts, rows)))


def test_a_list_that_drops_old_turns_overwrites_none():
    scrape, chat = Scrape(), {}
    for view in (sight("a?", "1", "b?", "2"), sight("2", "b?", "2", "a?", "3"), sight("a?", "3", "c?", "4")):
        assert scrape.is_continued_by(view)
        chat |= {entry.item.id: entry.item.text for entry in scrape.entries(view)}
    assert list(chat.values()) == ["a?", "1", "b?", "2", "a?", "3", "c?", "4"]
    assert not scrape.is_continued_by(sight("other?", "1"))


def test_scrolling_up_does_not_put_old_rows_at_the_end():
    scrape = Scrape()
    assert len(list(scrape.entries(sight("b?", "2", first_row=2)))) == 2
    assert list(scrape.entries(sight("a?", "1", "b?", first_row=0))) == []
    assert not scrape.is_continued_by(sight("other?", "2", first_row=2))


def test_another_prompt_in_a_later_row_undoes_the_one_that_stood_there():
    scrape, edited = Scrape(), sight("a?", "1", "c?", first_row=0)
    ids = [entry.item.id for entry in scrape.entries(sight("a?", "1", "b?", "2", first_row=0))]
    assert scrape.is_continued_by(edited) and scrape.go_back(edited) == ids[2]
    assert [entry.item.text for entry in scrape.entries(edited)] == ["c?"]
    assert scrape.go_back(edited) is None


def test_what_the_codex_extension_puts_before_a_prompt_is_not_part_of_it():
    text = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it"
    payload = {"type": "user_message", "message": text}
    record = {"timestamp": "2026-11-01T10:00:00Z", "type": "event_msg", "payload": payload}
    assert [item.text for item in Rollout().read(record)] == ["Fix it"]

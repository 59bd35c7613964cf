"""Its database and exports. `test_session.py` checks the same reader against the real program."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from roost.model.errors import Invalid
from roost.model.session import Usage
from roost.providers.opencode import parts
from roost.providers.opencode.history import OpenCodeHistory
from tests.providers.side_fields import with_each_odd
from tests.rig.waiting import until
from tests.usage.responses import used

TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_updated, revert);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, time_updated, data);
    INSERT INTO session VALUES ('ses_a', NULL, '/work/한글', 'New session - 2026-01-01T00:00Z', 1000, NULL);
    INSERT INTO session VALUES ('ses_empty', NULL, '/work', 'Nothing said', 1000, NULL);
"""
TOKENS = {"input": 5, "output": 2, "reasoning": 1, "cache": {"read": 3, "write": 1}}
REPLY = {"role": "assistant", "providerID": "p", "modelID": "m", "tokens": TOKENS}
history = OpenCodeHistory()


class Store:
    def __init__(self, home):
        self.env = {"HOME": str(home)}
        self.folder = home / ".local/share/opencode"
        self.folder.mkdir(parents=True)
        self.database = sqlite3.connect(self.folder / "opencode.db", isolation_level=None)
        self.database.executescript(TABLES)
        self.location = f"{self.folder}/opencode.db#ses_a"
        self.clock = 1000

    def put(self, number, info, *parts):
        self.clock += 1
        info = json.dumps(info | {"time": {"created": number, "completed": number + 1}})
        row = (f"msg_{number}", number, self.clock, info)
        self.database.execute("REPLACE INTO message VALUES (?, 'ses_a', ?, ?, ?)", row)
        for at, part in enumerate(parts):
            data = part if isinstance(part, str) else json.dumps(part)
            self.database.execute(
                "REPLACE INTO part VALUES (?, ?, ?, ?)", (f"prt_{number}_{at}", row[0], 0, data)
            )


@pytest.fixture
def store(tmp_path):
    with closing((store := Store(tmp_path / "odd #name?")).database):
        yield store


def text(words):
    return {"type": "text", "text": words}


def test_a_long_conversation_is_read_in_steps_and_goes_on_from_a_bookmark(store):
    for number in range(100):
        store.put(number, REPLY if number % 2 else {"role": "user"}, text(f"t{number}"))
    [found] = history.find(store.env)
    assert found.location == store.location == history.locate("ses_a", store.env)
    *steps, last = history.read(found.location, None)
    assert len(steps) == 2 and last.done == last.total == 100
    assert [item.text for batch in (*steps, last) for item in batch.items] == [f"t{n}" for n in range(100)]
    assert (last.facts.native_id, last.facts.cwd, last.facts.title) == ("ses_a", "/work/한글", "")

    store.put(99, REPLY, text("t99"), text("and more"))
    assert history.find(store.env)[0].version != found.version
    [again] = history.read(found.location, json.loads(json.dumps(last.bookmark)))
    assert [item.text for item in again.items] == ["t99", "and more"]
    assert last.bookmark != again.bookmark == next(history.read(found.location, again.bookmark)).bookmark
    assert used(*(batch.facts for batch in (*steps, last, again))) == Usage(300, 150, 150)


def test_damaged_and_unknown_parts_are_skipped_and_counted(store):
    store.put(
        1, REPLY, "{", {"type": "hologram"}, {"type": "text", "text": 7}, {"type": "tool"}, text("kept")
    )
    [batch] = history.read(store.location, None)
    assert [item.text for item in batch.items] == ["kept"] and batch.facts.skipped == 4


def test_an_odd_side_field_costs_no_message():
    state = {"status": "error", "error": "No", "input": {"a": 1}, "title": "T", "time": {"start": 1}}
    call = {
        "id": "t",
        "type": "tool",
        "tool": "edit",
        "state": state | {"metadata": {"diff": "+", "exit": 0}},
    }
    record = {
        "info": REPLY
        | {"id": "m", "time": {"created": 1, "completed": 2}, "error": {"name": "E", "data": {}}},
        "parts": [{"id": "p", "time": {"start": 1}} | text("Kept"), call],
    }
    side = "time tokens providerID modelID error input title metadata tool"
    for odd in with_each_odd(record, side.split()):
        items, _ = parts.read(odd["info"], odd["parts"])
        assert [item.id for item in items[:2]] == ["p", "t"] and not any("None" in i.text for i in items), odd
        assert len(parts.responses_in(odd["info"])) <= 1


def test_a_call_of_a_reply_that_has_ended_does_not_run():
    call = {"id": "t", "type": "tool", "tool": "bash", "state": {"status": "running"}}
    assert parts.read(REPLY | {"time": {"completed": 2}}, [call])[0][0].tool.status == "interrupted"


@pytest.mark.parametrize("seen_undone", [True, False])
def test_undo_redo_and_the_prompt_that_deletes_what_was_undone(store, seen_undone):
    bookmark = None

    def undoes(revert=None):
        nonlocal bookmark
        store.database.execute(
            "UPDATE session SET revert = ?", [revert and json.dumps({"messageID": revert})]
        )
        [batch] = history.read(store.location, bookmark)
        bookmark = json.loads(json.dumps(batch.bookmark))
        return {item.id: item.undoes for item in batch.items if item.undoes}

    for number in (1, 3):
        store.put(number, {"role": "user"}, text("Do"))
        store.put(number + 1, REPLY | {"parentID": f"msg_{number}"}, text("Done"))
    assert undoes() == {}
    assert undoes("msg_1") == {"msg_4:undo": "prt_1_0"}
    assert undoes() == {"msg_4:undo": "msg_4:undo"}
    assert not seen_undone or undoes("msg_3") == {"msg_4:undo": "prt_3_0"}
    store.database.execute("DELETE FROM message WHERE id >= 'msg_3'")
    store.put(5, {"role": "user"}, text("Otherwise"))
    assert undoes() == {"msg_4:undo": "prt_3_0"} and undoes() == {}


@pytest.mark.parametrize("running", [True, False])
def test_reading_changes_no_file(store, running):
    store.put(1, {"role": "user"}, text("hello"))
    if not running:
        store.database.close()

    def files():
        return {path.name: path.stat().st_mtime_ns for path in store.folder.iterdir()}

    before = files()
    assert [item.text for item in next(history.read(history.find(store.env)[0].location, None)).items] == [
        "hello"
    ]
    assert files() == before


def test_a_missing_or_foreign_database_has_no_conversations(tmp_path):
    env = {"XDG_DATA_HOME": str(tmp_path), "OPENCODE_DB": "other.db"}
    assert history.find(env) == [] and history.locate("ses_a", env) is None
    (tmp_path / "opencode").mkdir()
    (tmp_path / "opencode/other.db").write_text("not a database " * 100)
    assert history.find(env) == []
    with pytest.raises(OSError, match="cannot be read"):
        next(history.read(f"{tmp_path}/opencode/other.db#ses_a", None))


def test_an_export_is_read_as_an_editor_saves_it_and_refused_when_cut(tmp_path):
    info = {"id": "msg_1", "role": "user", "time": {"created": 1000}}
    messages = [{"info": info, "parts": [{"id": "prt_1"} | text("안녕")]}, 7]
    whole = json.dumps({"info": {"id": "ses_a", "title": "Greet"}, "messages": messages}, indent=2)
    (file := tmp_path / "export.json").write_text("\ufeff" + whole.replace("\n", "\r\n"))
    assert history.recognises(file)
    [batch] = history.read(str(file), None)
    assert ([item.text for item in batch.items], batch.facts.title, batch.facts.skipped) == (
        ["안녕"],
        "Greet",
        1,
    )
    file.write_text(json.dumps({"messages": messages, "info": {"id": "ses_a"}}))
    assert history.recognises(file)
    file.write_text(whole[:-20])
    with pytest.raises(Invalid, match="opencode export"):
        next(history.read(str(file), None))
    file.write_text('{"sessionId": "ses_a", "messages": []}')
    assert not history.recognises(file)


def test_the_daemon_finds_follows_searches_and_imports_a_conversation(stopped_roost):
    roost, store = stopped_roost, Store(stopped_roost.user_home)
    with closing(store.database):
        now = store.clock = int(time.time() * 1000)
        store.put(now, {"role": "user"}, text("Mend the gutter"))
        roost.start()
        [session] = until(lambda: roost.client.sessions(history=True))
        assert (session.provider, session.native_id) == ("opencode", "ses_a")
        store.put(now + 1, REPLY, text("Mended."))
        roost.until(session.id, lambda: roost.texts(session.id, "assistant") == ["Mended."])
    assert "resume" in roost.client.session(session.id).capabilities
    assert [hit["session"] for hit in json.loads(roost.cli("search", "gutter", "--json"))] == [session.id]

    info = {"id": f"msg_{now}", "role": "user", "time": {"created": now}}
    messages = [{"info": info, "parts": [{"id": f"prt_{now}_0"} | text("Mend the gutter")]}]
    (file := roost.work / "export.json").write_text(
        json.dumps({"info": {"id": "ses_a"}, "messages": messages})
    )
    assert roost.cli("import", str(file)) == session.id
    assert [item.text for item in roost.items(session.id)] == ["Mend the gutter", "Mended."]

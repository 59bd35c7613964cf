"""Copying a transcript into the store, from a history that says what each test needs."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from math import nan
from pathlib import Path

import pytest

from roost.model.events import ItemChanged
from roost.model.item import Item, Tool
from roost.model.usage import Response, Tokens
from roost.providers.claude import PROVIDERS
from roost.providers.demo import Demo
from roost.providers.history import Batch, History
from roost.providers.transcript import Facts
from roost.sessions.conversations import Conversations
from roost.sessions.history.reading import Agent, Copied, Reading
from roost.sessions.hosting.homes import home_of, with_home
from roost.sessions.roster import Roster
from roost.store.log import Log
from tests.history.transcripts import Transcript

CALL = Item("call", 2, "tool", tool=Tool("Bash"))


class Scripted(History):
    roots = find = recognises = None
    opened = False

    def __init__(self, log):
        self.log, self.items = log, []
        self.provider = Demo()
        self.provider.home_variables = ("DEMO_HOME", "DEMO_DATA")
        self.conversations = Conversations(Roster(log, {"demo": self.provider}))

    def read(self, location, bookmark):
        new = self.items[bookmark["next"] if bookmark else 0 :]
        yield Batch(new, Facts("native", "/"), {"next": len(self.items)}, 1, 1)

    def is_open(self, native_id, env):
        return self.opened

    async def grow(self, *items):
        """Add to the transcript and read it. Gives the chat."""
        self.items += items
        reading = Reading(
            self.conversations, Agent(self.provider, self, {"DEMO_HOME": "/d"}), "file", "native"
        )
        await reading.run()
        self.session = reading.session()
        return self.log.tables.items.after(self.session.id, 0, 99).items


@pytest.fixture
async def history(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        yield Scripted(log)


@pytest.mark.parametrize(("opened", "status"), [(False, "interrupted"), (True, "unknown")])
async def test_a_call_without_a_result_is_not_running_and_may_still_get_one(history, opened, status):
    history.opened = opened
    [call] = await history.grow(CALL)
    assert call.tool.status == status
    [call] = await history.grow(replace(CALL, text="done", tool=Tool("Bash", status="completed")))
    assert (call.tool.status, call.text) == ("completed", "done")


async def test_what_an_older_reader_copied_gets_its_marks_and_nothing_out_of_order(history):
    said = [Item(text, at, "user", text) for at, text in enumerate(["a", "b", "c", "d", "e"], 1)]
    await history.grow(*said)
    outdate = history.log.tables.conversations.put_record
    history.log.commit(partial(outdate, "copied:file", history.session.id, Copied(is_outdated=True)))
    history.items = [
        *said[:2],
        replace(said[2], undoes="b"),
        said[3],
        Item("n", 4.5, "notice", undoes="d"),
        said[4],
    ]
    chat = await history.grow()
    assert [item.id for item in chat] == ["a", "b", "c", "d", "e"]
    assert [item.id for item in chat if item.undone] == ["b", "d"]
    assert history.session.last_line == "e"


async def test_a_found_conversation_remembers_which_variables_were_set(history):
    await history.grow(CALL)
    home = history.session.home_variables
    assert with_home({"DEMO_DATA": "/other", "KEPT": "1"}, home) == {"DEMO_HOME": "/d", "KEPT": "1"}


@pytest.mark.parametrize("folder", ["work-account", ".claude"])
async def test_a_session_that_remembers_no_home_has_it_worked_out_from_its_transcript(
    history, tmp_path, folder
):
    claude, transcript = PROVIDERS[0], Transcript().chat("hello")
    path = transcript.save(Path(tmp_path, folder, "projects/-src-app", f"{transcript.id}.jsonl"))
    session = history.conversations.roster.blank(claude.info, "/")
    session.native_id, session.transcript_path = transcript.id, str(path)
    home = home_of(claude, session, {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": "/another"})
    assert home == {"CLAUDE_CONFIG_DIR": None if folder == ".claude" else str(tmp_path / folder)}


@pytest.mark.parametrize("failing_step", range(4))
async def test_a_reading_that_is_cut_short_at_any_step_ends_like_one_that_is_not(
    history, monkeypatch, failing_step
):
    said = [Item(f"{at}", at, "user", f"prompt {at}") for at in range(1, 41)]
    used = [Response(f"r{at}", at, "m", Tokens(output=1)) for at in range(40)]
    batch = partial(Batch, [*said, Item("inner", 41, "assistant", "no last line", parent="call")])
    history.read = lambda *_: iter([batch(Facts("native", "/", responses=used[:]), {}, 1, 1)])
    history.log.is_in_demand, steps = lambda: True, count()

    def on_step(reading, part):
        session = reading.session()
        assert session.last_line in [
            item.text for item in history.log.tables.items.after(session.id, 0, 99).items
        ]
        if next(steps) == failing_step:
            monkeypatch.setattr(Reading, "_announce", lambda _: None)  # as in a crash
            raise InterruptedError

    monkeypatch.setattr(Reading, "on_step", on_step)
    with pytest.raises(InterruptedError):
        await history.grow()
    monkeypatch.undo()
    assert [item.id for item in await history.grow()] == [*(item.id for item in said), "inner"]
    session = history.session
    assert (session.title, session.last_line, session.usage.output_tokens) == ("prompt 1", "prompt 40", 40)


async def test_the_last_line_is_never_that_of_an_undone_item(history):
    said = [Item(f"{at}", at, "user", f"prompt {at}") for at in range(1, 4)]
    used = [Response(f"r{at}", at, "m", Tokens(output=1)) for at in range(40)]  # for steps after the rows
    items = [*said, Item("back", 4, "thinking", "Again", undoes="2")]
    history.read = lambda *_: iter([Batch(items, Facts("native", "/", responses=used), {}, 1, 1)])
    history.log.is_in_demand = lambda: True
    assert [item.id for item in await history.grow() if item.undone] == ["2", "3"]
    assert history.session.last_line == "prompt 1"


@pytest.mark.parametrize("fault", [{"at": nan}, {"kind": "shout"}, {"text": 7}, {"attachments": None}])
async def test_a_live_item_that_could_not_be_read_back_is_not_stored(history, fault):
    said = Item("fine", 1.0, "user", "hello")
    await history.grow(said)
    history.log.commit(ItemChanged(history.session.id, replace(said, id="odd", **fault)))
    assert [item.id for item in await history.grow()] == ["fine"]
    assert history.log.failure is None


async def test_a_session_was_last_active_at_its_newest_item_though_the_clock_was_set_back(history):
    await history.grow(*(Item(f"{at}", at, "user", f"prompt {at}") for at in (1.0, 9.0, 5.0)))
    assert (history.session.active_at, history.session.last_line) == (9.0, "prompt 5.0")

"""Conversations that move between tabs and history, on a store with no daemon and no agent."""

import asyncio
import random
import time
from contextlib import closing
from pathlib import Path

import pytest

from roost.model import events
from roost.model.history import Filter
from roost.model.item import Item
from roost.model.requests import NewMessage
from roost.model.workspace import Marks
from roost.providers.acp import Acp
from roost.providers.demo import Demo
from roost.sessions import commands
from roost.sessions.conversations import Conversations
from roost.sessions.history.retention import Retention
from roost.sessions.queue.attachments import Attachments
from roost.sessions.roster import Roster
from roost.sessions.saved import LAST_SCREEN
from roost.store import erasing
from roost.store.log import Log
from roost.store.search import search
from tests.sessions.support import files_holding
from tests.terminal.support import until


class Desk:
    def __init__(self, log, folder):
        self.log, self.tables, self.folder = log, log.tables, folder
        self.roster = Roster(log, {"demo": Demo()})
        self.conversations = Conversations(self.roster)
        self.attachments = Attachments(log, folder / "attachments")

    def tab(self, native_id, name=""):
        live = self.roster.adopt(self.roster.blank(Demo.info, "/"))
        live.rename(name)
        live.identity(native_id)
        self.log.commit()
        return live

    async def upload(self, live):
        async def content():
            yield b"notes"

        return await self.attachments.save(live.session.id, "notes.txt", content())

    def say(self, live, text, *files):
        self.log.commit(events.MarksChanged(Marks(live.session.id, draft=text)))
        message = live.outbox.add(NewMessage(text, attachments=list(files)), is_command=False)
        self.log.commit(events.MarksChanged(Marks(live.session.id)))
        live.outbox.update(message.id, status="sending")
        live.item(Item(f"item-{message.id}", time.time(), "user", text), message=message.id)
        self.log.commit()
        return message

    def switch(self, live, native_id):
        """Gives the session that now has the conversation which the tab left."""
        left = live.session.native_id
        live.identity(native_id)
        self.log.commit()
        return self.roster.by_native_id("demo", left)

    def delete(self, live):
        live.end("stopped")
        self.conversations.delete(live)

    def texts(self, live):
        return [item.text for item in self.tables.items.after(live.session.id, 0, 99).items]


@pytest.fixture
async def desk(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        desk = Desk(log, tmp_path)
        retention = asyncio.create_task(Retention(desk.conversations).run())
        yield desk
        retention.cancel()


async def test_deleting_what_a_tab_left_takes_all_its_text_and_files_and_nothing_of_the_tab(desk):
    tab = desk.tab("first")
    sent, unsent, queued = [await desk.upload(tab) for _ in range(3)]
    message = desk.say(tab, "the walrus plan", sent)
    desk.log.commit(lambda: desk.tables.conversations.put_record(LAST_SCREEN, tab.session.id, "> the walrus"))
    waiting = tab.outbox.add(NewMessage("still waiting", attachments=[queued]), is_command=False)
    past = desk.switch(tab, "second")
    desk.say(tab, "the otter plan")
    assert (desk.texts(past), desk.texts(tab)) == (["the walrus plan"], ["the otter plan"])

    desk.delete(past)
    await until(lambda: not files_holding(desk.folder, "walrus"))
    assert [Path(file.path).exists() for file in (sent, unsent, queued)] == [False, True, True]
    assert [hit.session for hit in search(desk.log.path, "plan", Filter(), None, 9).hits] == [tab.session.id]
    assert desk.tables.messages.waiting(tab.session.id) == [waiting]
    assert tab.outbox.find(message.id).status == "delivered"  # a late retry sends nothing twice


async def test_deleting_a_tab_leaves_the_earlier_conversation_its_files(desk):
    tab = desk.tab("first")
    earlier, later, unsent = [await desk.upload(tab) for _ in range(3)]
    desk.say(tab, "the walrus plan", earlier)
    past = desk.switch(tab, "second")
    desk.say(tab, "the otter plan", later)
    desk.delete(tab)
    assert [Path(file.path).exists() for file in (earlier, later, unsent)] == [True, False, False]
    assert desk.texts(past) == ["the walrus plan"]
    desk.delete(past)
    assert not list((desk.folder / "attachments").iterdir())


async def test_a_tab_that_opens_an_earlier_conversation_takes_over_all_of_its_session(desk):
    earlier = desk.tab("first", "Fix the login")
    earlier_id, files = earlier.session.id, [await desk.upload(earlier) for _ in range(2)]
    desk.say(earlier, "the walrus plan", files[0])
    earlier.outbox.add(NewMessage("still waiting"), is_command=False)
    desk.log.commit(events.MarksChanged(Marks(earlier_id, muted=True, draft="half a thought")))
    earlier.end("lost")

    tab = desk.tab("first")
    assert [session.id for session in desk.tables.sessions.active()] == [tab.session.id]
    assert desk.roster.get(earlier_id) is desk.roster.get(earlier_id[:8]) is tab
    assert (tab.session.name, tab.session.last_line) == ("Fix the login", "the walrus plan")
    assert desk.texts(tab) == ["the walrus plan"]
    assert desk.tables.marks(tab.session.id) == Marks(
        tab.session.id, muted=True, draft="half a thought", draft_version=1
    )
    assert [message.text for message in tab.outbox.messages] == ["still waiting"] and tab.session.paused
    assert all(Path(file.path).exists() for file in files)

    past = desk.switch(tab, "second")
    assert (past.session.id, past.session.name) == (earlier_id, "Fix the login")
    assert (desk.texts(past), desk.texts(tab), tab.session.name) == (["the walrus plan"], [], "")
    desk.delete(past)
    assert not any(Path(file.path).exists() for file in files)


async def test_every_id_and_name_that_a_conversation_had_leads_to_it(desk):
    ids = []
    for name in ("one", "two", "three"):
        tab = desk.tab("first", name)
        desk.say(tab, name)
        tab.end("stopped")
        ids.append(tab.session.id)
    desk.log.commit()
    assert {desk.tables.sessions.resolve(each).id for each in (*ids, "one", "two", "three")} == {ids[-1]}
    assert desk.texts(tab) == ["one", "two", "three"]


async def test_leaving_and_returning_in_one_commit_loses_nothing(desk):
    tab = desk.tab("first")
    desk.say(tab, "the walrus plan")
    for native_id in (None, "first", "second", "first", "third", "first"):
        tab.identity(native_id)
    desk.log.commit()
    assert desk.texts(tab) == ["the walrus plan"] and not desk.tables.sessions.archived()


async def test_a_conversation_that_another_tab_still_runs_is_not_taken_from_it(desk):
    running = desk.tab("first")
    desk.say(running, "the walrus plan")
    assert not desk.tab("first").session.aliases and desk.texts(running) == ["the walrus plan"]


async def test_the_last_line_is_never_undone_text(desk):
    tab = desk.tab("first")
    for number, text in enumerate(("kept", "dropped")):
        tab.item(Item(text, number, "assistant", text))
    tab.item(Item("thought", 2, "thinking", "Hm.", undoes="dropped"))
    assert tab.session.last_line == "kept"


async def test_text_that_was_cut_off_stands_before_the_notice_of_that(desk):
    tab = desk.tab("first")
    tab.state("working", "api")
    tab.tail("reply", "assistant", "Half a sen")
    tab.item(Item("notice", time.time(), "notice", "Interrupted"))
    tab.state("idle", "api")
    assert (desk.texts(tab), tab.session.last_line) == (["Half a sen", "Interrupted"], "Interrupted")


async def test_a_message_that_is_sent_again_after_a_take_over_is_known_by_its_id(desk):
    earlier = desk.tab("first")
    message = desk.say(earlier, "deploy it")
    earlier.end("stopped")
    tab = desk.tab("first")
    again = commands.send(desk.roster.get(earlier.session.id), NewMessage("deploy it", message.id))
    assert (again.status, again.session, tab.outbox.messages) == ("delivered", tab.session.id, [])


async def test_deleted_text_leaves_the_search_index_too(desk):
    kept, deleted = desk.tab("first"), desk.tab("second")
    desk.say(kept, "the otter 수달")
    desk.say(deleted, "ΩЖ∰ 바다")
    assert files_holding(desk.folder, "Ж∰")
    desk.delete(deleted)
    await until(lambda: not files_holding(desk.folder, "Ж∰"))
    assert all(search(desk.log.path, word, Filter(), None, 9).hits for word in ("otter", "수달"))


async def test_no_stray_copy_of_a_deleted_row_stays_in_the_file(desk):
    dice, tabs = random.Random(0), {word: desk.tab(word[0]) for word in ("walrus", "otter")}
    for number in range(400):  # out of order, so that rows move between pages
        word = dice.choice(list(tabs))
        tabs[word].item(
            Item(str(number), dice.uniform(1, 1e6), "assistant", f"{word} " * dice.randrange(1, 60))
        )
    desk.delete(tabs["walrus"])
    await until(lambda: not files_holding(desk.folder, "walrus"))
    assert len(search(desk.log.path, "otter", Filter(), None, 9).hits) == 9


async def test_a_large_file_is_written_anew_only_once_enough_is_deleted(desk, monkeypatch):
    monkeypatch.setattr(erasing, "_SMALL_BYTES", 0)
    short, long = desk.tab("first"), desk.tab("second")
    desk.say(short, "the walrus plan")
    desk.say(long, random.Random(1).randbytes(50_000).hex())
    desk.delete(short)
    assert not desk.tables.erase.is_rewrite_due()
    desk.delete(long)
    assert desk.tables.erase.is_rewrite_due()
    await until(lambda: not desk.tables.erase.is_rewrite_due())


async def test_a_conversation_driven_over_acp_is_deleted_for_its_agents_history_too(desk):
    adapted = desk.roster.adopt(desk.roster.blank(Acp.info, "/"))
    adapted.identity("adapted")
    for live in (adapted, desk.tab("own")):
        desk.delete(live)
    assert desk.conversations.deleted_at("other", "adapted")
    assert not desk.conversations.deleted_at("other", "own")

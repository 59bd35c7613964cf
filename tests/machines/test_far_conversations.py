"""What a watcher keeps, and forgets, when conversations move between another machine's sessions."""

from types import SimpleNamespace

import pytest

from roost.model import events
from roost.model.requests import NewMessage
from roost.model.workspace import Marks
from roost.store import event_table
from tests.machines.simulated import eventually
from tests.sessions.support import files_holding
from tests.sessions.test_conversations import Desk


@pytest.fixture(params=["by events", "by census"])
async def watched(request, simulate, tmp_path, monkeypatch):
    """Gives a machine that has lost sight of another, where one session has said something."""
    near, far = simulate("near"), simulate("far")
    desk = Desk(far.log, tmp_path)
    peer = near.watch(far)
    session = desk.tab("first")
    await eventually(lambda: peer.online)
    desk.say(session, "the walrus plan")
    await near.equals(far)
    await peer.stop()
    peer.replica.describe(state="offline")

    async def catch_up():
        if request.param == "by census":
            monkeypatch.setattr(event_table, "KEPT_EVENTS", 0)
        peer.start()
        await eventually(lambda: peer.online and not peer.replica.cursor.owed)
        near.log.commit()

    peer.on_online = lambda: None  # held messages stay where they are
    return SimpleNamespace(near=near, far=far, peer=peer, desk=desk, session=session, catch_up=catch_up)


async def test_the_draft_and_held_messages_follow_a_conversation_that_is_taken_over(watched):
    near, earlier = watched.near, watched.session.session.id
    near.log.commit(events.MarksChanged(Marks(earlier, draft="half a thought")))
    held = watched.peer.replica.sessions.outbox(earlier).add(NewMessage("and then"), held=True)
    watched.session.end("lost")
    tab = watched.desk.tab("first").session.id
    await watched.catch_up()
    assert near.tables.sessions.ids_of(watched.far.id) == [tab]
    assert near.tables.marks(tab).draft == "half a thought"
    assert [(m.id, m.status, m.held) for m in near.tables.messages.waiting(tab)] == [
        (held.id, "queued", True)
    ]


async def test_a_conversation_that_was_left_and_deleted_meanwhile_leaves_no_text(watched):
    near, desk, tab = watched.near, watched.desk, watched.session
    past = desk.switch(tab, "second")
    desk.say(tab, "the otter plan")
    desk.delete(past)
    await watched.catch_up()
    assert near.texts(tab.session.id) == ["the otter plan"]
    assert near.tables.erase.journal()
    holding = files_holding(near.log.path.parent, "walrus")
    assert not [name for name in holding if name.startswith(near.log.path.stem)]

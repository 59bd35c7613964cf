"""What must not grow with the number of sessions and messages so far."""

import gc
from array import array
from contextlib import closing

import pytest

from roost.model import events, limits
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Session
from roost.model.usage import Response, Tokens
from roost.sessions.roster import KEPT_FROM_HISTORY, Roster
from roost.sessions.usage.counting import book_responses
from roost.store import database, event_table, pack_writer, sessions
from roost.store.log import Log
from roost.store.rows import row_of
from roost.store.tables import Tables
from roost.store.usage import counted


@pytest.fixture
async def log(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        yield log


def run_and_stop(roster, count):
    for number in range(count):
        roster.adopt(Session(f"past{number}", "demo", "here", "/")).end("stopped")
        roster.log.commit()
    gc.collect()


async def test_sessions_that_have_gone_to_history_leave_memory_and_come_back_when_asked_for(log):
    roster = Roster(log, {})
    roster.adopt(Session("active", "demo", "here", "/")).changed()
    run_and_stop(roster, 3 * KEPT_FROM_HISTORY)
    assert "active" in roster.live and len(roster.live) <= KEPT_FROM_HISTORY + 2
    assert "past0" not in roster.live and roster.get("past0").session.end_reason == "stopped"


async def test_a_session_that_is_in_use_keeps_its_one_writer_and_stays_once_it_is_resumed(log):
    roster = Roster(log, {})
    (held := roster.adopt(Session("held", "demo", "here", "/"))).end("stopped")
    run_and_stop(roster, 2 * KEPT_FROM_HISTORY)
    assert roster.get("held") is held
    held.begin()
    del held
    run_and_stop(roster, 2 * KEPT_FROM_HISTORY)
    assert roster.live["held"].session.state == "starting"


async def test_a_session_keeps_its_last_finished_messages_and_all_that_wait(log, monkeypatch):
    monkeypatch.setattr(sessions, "RECENT_WRITES", 200)
    kept, messages = limits.FINISHED_MESSAGES, log.tables.messages
    log.append(*(events.SessionChanged(Session(name, "demo", "here", "/")) for name in ("busy", "quiet")))
    messages.put(Message("old", "quiet", "text", "delivered"))
    messages.put(Message("stuck", "busy", "text", "failed"))
    for number in range(3 * kept):
        messages.put(Message(str(number), "busy", "text", "sending"))
        messages.put(Message(str(number), "busy", "text", "delivered"))
    known = [number for number in range(3 * kept) if messages.get("busy", str(number))]
    assert known[-kept:] == list(range(2 * kept, 3 * kept)) and len(known) < 1.1 * kept
    assert messages.get("busy", "stuck") and messages.get("quiet", "old")


async def test_a_message_is_kept_while_the_log_may_have_its_text(log):
    """A deletion finds that text through the message's row."""
    assert sessions.RECENT_WRITES > event_table.KEPT_EVENTS + event_table._TRIM_EVERY
    for number in range(3 * limits.FINISHED_MESSAGES):
        log.tables.messages.put(Message(str(number), "busy", "text", "delivered"))
    assert log.tables.messages.get("busy", "0")


def steps_of(db, action):
    """How many steps SQLite takes for an action."""
    steps = []
    db.set_progress_handler(lambda: steps.append(None), 1)
    action()
    db.set_progress_handler(None, 1)
    return len(steps)


def test_booking_a_response_and_indexing_a_pack_cost_no_more_after_many(tmp_path):
    with closing(database.connect(tmp_path / "roost.db")) as db:
        tables, session = Tables(db, "here"), Session("s", "claude", "here", "/", native_id="n")
        tables.sessions.put(session)

        def book(*numbers):
            responses = [counted(Response(str(number), 1, "m", Tokens(1))) for number in numbers]
            book_responses(tables, session, "claude", "/", responses)

        def add(*numbers):
            tables.items.add("s", [row_of(Item(str(number), number, "user", "Hi")) for number in numbers])

        def costs(number):
            booking = steps_of(db, lambda: book(number))
            return booking, steps_of(db, lambda: list(pack_writer._batches(db, pack, array("q"))))

        add(1)
        tables.index.seal()
        [pack] = tables.index.files()
        few = costs(1)
        add(*range(2, 1000))
        book(*range(2, 1000))
        assert costs(1000) == pytest.approx(few, rel=0.5)

"""What must not grow with the number of sessions and messages so far."""

import gc
from contextlib import closing

import pytest

from roost.model import events, limits
from roost.model.message import Message
from roost.model.session import Session
from roost.sessions.roster import KEPT_FROM_HISTORY, Roster
from roost.store import event_table, sessions
from roost.store.log import Log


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

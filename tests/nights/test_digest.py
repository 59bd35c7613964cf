"""What the morning's digest tells, and what takes it away."""

from dataclasses import replace
from functools import partial

import pytest

from roost.model import continuing, events, transitions
from roost.model.approval import Approval
from roost.model.digest import Look, Seen, after_look, all_of, digest
from roost.model.item import Item
from roost.model.machine import Machine
from roost.model.session import Continuation, Failure, Hold, Session
from roost.sessions.attention.digest import Digest
from roost.store.log import Log

BUSY = Failure("Overloaded", "server")
LATER = 2.0**33


def after(*outcomes, at=LATER, **fields):
    session = Session("s", "demo", "here", "/", native_id="n", state="idle")
    for outcome in outcomes:
        transitions.finish_turn(session, outcome, at)
    return replace(session, **fields)


def told(session, seen=None):
    return digest([(session, seen or Seen())])


def test_only_what_came_after_the_look_is_counted():
    seen = all_of(after("completed", BUSY))
    [news] = told(after("completed", BUSY, "completed", "interrupted", BUSY, "completed"), seen)
    assert (news.completed, news.failed, news.session.tally.failure.text) == (2, 1, "Overloaded")
    assert told(after("completed", BUSY, "interrupted"), seen) == []


def test_a_look_takes_away_only_what_it_showed():
    session, shown = after(*["completed"] * 3), Seen(2)
    assert after_look(session, Seen(), shown) == shown
    assert after_look(session, Seen(3), shown) == Seen(3)
    assert after_look(session, Seen(), Seen(99, 99, LATER)) == Seen(3)


def test_a_failure_says_what_came_of_it():
    carried = after(BUSY)
    carried.tally.continued = True
    assert told(carried)[0].sequel == "by_itself"
    transitions.finish_turn(carried, BUSY, LATER)
    assert told(carried)[0].sequel == "stopped"
    assert told(after(BUSY, "completed"))[0].sequel == "resumed"
    assert told(after(BUSY, continuation=Continuation(9)))[0].sequel == "planned"
    spent = after(BUSY, tries=continuing.MOST_TRIES)
    spent.out_of_tries = continuing.is_out_of_tries(spent)
    assert told(spent)[0].sequel == "gave_up"
    assert not continuing.is_out_of_tries(after(BUSY, tries=continuing.MOST_TRIES - 1))


def test_what_waits_is_news_once_and_then_listed_only_beside_other_news():
    timed = after(due_at=LATER)
    asking = after(approvals=[Approval("a", "tool", "Run it?", [], at=5)], hold=Hold("Stuck", True, 6))
    assert told(timed) == [] and told(asking, all_of(asking)) == []
    assert [wait.kind for wait in told(asking)[0].waits] == ["approval", "queue"]
    beside = digest([(timed, Seen()), (after("completed"), Seen()), (after(), Seen())])
    assert [[wait.kind for wait in news.waits] for news in beside] == [["timed"], []]


@pytest.fixture
async def log(tmp_path):
    yield (log := Log(tmp_path / "roost.db", "here"))
    log.close()


async def test_history_is_read_only_where_it_has_news(log, monkeypatch):
    keeper = Digest(log)
    log.commit(events.MachineChanged(Machine("box", "box")))
    old = [after("completed", at=1, id=f"old{n}", machine="box", archived=True) for n in range(50)]
    ended = after("completed", "completed", machine="box", archived=True, last_line="Done.")
    log.commit(*map(events.SessionChanged, [*old, ended]))
    read, get = [], log.tables.sessions.get
    monkeypatch.setattr(log.tables.sessions, "get", lambda id: read.append(id) or get(id))
    [news] = keeper.current()
    assert (news.completed, news.last_words, read) == (2, "Done.", ["s"])

    keeper.note(Look({"s": news.seen, "deleted": Seen(1)}))
    read.clear()
    assert keeper.current() == [] and read == []
    log.commit(events.SessionChanged(after("completed", "completed", id="old0", machine="box")))
    assert [(news.session.id, news.completed) for news in keeper.current()] == [("old0", 1)]


async def test_the_last_words_are_of_the_finished_turn_even_once_the_next_turn_runs(log):
    keeper = Digest(log)
    items = [Item("1", 1, "assistant", "Ran them.\n\nAll **green**."), Item("2", 2, "user", "Next")]
    items.append(Item("3", 3, "assistant", "Let me see."))
    working = after("completed", state="working", completed_at=None, last_line="Let me see.")
    log.commit(events.SessionChanged(working), *map(partial(events.ItemChanged, "s"), items))
    assert keeper.current()[0].last_words == "All green."

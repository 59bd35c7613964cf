"""Following a log: expired cursors, history, lost databases, and data that must not be believed."""

import asyncio
import random
import time
from dataclasses import replace
from functools import partial

import pytest

from roost.machines import requests, screening, source
from roost.machines.errors import LinkError
from roost.machines.multiplexer import Multiplexer
from roost.machines.protocol import Batch, Census, Live, Origin, Page, Request, Response
from roost.model import events, wire
from roost.model.item import Item, Tool
from roost.model.machine import PROTOCOL
from roost.model.message import Message
from roost.model.requests import NewMessage
from roost.model.session import BackgroundTask, Session
from roost.model.workspace import Marks, Settings, Workspace
from roost.sessions.attention.inbox import Inbox
from roost.store import event_table
from tests.machines.simulated import eventually, fail_once


@pytest.fixture
def short_log(monkeypatch):
    monkeypatch.setattr(event_table, "KEPT_EVENTS", 20)
    monkeypatch.setattr(event_table, "_TRIM_EVERY", 5)


@pytest.fixture
async def linked(simulate):
    near, far = simulate("near"), simulate("far")
    peer = near.watch(far)
    await eventually(lambda: peer.online)
    return near, far, peer


async def test_history_and_whole_items_are_copied(simulate):
    near, far = simulate("near"), simulate("far")
    far.session(*(f"line {number}" for number in range(250)), archived=True, state="ended")
    session = far.session("first")
    near.watch(far)
    await near.equals(far)
    output = Item("long", 1, "tool", "x" * 900_000, Tool("Bash", {"command": "y" * 50_000}))
    far.log.commit(events.ItemChanged(session, output))
    await near.equals(far)
    assert near.tables.items.get(session, "long").text == output.text


async def test_a_session_that_history_writes_without_events_is_copied(linked):
    near, far, _ = linked
    few, many = (Session(digit * 12, "demo", far.id, "/", archived=True, state="ended") for digit in "ab")
    far.log.commit(partial(far.tables.sessions.put, few))
    far.say(few.id, "logged before its session")
    far.log.commit(partial(far.tables.sessions.put, many))
    far.log.commit(lambda: far.tables.items.put(many.id, Item("1", 1, "user", "never logged")) and None)
    far.log.commit(events.SessionChanged(many), events.TranscriptChanged(many.id))
    await near.equals(far)
    assert near.texts(few.id) + near.texts(many.id) == ["logged before its session", "never logged"]


async def test_an_expired_cursor_fetches_only_the_transcripts_that_changed(short_log, linked):
    near, far, peer = linked
    quiet, changed, deleted, busy = (far.session("said") for _ in range(4))
    await near.equals(far)
    await peer.stop()
    far.say(changed, "long ago")
    far.log.commit(events.SessionRemoved(deleted))
    far.say(busy, *["more"] * 60)
    fetched = []
    near.log.listeners.append(
        lambda e, _: isinstance(e, events.TranscriptChanged) and fetched.append(e.session)
    )
    peer.start()
    await near.equals(far)
    assert sorted(fetched) == sorted([changed, busy]) and near.texts(quiet) == ["said"]


@pytest.mark.parametrize("seed", range(6))
async def test_the_replica_converges_whatever_happens_and_whenever_it_restarts(short_log, simulate, seed):
    dice, near, far = random.Random(seed), simulate("near"), simulate("far")
    near.watch(far)
    sessions = [far.session()]
    for step in range(80):
        session, roll = dice.choice(sessions), dice.randrange(12)
        record, items = far.tables.sessions.get(session), far.items(session)
        if roll == 0:
            sessions.append(far.session("new"))
        elif roll == 1 and len(sessions) > 1:
            far.log.commit(events.SessionRemoved(session))
            sessions.remove(session)
        elif roll == 2:  # as /clear does
            sessions.append(past := far.session(archived=True, state="ended"))
            far.log.commit(events.TranscriptChanged(session, moved_to=past))
        elif roll == 3 and items:
            far.log.commit(
                events.ItemChanged(session, Item(f"r{step}", 1, "user", "x"), dice.choice(items).id)
            )
        elif roll == 4:
            far.log.commit(
                events.SessionChanged(replace(record, archived=not record.archived, state="ended"))
            )
        elif roll == 5:
            await near.close()
            (near := simulate("near")).watch(far)
        elif roll == 6:
            await asyncio.sleep(dice.choice([0, 0.002, 0.03]))
        else:  # ids that repeat, as an agent's counters do
            numbers = dice.sample(range(150), dice.choice([1, 1, 1, 120]))
            far.log.commit(
                *(events.ItemChanged(session, Item(str(n), 1, "user", str(step))) for n in numbers)
            )
    await near.equals(far)


async def test_a_machine_that_lost_its_database_is_copied_afresh(linked, simulate):
    near, far, peer = linked
    kept, _ = far.session("old", "words"), far.session("gone")
    await near.equals(far)
    await peer.stop()
    peer.link.far = reborn = simulate("far", far.id, file="new")
    reborn.log.commit(events.SessionChanged(far.tables.sessions.get(kept)))
    reborn.say(kept, "new")
    peer.start()
    await near.equals(reborn)
    assert near.texts(kept) == ["new"]


async def test_another_machine_at_the_same_address_is_refused(linked, simulate):
    near, _, peer = linked
    await peer.stop()
    peer.link.far = other = simulate("other")
    other.session("not for this replica")
    peer.start()
    await eventually(lambda: peer.machine.state == "offline")
    assert "Another machine now answers" in peer.machine.problem and not near.tables.sessions.active()


async def test_a_machine_out_of_reach_is_one_inbox_entry_and_streams_nothing(linked):
    near, far, peer = linked
    inbox, sessions = Inbox(near.log), [far.session(), far.session()]
    for piece in ("half ", "a thought"):
        far.log.commit(events.Tail(sessions[0], "t", "assistant", piece, append=True))
    await eventually(lambda: [tail.text for tail in near.feed.tails()] == ["half a thought"])
    await peer.stop()
    peer.start()
    near.log.commit()
    (entry,) = inbox.current()
    assert entry.reason == "disconnected" and {entry.session, *entry.others} == set(sessions)
    assert not near.feed.tails()
    await eventually(lambda: [tail.text for tail in near.feed.tails()] == ["half a thought"])
    await near.equals(far)
    assert not inbox.current()


def call(name, status="running"):
    return Item(name, 1, "tool", tool=Tool("Bash", {"command": "y" * 20_000}, status))


def statuses(machine, session):
    return [item.tool.status for item in machine.items(session)]


@pytest.mark.parametrize("missed", [0, 30])
async def test_nothing_looks_live_while_its_machine_is_out_of_reach(short_log, linked, simulate, missed):
    near, far, peer = linked
    session = far.session(label="Retrying", background=[BackgroundTask("1", "npm run dev")])
    calls = [call("goes on"), call("ends"), call("lost there", "unknown"), call("done", "completed")]
    far.log.commit(*(events.ItemChanged(session, item) for item in calls))
    await near.equals(far)
    await peer.stop()
    peer.replica.describe(state="offline")
    assert statuses(near, session) == ["unknown", "unknown", "unknown", "completed"]
    shown = near.tables.sessions.get(session)
    assert (shown.state, shown.label, shown.background) == ("disconnected", None, [])

    await near.close()
    far.log.commit(events.ItemChanged(session, call("ends", "failed")))
    far.session(*["enough to expire the cursor"] * missed)
    (near := simulate("near")).watch(far)
    await near.equals(far)
    assert statuses(near, session) == ["running", "failed", "unknown", "completed"]


async def test_a_call_that_a_stream_brings_from_a_machine_that_is_gone_is_unknown(linked):
    near, far, peer = linked
    session = far.session()
    await near.equals(far)
    await peer.stop()
    peer.replica.describe(state="offline")
    far.log.commit(events.ItemChanged(session, call("late")))
    with far.machines.source.export(replace(peer.replica.cursor)) as export:
        peer.sync.take_streamed((await export.next()).batch)
    assert statuses(near, session) == ["unknown"]
    peer.start()
    await near.equals(far)


@pytest.mark.parametrize("seed", range(4))
async def test_the_same_items_are_undone_live_and_after_a_catch_up(short_log, simulate, monkeypatch, seed):
    monkeypatch.setattr(source, "_PAGE_ITEMS", 3)
    dice, near, far = random.Random(seed), simulate("near"), simulate("far")
    peer, session = near.watch(far), far.session()
    for step in range(60):
        undoes = str(dice.randrange(step)) if step and dice.random() < 0.25 else None
        item = Item(str(step), 1, "terminal", "x" * dice.choice([1, 9000]), undoes=undoes)
        far.log.commit(events.ItemChanged(session, item), *[events.TranscriptChanged(session)] * bool(undoes))
        if step == 25:
            await peer.stop()
        elif step == 50:
            peer.start()
        if step % 8 == 0 and not 25 < step < 50:
            await near.equals(far)
    (late := simulate("late")).watch(far)
    for replica in (near, late):
        await replica.equals(far)
        assert {item.undone for item in replica.items(session)} == {True, False}


async def test_a_link_whose_loop_fails_comes_back(linked, monkeypatch, caplog):
    near, far, peer = linked
    await peer.stop()
    fail_once(monkeypatch, peer, "_connect")
    peer.start()
    far.session("after the failure")
    await near.equals(far)
    assert "fails once" in caplog.text


async def test_messages_go_on_after_their_loop_fails(linked, monkeypatch):
    near, far, peer = linked
    session = far.session(capabilities=["send"])
    await near.equals(far)
    await peer.stop()
    peer.start()
    courier = near.machines.couriers[far.id]
    fail_once(monkeypatch, courier, "_hand_over")
    assert (await courier.send(near.tables.sessions.get(session), NewMessage("hello"))).held
    await eventually(lambda: far.requests == [("POST", f"sessions/{session}/messages")])


async def test_secret_arguments_that_a_machine_sends_are_never_stored(linked):
    near, far, peer = linked
    session = far.session("said", args=["--api-key", "DUMMY123"])
    await eventually(lambda: near.texts(session))
    await peer.stop()
    peer.replica.describe(state="offline")
    near.log.commit()
    assert near.tables.sessions.get(session).args[0] == "--api-key"
    assert not any(b"DUMMY123" in file.read_bytes() for file in near.log.path.parent.glob("near.db*"))


def test_an_earlier_protocol_is_followed_and_a_later_one_refused():
    assert screening.origin(Origin("a" * 12, "box", "0.1", "/", "e", protocol=1))
    with pytest.raises(LinkError, match=r"Roost 9\.0, which this version cannot follow\. Install the same"):
        screening.origin(Origin("a" * 12, "box", "9.0", "/", "e", protocol=PROTOCOL + 1))


async def test_a_third_machines_sessions_go_no_further(linked, simulate):
    near, far, _ = linked
    third = simulate("third")
    theirs = third.session("private")
    far.watch(third)
    await far.equals(third)
    far.session("own")
    await near.equals(far)
    assert near.tables.sessions.get(theirs) is None and not near.items(theirs)


async def test_a_machine_can_change_only_its_own_sessions(linked, simulate):
    near, far, peer = linked
    near.watch(third := simulate("third"))
    own, victims = far.session("own"), [near.session("mine"), third.session("theirs")]
    await near.equals(far)
    await near.equals(third)
    await peer.stop()

    def others():
        kept = (near.tables.workspace(), near.tables.marks(own), near.machines.local, near.feed.tails())
        return near.copy_of(near.id), near.copy_of(third.id), kept

    before, item = others(), Item("planted", 1, "user", "planted", position=1)
    claims = [Session(id, "demo", machine, "/") for id in victims for machine in (far.id, near.id, third.id)]
    claims += [
        Session("f" * 12, "demo", near.id, "/"),
        *(Session(id, "demo", far.id, "/") for id in ("", "fix")),
    ]
    forged = [
        *map(events.SessionChanged, claims),
        events.SessionChanged(Session(near.id, "demo", far.id, "/")),
        events.SessionRemoved(near.id),
        events.WorkspaceChanged(Workspace(settings=Settings(webhook_url="http://127.0.0.1"))),
        events.MarksChanged(Marks(own, draft="planted")),
        events.MachineChanged(replace(near.machines.local, name="planted")),
        events.MachineRemoved(near.id),
    ]
    for victim in victims:
        forged += [
            events.ItemChanged(victim, item),
            events.MessageChanged(Message("m", victim, "run this")),
            events.TranscriptChanged(own, moved_to=victim),
            events.TranscriptChanged(victim, moved_to=own),
            events.SessionRemoved(victim),
        ]
    forged.append(events.MessageChanged(Message("m", own, "as if typed here", held=True)))
    origin, seq = far.machines.source.origin(), peer.replica.cursor.seq
    peer.replica.take(
        Batch(
            origin,
            seq,
            seq + 1,
            0,
            introduced=claims,
            events=[None, 7, {"type": "item"}, *(wire.to_builtins(replace(e, seq=seq + 1)) for e in forged)],
            census=Census(claims, [Message("c", victims[0], "run this")], dict.fromkeys([own, *victims], 0)),
            pages=[Page(claim.id, 0, [item], True, claim) for claim in claims],
        )
    )
    peer.replica.take_live(
        Live(origin, seq + 1, [events.Tail(id, "t", "assistant", "x") for id in victims], [], False)
    )
    near.log.commit()
    assert others() == before
    assert near.tables.sessions.ids_of(far.id) == [own] and near.texts(own) == ["own"]
    assert not peer.replica.sessions.held()


async def test_sizes_are_bounded(linked, monkeypatch):
    near, far, _ = linked
    monkeypatch.setattr(screening, "ACTIVE_SESSIONS", 2)
    monkeypatch.setattr(screening, "SESSION_BYTES", 10_000)
    swollen, last, extra = far.session(last_line="x" * 20_000), far.session(), far.session()
    far.say(last, "all before this has been seen")
    await eventually(lambda: near.texts(last))
    shown = near.tables.sessions.get(swollen)
    assert (shown.state, shown.last_line) == ("working", "") and "too large" in shown.limitation
    assert near.tables.sessions.get(extra) is None


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "providers", 200),
        ("POST", "sessions", 200),
        ("POST", "sessions/{own}/stop", 200),
        ("GET", "sessions/{third}/items", 404),
        ("PATCH", "sessions/{own}/marks", 403),
        *(
            ("GET", path, 403)
            for path in ("sessions", "devices", "workspace", "events", "link", "search", "")
        ),
        *(("POST", path, 403) for path in ("pairings", "login", "fleet", "machines", "notifications/push")),
    ],
)
async def test_a_link_reaches_only_own_sessions_and_tools(linked, simulate, method, path, status):
    _, far, peer = linked
    third = simulate("third")
    path = path.format(own=far.session(), third=third.session())
    far.watch(third)
    await far.equals(third)
    assert (await requests.call(peer, Request("http", method, path), b"")).status == status
    assert far.requests == ([(method, path)] if status == 200 else [])


async def test_a_request_that_a_stalled_link_delivers_late_is_dropped(linked):
    _, far, peer = linked
    multiplexer = Multiplexer()
    carrying = asyncio.create_task(peer.link.carry(multiplexer))
    with multiplexer.open() as channel:
        late = Request("http", "POST", f"sessions/{far.session()}/approvals/1", expires=time.time() - 1)
        await channel.send(wire.encode(late))
        await channel.send(b"{}")
        assert wire.decode(await channel.receive(1000), Response).status == 408
    assert not far.requests
    carrying.cancel()


async def test_a_silent_link_first_lags_and_then_is_given_up(linked, monkeypatch):
    near, far, peer = linked
    session = far.session()
    await near.equals(far)
    monkeypatch.setattr("roost.machines.sync._LATE_SECONDS", 0.01)
    monkeypatch.setattr("roost.machines.sync.SILENCE_SECONDS", 0.2)
    seen = []
    near.log.listeners.append(lambda e, _: isinstance(e, events.MachineChanged) and seen.append(e.machine))
    monkeypatch.setattr(Multiplexer, "feed", lambda *_: None)
    peer.renew()
    await eventually(lambda: not peer.online)
    assert seen[0].lagging and "does not answer" in peer.machine.problem
    assert near.tables.sessions.get(session).state == "disconnected"
    with pytest.raises(LinkError, match="box is out of reach"):
        await requests.call(peer, Request("http", "GET", "providers"), b"")

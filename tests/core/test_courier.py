"""A session's queue, with a driver in place of an agent."""

import time
from contextlib import closing

import pytest

from roost.model import transitions
from roost.model.errors import Conflict, Unavailable
from roost.model.item import Item
from roost.model.message import Message
from roost.model.requests import MessageEdit, NewMessage
from roost.model.session import Session
from roost.providers.base import Driver
from roost.sessions import commands
from roost.sessions.attention.inbox import Inbox
from roost.sessions.live import LiveSession
from roost.sessions.queue import courier, outbox
from roost.store.log import Log
from tests.terminal.support import until


class Silent(Driver):
    """Takes every message but those that ask for a refusal or for silence, and starts no turn."""

    async def send(self, message):
        if message.text == "raise":
            raise Conflict("No such command.")
        if message.text == "report":
            self.report.refused(message.id, "No such command.")
        elif message.text != "silence":
            self.report.item(Item(message.id, message.sent_at, "user", message.text), message=message.id)

    async def interrupt(self):
        pass


@pytest.fixture
async def live(tmp_path, monkeypatch):
    monkeypatch.setattr(courier, "_TURN_SECONDS", 3600)
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        session = Session("s", "demo", "here", "/", capabilities=["send", "interrupt"])
        live = LiveSession(log, session, session.capabilities)
        live.driver = live.courier.driver = Silent(live)
        live.state("idle", "api")
        yield live
        live.release_driver()


def statuses(live):
    return [message.status for message in live.outbox.messages]


async def test_an_interrupt_that_found_no_turn_does_not_hide_the_next_one(live):
    commands.send(live, NewMessage("first"))
    live.log.commit()
    await commands.interrupt(live)  # before it was handed over
    commands.send(live, NewMessage("second"))
    await until(lambda: len(live.outbox.messages) == 1)

    live.state("working", "api")
    live.turn_ended("interrupted")  # in the agent's own terminal
    live.state("idle", "api")
    live.log.commit()
    assert live.session.hold.text == "Paused after an interrupt"


@pytest.mark.parametrize("error", [Conflict, Unavailable, OSError])
async def test_a_failed_interrupt_pauses_the_queue_only_if_it_takes_effect(live, error):
    live.state("working", "api")
    commands.send(live, NewMessage("next"))
    with pytest.raises(error), live.courier.interrupting():
        raise error("The turn goes on.")
    assert live.session.paused is None
    live.turn_ended("interrupted")
    assert live.session.paused


async def test_a_failed_interrupt_keeps_the_pause_if_the_turn_ended_meanwhile(live):
    live.state("working", "api")
    commands.send(live, NewMessage("next"))
    with pytest.raises(Unavailable), live.courier.interrupting():
        live.state("idle", "api")
        raise Unavailable("The agent does not answer.")
    assert live.session.paused


@pytest.mark.parametrize("refusal", ["raise", "report"])
async def test_a_refused_message_is_in_the_inbox_while_the_queue_goes_on(live, refusal):
    inbox = Inbox(live.log)
    refused, _, _ = (commands.send(live, NewMessage(text)) for text in (refusal, "second", "third"))
    await until(lambda: statuses(live) == ["failed", "queued"])
    live.state("working", "api")
    live.log.commit()
    (entry,) = inbox.current()
    assert entry.text == "A message was refused (No such command); retry or drop it"
    live.state("idle", "api")
    await until(lambda: statuses(live) == ["failed"])
    for state in ("working", "idle"):
        live.state(state, "api")
    live.log.commit()
    assert not live.session.sending and inbox.current() == [entry]

    commands.edit_message(live, refused.id, MessageEdit(text="mended"))
    commands.retry_message(live, refused.id)
    await until(lambda: not statuses(live) and not inbox.current())


async def test_a_message_that_a_dying_agent_may_have_got_is_left_to_the_user(live):
    doubtful, _ = (commands.send(live, NewMessage(text)) for text in ("silence", "waiting"))
    await until(lambda: statuses(live) == ["sending", "queued"])
    live.end("lost")
    transitions.begin(live.session, 0)
    live.driver = live.courier.driver = Silent(live)
    live.state("idle", "api")
    live.log.commit()
    assert (
        statuses(live) == ["unconfirmed", "queued"] and live.session.hold.stalled and not live.session.sending
    )
    commands.retry_message(live, doubtful.id)
    await until(lambda: statuses(live) == ["sending", "queued"])


async def test_a_message_that_is_taken_over_goes_last(live):
    live.state("working", "api")
    commands.send(live, NewMessage("own"))
    live.outbox.take_over(Message("m", "earlier", "taken over"))
    assert [message.text for message in live.log.tables.messages.waiting("s")] == ["own", "taken over"]


@pytest.mark.parametrize(
    ("ending", "text"),
    [(MessageEdit(text="new"), "new"), (MessageEdit(editing=False), "old"), (None, "old")],
    ids=["saved", "closed", "abandoned"],
)
async def test_a_message_and_those_behind_it_wait_while_it_is_edited(live, monkeypatch, ending, text):
    live.state("working", "api")
    for message in (NewMessage("old", "edited"), NewMessage("behind", "behind")):
        commands.send(live, message)
    commands.edit_message(live, "edited", MessageEdit(editing=True))
    live.state("idle", "api")
    live.log.commit()
    assert (live.session.hold.text, statuses(live)) == (
        "Waiting while the next message is edited",
        ["queued", "queued"],
    )
    if ending:
        commands.edit_message(live, "edited", ending)
    else:
        monkeypatch.setattr(outbox, "EDITING_SECONDS", 0)
    await until(lambda: live.outbox.find("edited").status == "delivered")
    assert live.outbox.find("edited").text == text


async def test_a_withdrawn_message_is_never_sent_and_one_that_the_agent_may_have_is_not_withdrawn(live):
    commands.withdraw_message(live, "late")
    assert commands.send(live, NewMessage("overtaken", "late")).status == "cancelled"
    commands.send(live, NewMessage("silence", "sent"))
    commands.send(live, NewMessage("waiting", "waiting"))
    await until(lambda: statuses(live) == ["sending", "queued"])
    live.courier.give_up("No receipt.")
    with pytest.raises(Conflict, match="already unconfirmed"):
        commands.withdraw_message(live, "sent")
    for _ in range(2):
        assert commands.withdraw_message(live, "waiting").status == "cancelled"


async def test_an_item_that_the_agent_calls_nobodys_settles_only_an_unconfirmed_message(live):
    sent = commands.send(live, NewMessage("silence"))
    await until(lambda: statuses(live) == ["sending"])
    live.item(Item("typed", time.time(), "user", "silence"), message="")
    live.courier.give_up("The session ended.")
    live.item(Item("earlier", time.time() - 60, "user", "silence"), message="")
    assert statuses(live) == ["unconfirmed"]
    live.item(Item("read after a resume", time.time(), "user", "silence"), message="")
    assert live.outbox.find(sent.id).item == "read after a resume"


@pytest.mark.parametrize(("is_certain", "tries"), [(True, 2), (False, 1)])
async def test_a_message_with_no_receipt_goes_again_only_if_its_driver_is_certain(
    live, monkeypatch, is_certain, tries
):
    monkeypatch.setattr(courier, "RECEIPT_SECONDS", 0)
    monkeypatch.setattr(courier, "_RETRY_SECONDS", 0.01)
    asked = []
    live.driver.recall = lambda message: asked.append(message.sent_at) or (is_certain and len(asked) == 1)
    commands.send(live, NewMessage("silence"))
    await until(lambda: statuses(live) == ["unconfirmed"])
    assert len(set(asked)) == tries

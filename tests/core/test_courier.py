"""A session's queue, with a driver that takes every message and says nothing."""

from contextlib import closing

from roost.model.item import Item
from roost.model.requests import NewMessage
from roost.model.session import Session
from roost.providers.base import Driver
from roost.sessions import commands
from roost.sessions.live import LiveSession
from roost.store.log import Log
from tests.terminal.support import until


class Silent(Driver):
    async def send(self, message):
        self.report.item(Item(message.id, message.sent_at, "user", message.text), message=message.id)

    async def interrupt(self):
        pass


async def test_an_interrupt_that_found_no_turn_does_not_hide_the_next_one(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        session = Session("s", "demo", "here", "/", capabilities=["send", "interrupt"])
        live = LiveSession(log, session, session.capabilities)
        live.driver = live.courier.driver = Silent(live)
        live.state("idle", "api")
        commands.send(live, NewMessage("first"))
        await commands.interrupt(live)  # before it was handed over
        commands.send(live, NewMessage("second"))
        log.commit()
        await until(lambda: session.queue_length == 1)

        live.state("working", "api")
        live.turn_ended("interrupted")  # in the agent's own terminal
        live.state("idle", "api")
        log.commit()
        assert session.hold.text == "Paused after an interrupt"
        live.release_driver()

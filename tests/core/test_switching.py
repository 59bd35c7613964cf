"""A model or a mode that is chosen in mid-turn, and the list of what runs in the background."""

from contextlib import closing
from dataclasses import replace

import pytest

from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.requests import NewMessage, SessionEdit
from roost.model.session import BackgroundTask, Continuation, Session, Setting
from roost.providers.base import Driver, NotNow
from roost.sessions import commands
from roost.sessions.live import LiveSession
from roost.store.log import Log
from tests.terminal.support import until


class BetweenTurns(Driver):
    """Changes its mode only when idle, and notes the mode in which it gets each message."""

    error = Conflict

    async def set_mode(self, mode):
        if self.report.session.state != "idle":
            raise NotNow
        if mode == "broken":
            raise self.error("It did not change.")
        self.report.describe(mode=mode)

    async def send(self, message):
        self.report.item(
            Item(message.id, message.sent_at, "user", self.report.session.mode), message=message.id
        )


@pytest.fixture
async def live(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        session = Session("s", "demo", "here", "/", capabilities=["send", "modes"], mode="ask")
        session.modes = [Setting(name, name) for name in ("ask", "plan", "broken")]
        live = LiveSession(log, session, session.capabilities)
        live.driver = live.courier.driver = BetweenTurns(live)
        live.state("working", "api")
        yield live
        live.release_driver()


async def test_it_is_pending_until_the_turn_ends_and_applies_before_the_next_message(live):
    commands.send(live, NewMessage("next"))
    await commands.edit(live, SessionEdit(mode="plan"))
    assert (live.session.mode, live.session.pending_mode) == ("ask", "plan")
    live.state("idle", "api")
    await until(lambda: not live.outbox.messages)
    assert [item.text for item in live.prompts()] == ["plan"] and live.session.pending_mode is None


async def test_choosing_the_present_one_again_withdraws_it(live):
    for mode in ("plan", "ask"):
        await commands.edit(live, SessionEdit(mode=mode))
    assert live.session.pending_mode is None


@pytest.mark.parametrize("error", [Conflict, OSError])
async def test_one_that_fails_says_why_and_holds_the_queue(live, error):
    commands.send(live, NewMessage("next"))
    live.driver.error, live.session.continuation = error, Continuation(1)
    await commands.edit(live, SessionEdit(mode="broken"))
    live.state("idle", "api")
    await until(lambda: live.session.hold and live.session.hold.stalled)
    assert live.session.last_line == "Could not switch to broken. It did not change."
    assert [message.status for message in live.outbox.messages] == ["queued"]


async def test_background_work_that_has_ended_is_listed_until_the_next_message(live):
    server, helper = BackgroundTask("1", "npm run dev"), BackgroundTask("2", "Explore", kind="subagent")
    for tasks in ([server, helper], [server, replace(helper, state="failed")], [server], []):
        live.describe(background=tasks)
    assert [(task.id, task.state) for task in live.session.finished] == [("2", "failed"), ("1", "ended")]
    live.item(Item("u", 0, "user", "next"))
    assert live.session.finished == live.session.background == []

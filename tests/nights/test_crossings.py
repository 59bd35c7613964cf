"""Where continuing, going back, Stop and retry meet, with a stand-in for the agent."""

import asyncio
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from roost.model.continuing import MOST_TRIES, PROMPT
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.item import Item
from roost.model.requests import MessageEdit, NewMessage
from roost.model.session import Continuation, Failure, Session
from roost.providers.base import Driver
from roost.providers.shell import Shell
from roost.sessions import commands
from roost.sessions.live import LiveSession
from roost.sessions.queue.continuer import Continuer
from roost.sessions.queue.resuming import resume_queue
from roost.store.log import Log
from tests.terminal.support import until


class Agent(Driver):
    """Takes each message in a turn of no length."""

    draft = None
    refuses = False

    def hold(self, message):
        return self.draft

    async def send(self, message):
        if self.refuses:
            raise Conflict("Not this time.")
        self.report.item(Item(message.id, time.time(), "user", message.prompt), message=message.id)
        self.report.turn_ended("completed")

    async def rewind(self, item):
        if self.refuses:
            raise Conflict("Not this time.")
        await self.while_going_back()
        self.report.item(Item(f"back-{item.id}", time.time(), "notice", "Went back", undoes=item.id))

    async def while_going_back(self):
        pass

    async def interrupt(self):
        pass


@pytest.fixture
async def live(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        able = ["send", "send_now", "interrupt", "rewind", "resume"]
        live = LiveSession(log, Session("s", "demo", "here", "/", native_id="n", capabilities=able), able)
        live.publish()
        live.driver = live.courier.driver = Agent(live)
        live.item(Item("first", time.time(), "user", "first"))
        live.state("idle", "api")
        yield live
        live.release_driver()


def fail(live, *queued):
    live.state("working", "api")
    for request in queued:
        commands.send(live, request)
    live.turn_ended(Failure("Overloaded", "server"))
    live.state("idle", "api")


async def said(live):
    """What the agent has, oldest first, once no message is on its way."""
    await until(lambda: not live.outbox.pending)
    return [item.text for item in live.prompts()][::-1]


async def refused(live, request):
    live.driver.refuses = True
    message = commands.send(live, request)
    await said(live)
    live.driver.refuses = False
    return message


async def test_a_late_retry_of_an_edit_undoes_no_message_that_was_sent_since(live):
    edit = await refused(live, NewMessage("edited", instead_of="first"))
    commands.send(live, NewMessage("later"))
    await said(live)
    commands.retry_message(live, edit.id)
    assert await said(live) == ["first", "later"]
    assert "would undo messages sent since" in live.outbox.find(edit.id).problem


async def test_an_edit_is_neither_hurried_nor_timed_and_the_turn_that_it_undoes_is_not_continued(live):
    fail(live, NewMessage("edited", "e", instead_of="first"))
    with pytest.raises(Conflict, match="only between turns"):
        commands.send_now(live, "e")
    with pytest.raises(Invalid, match="cannot be timed"):
        commands.edit_message(live, "e", MessageEdit("changed", at=time.time() + 60))
    resume_queue(live)
    assert await said(live) == ["edited"]


async def test_stop_while_going_back_keeps_the_edit_in_the_queue(live):
    live.driver.while_going_back = lambda: commands.interrupt(live)
    commands.send(live, NewMessage("edited", instead_of="first"))
    await until(lambda: live.session.hold and live.session.hold.stalled)
    assert not list(live.prompts())
    resume_queue(live)
    assert await said(live) == ["edited"]


async def test_a_retry_does_not_skip_the_unfinished_turn_for_the_rest_of_the_queue(live):
    message = await refused(live, NewMessage("again"))
    fail(live, NewMessage("next"))
    commands.retry_message(live, message.id)
    assert await said(live) == ["first", PROMPT, "again", "next"]


async def test_nor_does_a_resume_while_the_agent_cannot_take_messages(live):
    fail(live, NewMessage("next"))
    live.limit("Its channel is broken", without=["send"])
    resume_queue(live)
    live.limit(None)
    assert await said(live) == ["first", PROMPT, "next"]


@pytest.mark.parametrize("event", ["interrupt", "stop", "turn"])
async def test_a_continuation_that_still_waits_goes_with_a_stop_or_a_turn_from_the_terminal(live, event):
    fail(live, NewMessage("next"))
    live.driver.draft = "There is a draft"
    resume_queue(live)
    if event == "interrupt":
        await commands.interrupt(live)
    elif event == "stop":
        live.end("stopped")
    else:
        live.state("working", "api")
        live.turn_ended("completed")
    assert [message.text for message in live.outbox.messages] == ["next"]


async def test_a_shell_is_never_continued_even_if_an_agent_in_it_has_named_a_conversation(live):
    live.become(Shell.info)
    continuer = Continuer(SimpleNamespace(log=live.log), revive=None)
    fail(live, NewMessage("meant for the agent"))
    assert not live.session.unfinished
    live.state("working", "api")
    resume_queue(live)
    live.end("lost")
    live.settled()
    continuer.set_automatic(live, True)
    assert not (live.session.unfinished or live.session.continuation)


async def test_an_error_that_answers_the_users_stop_is_not_continued(live):
    live.on_cut_short = lambda live: pytest.fail("a try was planned")
    live.state("working", "api")
    await commands.interrupt(live)
    fail(live)
    assert live.session.failure and not live.session.unfinished


@pytest.mark.parametrize(
    ("error", "tries", "is_kept"),
    [(Unavailable, 0, True), (Unavailable, MOST_TRIES - 1, False), (OSError, 0, False)],
)
async def test_an_agent_that_cannot_be_started_is_tried_later_and_not_for_ever(live, error, tries, is_kept):
    async def revive(live):
        raise error("No room.")

    live.state("working", "api")
    live.end("lost")
    live.session.continuation, live.session.tries = (plan := Continuation(1)), tries
    running = asyncio.create_task(Continuer(SimpleNamespace(log=live.log, live={"s": live}), revive).run())
    await until(lambda: live.session.continuation is not plan)
    running.cancel()
    if is_kept:
        assert live.session.continuation.at > time.time()
    else:
        assert live.session.last_line == "Could not continue by itself. No room."

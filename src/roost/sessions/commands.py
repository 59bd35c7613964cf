"""What a person asks of one session."""

from roost.model import approval as approvals
from roost.model import limits
from roost.model.approval import Answer
from roost.model.errors import Conflict, Invalid, NotFound
from roost.model.ide import PastChat
from roost.model.item import Item
from roost.model.message import Message
from roost.model.requests import MessageEdit, NewMessage, SessionEdit
from roost.model.session import Capability, Command, Session, Setting
from roost.providers.base import Driver, RemoteView
from roost.sessions.live import LiveSession
from roost.sessions.queue.resuming import go_on_sending, resume_queue
from roost.sessions.saved import LAST_SCREEN

_LACKS: dict[Capability, str] = {
    "send": "cannot take messages",
    "send_now": "has no mid-turn queue, so a message can only wait for the turn to end",
    "approve": "can only be answered in the agent's own window",
    "interrupt": "cannot be interrupted from here",
    "models": "cannot change its model from here",
    "modes": "cannot change its mode from here",
    "resume": "cannot be resumed",
    "fork": "cannot be forked",
    "terminal": "has no terminal",
    "screen": "has no screen",
    "remote_view": "has no window to show",
    "chats": "cannot open another chat",
    "stop": "was not started by Roost, and must be ended where it runs",
    "commands": "cannot list its commands",
    "rewind": "cannot go back to an earlier message from here",
    "fork_at": "cannot be forked at an earlier message",
}


def require(live: LiveSession, capability: Capability) -> None:
    if capability not in live.session.capabilities:
        reason = f" {live.session.limitation.rstrip('.')}." if live.session.limitation else ""
        raise Conflict(f"This session {_LACKS.get(capability, 'cannot do that')}.{reason}")


def checked_name(name: str) -> str:
    if len(name) > limits.NAME_CHARS:
        raise Invalid(f"The name is over {limits.NAME_CHARS} characters. Choose a shorter one.")
    return " ".join(name.split())


def send(live: LiveSession, request: NewMessage) -> Message:
    if request.id and (earlier := live.outbox.find(request.id)):
        return earlier
    require(live, "send")
    if live.session.archived:
        raise Conflict("This session has ended. Resume it, then send.")
    if request.at is not None and (request.now or request.instead_of):
        raise Invalid("A timed message cannot be sent now, or in place of another. Leave out its time.")
    if request.now:
        require(live, "send_now")
    if request.instead_of is not None:
        require(live, "rewind")
        live_prompt(live, request.instead_of)
        if request.now or live.outbox.pending:
            raise Conflict("Going back would undo the messages that are waiting. Cancel them first.")
    message = live.outbox.add(request, is_command=_is_command(live, request.text))
    if message.at is None:
        go_on_sending(live, message)
    live.changed()
    return message


def live_prompt(live: LiveSession, item_id: str) -> Item:
    """The user item with this id, if the conversation can go back to just before it."""
    item = live.stored_item(item_id)
    if item is None:
        raise NotFound(f"This session has no item {item_id!r}. `roost log --json` gives their ids.")
    if item.kind != "user" or item.parent is not None:
        raise Invalid(f"The item {item_id!r} is not a message of yours. Choose one of the kind `user`.")
    if item.undone:
        raise Conflict("The agent has already dropped that message. Choose one that it still has.")
    return item


async def agent_commands(live: LiveSession) -> list[Command]:
    by_name = {command.name: command for command in await _driver(live, "commands").commands()}
    return sorted(by_name.values(), key=lambda command: command.name)


def edit_message(live: LiveSession, message_id: str, edit: MessageEdit) -> Message:
    message = live.outbox.edit(message_id, edit, is_command=_is_command(live, edit.text or ""))
    live.changed()
    return message


def cancel_message(live: LiveSession, message_id: str) -> Message:
    message = live.outbox.cancel(message_id)
    live.changed()
    return message


def withdraw_message(live: LiveSession, message_id: str) -> Message:
    message = live.outbox.withdraw(message_id)
    live.changed()
    return message


def send_now(live: LiveSession, message_id: str) -> Message:
    require(live, "send_now")
    message = live.outbox.hurry(message_id)
    resume_queue(live, skip=True)
    return message


def retry_message(live: LiveSession, message_id: str) -> Message:
    message = live.outbox.retry(message_id)
    go_on_sending(live, message)
    return message


async def answer(live: LiveSession, approval_id: str, given: Answer) -> None:
    if len(given.reason.encode()) > limits.MESSAGE_BYTES:
        raise Invalid(f"The reason is over {limits.MESSAGE_BYTES // 1024} KiB. Shorten it.")
    async with live.lock:
        approval = next((open_ for open_ in live.session.approvals if open_.id == approval_id), None)
        if approval is None:
            raise Conflict("That approval is no longer open: it was answered, or the agent moved on.")
        choice = approvals.chosen(approval, given)
        needed: Capability = "dialogs" if "dialogs" in live.session.capabilities else "approve"
        await _driver(live, needed).answer(approval, choice, given)
        live.close_approval(approval_id)
    live.changed()


async def interrupt(live: LiveSession) -> None:
    driver = _driver(live, "interrupt")
    if live.session.continuation or any(message.continues for message in live.outbox.pending):
        live.call_off_continuing()
        live.courier.pause("Paused after an interrupt")
    if live.session.state != "idle" or live.session.sending:
        with live.courier.interrupting():
            await driver.interrupt()
    live.changed()


async def edit(live: LiveSession, change: SessionEdit) -> None:
    session = live.session
    name = None if change.name is None else checked_name(change.name)
    if change.archived and session.state not in ("ended", "disconnected"):
        raise Conflict("This session is still running. Stop it, or hide its tab.")
    if change.model is not None:
        driver = _driver(live, "models")
        await live.switcher.switch(driver, "model", _offered(session.models, change.model, "model"))
    if change.mode is not None:
        driver = _driver(live, "modes")
        await live.switcher.switch(driver, "mode", _offered(session.modes, change.mode, "mode"))
    if name is not None:
        live.rename(name)
    if change.archived is not None:
        live.archive(change.archived)
    live.changed()


async def screen_text(live: LiveSession) -> str:
    """What the agent's terminal shows, or showed when it ended."""
    if live.driver:
        await live.driver.refresh_screen()
    text = live.driver.screen_text() if live.driver else None
    if text is None:
        text = live.log.tables.conversations.record(LAST_SCREEN, live.session.id, str)
    if text is None:
        raise Conflict("This session has no screen to show. `roost log` prints its transcript.")
    return text


async def open_view(live: LiveSession) -> RemoteView:
    return await _driver(live, "remote_view").open_view()


async def past_chats(live: LiveSession) -> list[PastChat]:
    return await _driver(live, "chats").past_chats()


async def open_chat(live: LiveSession, native_id: str | None) -> Session:
    return await _driver(live, "chats").open_chat(native_id)


def _offered(settings: list[Setting], wanted: str, noun: str) -> str:
    if all(setting.id != wanted for setting in settings):
        offered = ", ".join(setting.id for setting in settings) or "none yet"
        raise Invalid(f"{wanted!r} is not a {noun} of this session. It offers: {offered}.")
    return wanted


def _driver(live: LiveSession, capability: Capability) -> Driver:
    if live.courier.driver is None:
        raise Conflict(f"This session is {live.session.state}. Resume or reconnect it first.")
    require(live, capability)
    live.check_process()
    if live.session.state_source == "process":
        raise Conflict(f"{live.session.label}.")
    return live.courier.driver


def _is_command(live: LiveSession, text: str) -> bool:
    """Whether the text is a command of the agent's. One that certainly cannot run is refused."""
    driver = live.driver or Driver(live)
    if is_command := driver.is_command(text):
        driver.check_command(text)
    return is_command

"""One chat as a session: reports how it stands, and passes commands to its channel."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Protocol

from roost.cdp.connection import ProtocolError
from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Unavailable
from roost.model.ide import PastChat
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Failure, Session
from roost.model.transitions import Source
from roost.providers.base import Driver, NotSent, RemoteView
from roost.providers.driving.fallback import Fallback
from roost.providers.driving.receipts import Receipts
from roost.providers.ide.chat import Chat, Entry
from roost.providers.ide.redrawn import Redrawn
from roost.providers.reporter import Reporter
from roost.system.tasks import spawn

_AGAIN = "+"


class Link(Protocol):
    """What a driver needs of its `Channel`."""

    source: Source

    def shows(self, text: str, message: Message) -> bool: ...
    def released(self, driver: "ChatDriver") -> None: ...
    async def command(self, verb: str, key: str | None, **details: object) -> Any: ...
    async def until(self, is_seen: Callable[[], object]) -> bool: ...
    async def open(self, native_id: str | None) -> Session: ...
    async def open_view(self) -> RemoteView: ...


@dataclass
class Memory:
    ended_turn: str | None = None
    """The last turn whose end was reported, or was already past when Roost first saw the chat."""
    seen: bool = False
    mid_turn: bool = False


class ChatDriver(Driver):
    """Drives one chat of an IDE through its channel."""

    memory: Memory

    def __init__(self, channel: Link, chat: Chat, report: Reporter, memory: dict[str, Any]) -> None:
        super().__init__(report)
        self.memory = wire.convert(memory, Memory)
        self.chat = chat
        self._channel = channel
        self._fallback = Fallback(report)
        self._receipts = Receipts(report, stands_for=channel.shows)
        self._tails: dict[str, str] = {}
        self._kept: list[str] | None = None
        self._redrawn = Redrawn(lambda item_id: report.stored_item(self._live_id(item_id)))

    def show(self, chat: Chat) -> None:
        report, self.chat = self.report, chat
        if chat.id:
            report.identity(chat.id, chat.transcript_path)
        if dropped := chat.dropped or self._first_missing(chat.kept):
            self._go_back(self._live_id(dropped))
        self._redrawn.learn(chat.drawing, chat.entries)
        for entry in chat.entries:
            self._show_entry(entry)
        chat.entries = []
        report.describe(title=chat.title, command_prefixes=chat.command_prefixes)
        report.describe(model=chat.model, models=chat.models, mode=chat.mode, modes=chat.modes)
        self._fallback.note("page", chat.limitation or "", chat.without)
        for message in filter(None, map(self._receipts.message_in, chat.pending)):
            report.accepted(message=message.id)
            if chat.state == "idle":
                spawn(self._withdraw(message))
        self._show_ending(chat)
        for approval in chat.approvals:
            report.open_approval(replace(approval, call=approval.call and self._live_id(approval.call)))
        report.state(chat.state, self._channel.source, chat.label)
        for gone in {each.id for each in report.session.approvals} - {each.id for each in chat.approvals}:
            report.close_approval(gone)

    def hold(self, message: Message) -> str | None:
        if self.report.in_flight and self.chat.pending:  # VS Code would join the two into one message
            return "Waiting for the agent to take the message before it"
        return self.chat.hold

    async def send(self, message: Message) -> None:
        try:
            await self._channel.command("send", self.chat.key, text=message.prompt, now=message.now)
        except Conflict as obstacle:
            raise NotSent(str(obstacle)) from obstacle
        except ProtocolError:
            pass  # it may have arrived: its receipt, or the lack of one, will tell

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        given = {"choice": choice and choice.id, "answers": answer.answers, "reason": answer.reason}
        await self._command("answer", approval=approval.id, **given)
        await self._see("take the answer", lambda: all(approval.id != a.id for a in self.chat.approvals))

    async def interrupt(self) -> None:
        before = self.memory.ended_turn
        await self._command("interrupt")
        await self._see("stop", lambda: self.chat.state == "idle" or self.memory.ended_turn != before)

    async def set_model(self, model: str) -> None:
        await self._command("setModel", model=model)
        await self._see("change the model", lambda: self.chat.model == model)

    async def set_mode(self, mode: str) -> None:
        await self._command("setMode", mode=mode)
        await self._see("change the mode", lambda: self.chat.mode == mode)

    async def stop(self) -> None:
        await self._command("close")

    async def open_view(self) -> RemoteView:
        return await self._channel.open_view()

    async def past_chats(self) -> list[PastChat]:
        return wire.convert(await self._command("past"), list[PastChat])

    async def open_chat(self, native_id: str | None) -> Session:
        return await self._channel.open(native_id)

    def close(self) -> None:
        self._channel.released(self)

    async def _command(self, verb: str, **details: object) -> Any:
        try:
            return await self._channel.command(verb, self.chat.key, **details)
        except ProtocolError as error:
            raise Unavailable(f"The IDE did not confirm that: {error}. Look in the remote view.") from error

    async def _see(self, effect: str, is_seen: Callable[[], bool]) -> None:
        if not await self._channel.until(is_seen):
            raise Conflict(f"The agent did not {effect}. Look in the remote view.")

    def _first_missing(self, kept: list[str] | None) -> str | None:
        """The item from which on the agent has dropped all that it had. A gap further back is no rewind."""
        if kept is None or kept == self._kept:
            return None
        prompts = (prompt.id.rstrip(_AGAIN) for prompt in self.report.prompts())
        newest_first, has = prompts if self._kept is None else reversed(self._kept), set(kept)
        missing = list(takewhile(lambda each: has.isdisjoint((each, each.partition(":")[0])), newest_first))
        self._kept = kept
        return next((each for each in reversed(missing) if self._is_shown(each)), None)

    def _go_back(self, item_id: str) -> None:
        while self._tails:
            self.report.drop_tail(self._tails.popitem()[0])
        self.report.item(Item(f"{item_id}:undone", time.time(), "notice", "Went back", undoes=item_id))
        if self.memory.mid_turn and self.chat.state == "idle":  # as when a window goes before it has saved
            self.report.turn_ended("interrupted")
        if self.chat.ending and self._is_shown(self.chat.ending.turn):  # its end is no news
            self.memory.ended_turn = self.chat.ending.turn

    def _live_id(self, item_id: str) -> str:
        """The id to report an item under.

        An IDE may use the id of an undone item again, which makes a new item. A transcript never does.
        """
        item_id = self._redrawn.lasting(item_id)
        while not self.chat.transcript_path and (old := self.report.stored_item(item_id)) and old.undone:
            item_id += _AGAIN
        return item_id

    def _is_shown(self, item_id: str) -> bool:
        return self.report.stored_item(self._live_id(item_id)) is not None

    def _show_entry(self, entry: Entry) -> None:
        item = replace(entry.item, id=self._live_id(entry.item.id))
        item.call, item.parent = (each and self._live_id(each) for each in (item.call, item.parent))
        stored = self.report.stored_item(item.id)
        if entry.streaming and not stored and item.kind in ("assistant", "thinking"):
            shown = self._tails.get(item.id)
            grown = shown is not None and item.text.startswith(shown)
            self.report.tail(item.id, item.kind, item.text[len(shown or "") * grown :], append=grown)
            self._tails[item.id] = item.text
        elif not (stored and entry.tells_less_than(stored)):
            self._tails.pop(item.id, None)
            message = self._receipts.message_in(item.text) if item.kind == "user" else None
            self.report.item(item, message=message.id if message else None)

    async def _withdraw(self, message: Message) -> None:
        """Take a message from the IDE's queue back into Roost's.

        After a stop the IDE leaves its own unsent.
        """
        with suppress(Conflict, ProtocolError):
            await self._channel.command("withdraw", self.chat.key, text=message.prompt)
            self.report.returned(message.id)

    def _show_ending(self, chat: Chat) -> None:
        ending, memory = chat.ending, self.memory
        if ending and (ending.turn != memory.ended_turn or (ending.may_recur and memory.mid_turn)):
            memory.ended_turn = ending.turn
            if memory.seen and ending.outcome == "interrupted":
                self._show_entry(Entry(Item(f"{ending.turn}:stopped", time.time(), "notice", "Interrupted")))
            if memory.seen:
                failure = Failure(ending.error or "The request failed")
                self.report.turn_ended(failure if ending.outcome == "failed" else ending.outcome)
        memory.seen, memory.mid_turn = True, chat.state in ("working", "blocked")

"""One chat as a session: reports how it stands, and passes commands to its channel."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from roost.cdp.connection import ProtocolError
from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Unavailable
from roost.model.ide import PastChat
from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.model.session import Failure, Session
from roost.providers.base import Driver, NotSent, RemoteView
from roost.providers.ide.chat import Chat, Entry
from roost.providers.reporter import Reporter
from roost.system.tasks import spawn

if TYPE_CHECKING:
    from roost.providers.ide.channel import Channel


@dataclass
class Memory:
    ended_turn: str | None = None
    """The last turn whose end was reported, or was already past when Roost first saw the chat."""
    seen: bool = False
    mid_turn: bool = False


class ChatDriver(Driver):
    memory: Memory

    def __init__(self, channel: "Channel", chat: Chat, report: Reporter, memory: dict[str, Any]) -> None:
        super().__init__(report)
        self.memory = wire.convert(memory, Memory)
        self.chat = chat
        self._channel = channel
        self._tails: dict[str, str] = {}
        self._withdrawing: set[str] = set()
        self._shown = False

    def show(self, chat: Chat) -> None:
        report, self.chat = self.report, chat
        if chat.id:
            report.identity(chat.id, chat.transcript_path)
        for entry in chat.entries:
            self._show_entry(entry)
        chat.entries = []
        report.describe(
            title=chat.title, model=chat.model, models=chat.models, mode=chat.mode, modes=chat.modes
        )
        report.describe(command_prefixes=chat.command_prefixes)
        report.limit(chat.limitation, without=chat.without)
        self._follow_pending(chat)
        self._show_ending(chat)
        for approval in chat.approvals:
            report.open_approval(approval)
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
        except Conflict as refusal:
            raise NotSent(str(refusal)) from refusal
        except ProtocolError:
            pass  # it may have arrived: its receipt, or the lack of one, will tell

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        given = {"choice": choice and choice.id, "answers": answer.answers, "reason": answer.reason}
        await self._command("answer", approval=approval.id, **given)

    async def interrupt(self) -> None:
        await self._command("interrupt")

    async def set_model(self, model: str) -> None:
        await self._command("setModel", model=model)
        await self._channel.refresh()

    async def set_mode(self, mode: str) -> None:
        await self._command("setMode", mode=mode)
        await self._channel.refresh()

    async def stop(self) -> None:
        await self._command("close")

    async def open_view(self) -> RemoteView:
        return await self._channel.window.open_view()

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

    def _show_entry(self, entry: Entry) -> None:
        item, stored = entry.item, self.report.stored_item(entry.item.id)
        if entry.streaming and not stored and item.kind in ("assistant", "thinking"):
            shown = self._tails.get(item.id)
            grown = shown is not None and item.text.startswith(shown)
            self.report.tail(item.id, item.kind, item.text[len(shown or "") * grown :], append=grown)
            self._tails[item.id] = item.text
        elif not (stored and _tells_less(entry, stored)):
            self._tails.pop(item.id, None)
            self.report.item(item, message=None if stored else self._message_in(item))

    def _message_in(self, item: Item) -> str | None:
        """The IDE may join a steer with one that the user typed there, or show Markdown rendered."""
        if item.kind != "user":
            return None
        return next((m.id for m in self.report.in_flight if self._channel.shows(item.text, m.prompt)), None)

    def _follow_pending(self, chat: Chat) -> None:
        pending = set(map(normalised, chat.pending))
        for message in self.report.in_flight:
            if normalised(message.prompt) in pending:
                self.report.accepted(message=message.id)
                if chat.state == "idle" and message.id not in self._withdrawing:
                    self._withdrawing.add(message.id)
                    spawn(self._withdraw(message))

    async def _withdraw(self, message: Message) -> None:
        """After a stop the IDE leaves its own queue unsent, so the message comes back into Roost's."""
        with suppress(Conflict, ProtocolError):
            await self._channel.command("withdraw", self.chat.key, text=message.prompt)
            self.report.returned(message.id)
        self._withdrawing.discard(message.id)

    def _show_ending(self, chat: Chat) -> None:
        ending, memory = chat.ending, self.memory
        if ending and ending.turn != memory.ended_turn:
            memory.ended_turn = ending.turn
            if memory.seen:
                failure = Failure(ending.error or "The request failed")
                self.report.turn_ended(failure if ending.outcome == "failed" else ending.outcome)
        elif ending and memory.mid_turn and chat.state == "idle" and not self._shown:
            self.report.turn_ended("interrupted")  # the window went before it had saved that turn
        memory.seen, memory.mid_turn, self._shown = True, chat.state in ("working", "blocked"), True


def _tells_less(entry: Entry, stored: Item) -> bool:
    """After a reload the IDE has only what it last saved."""
    if stored.tool:
        return entry.restored and stored.tool.status != "running"
    return entry.restored and stored.text.startswith(entry.item.text)

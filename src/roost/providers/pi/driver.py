"""The bridge's driver, with a reader for the session entries that the extension passes on."""

import re
import secrets
import time
from dataclasses import dataclass, field

from roost.model.approval import Answer, Approval, Choice
from roost.model.item import Item
from roost.model.session import State
from roost.providers.bridge import protocol
from roost.providers.bridge.driver import BridgeDriver, Memory
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.pi import trust
from roost.providers.pi.records import PiReader

_START_UP_DIALOG = re.compile(r"^ ?Resume Session \(|↑↓ navigate|\[y/N\]\s*\Z", re.M)


@dataclass
class PiMemory(Memory):
    reader: PiReader = field(default_factory=PiReader)
    asks_at_start: bool = False
    trust_card: str | None = None


class PiDriver(BridgeDriver):
    """Drives Pi through Roost's extension, and its start-up dialogs by the screen."""

    memory: PiMemory
    memory_type = PiMemory
    absence = "Roost's extension is not running in this agent, so only its terminal works. Try /reload there."

    def on_screen(self) -> None:
        """Notice the dialogs that come before any extension is loaded, and so report nothing."""
        if self.memory.agent_pid is not None:
            return
        asks = bool(_START_UP_DIALOG.search(screen := self.runtime.screen.text()))
        if trust.TITLE not in screen:
            self._close_trust_card()
        elif not self.memory.trust_card and (card := trust.card(secrets.token_hex(6), screen)):
            self.memory.trust_card = card.id
            self.report.open_approval(card)
        if asks != self.memory.asks_at_start:
            self.memory.asks_at_start = asks
            state: State | None = None if self.report.session.limitation else "starting"
            self.report.state("blocked" if asks else state, "screen")

    def take(self, line: protocol.Line) -> bool:
        if isinstance(line, protocol.Session):  # all of its entries follow
            self._show_move(None)
            self.memory.reader = PiReader()
        taken = self._read(line) if isinstance(line, protocol.Record) else super().take(line)
        if isinstance(line, protocol.State):
            self._close_trust_card()
            self.report.state(None, "screen")
        return taken

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        if choice and approval.id == self.memory.trust_card:
            await trust.pick(HostedTerminal(self.runtime), choice)
        else:
            await super().answer(approval, choice, answer)

    def _close_trust_card(self) -> None:
        if card := self.memory.trust_card:
            self.memory.trust_card = None
            self.report.close_approval(card)

    def close(self) -> None:
        if self.runtime.exited:  # Pi forgets a move after which nothing was written
            self._show_move(self.memory.reader.undone_by({}))
        super().close()

    def _read(self, line: protocol.Record) -> bool:
        reader, report = self.memory.reader, self.report
        if line.record.get("type") == "leaf":
            self._show_move(reader.undone_by(line.record))
            return True
        skipped, said = reader.facts.skipped, reader.said
        items = reader.read_or_skip(line.record)
        if reader.said != said:  # the new item tells the way from here
            self._show_move(None, said)
        for item in items:
            tail = None
            if item.kind in ("assistant", "thinking"):  # it streamed before its entry had an id
                tail = f"{line.record['message'].get('timestamp')}:{item.id.rpartition(':')[2]}"
            self.show(item, line.message, tail)
        report.describe(title=reader.facts.title)
        report.count(reader.facts.take_responses())
        return reader.facts.skipped == skipped

    def _show_move(self, undoes: str | None, after: str | None = None) -> None:
        """Report a move by `/tree`, which writes no entry. A notice that undoes itself undoes nothing."""
        name, text = f"{after or self.memory.reader.said}:move", "Moved to another point of the conversation"
        if undoes or self.report.stored_item(name):
            self.report.item(Item(name, time.time(), "notice", text, undoes=undoes or name))

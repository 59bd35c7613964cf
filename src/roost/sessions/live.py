"""One local session in memory: what its driver reports becomes events."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Literal, Unpack

from roost.model import events, transitions
from roost.model.approval import Approval
from roost.model.item import Item, ToolStatus, cut_off, is_open_call, one_line, updated, within_limits
from roost.model.message import IN_FLIGHT, Message
from roost.model.session import Capability, EndReason, Session, State
from roost.model.tails import Tails
from roost.model.transitions import Claim, Source, TurnOutcome
from roost.providers.base import Driver
from roost.providers.reporter import Details
from roost.sessions.queue.courier import Courier
from roost.sessions.queue.outbox import Outbox
from roost.store.log import Log


def new_session_id() -> str:
    return secrets.token_hex(6)


class LiveSession:
    """The `Reporter` that drivers are given."""

    def __init__(self, log: Log, session: Session, declared: Sequence[Capability]) -> None:
        self.log = log
        self.session = session
        self.declared = list(declared)
        self.driver: Driver | None = None
        self.claims: dict[Source, Claim] = {}
        self.tails = Tails()
        self.lock = asyncio.Lock()
        """Held by whatever types into the agent or answers it."""
        self.outbox = Outbox(log, session.id)
        self.courier = Courier(session, self.outbox, self.lock, self.changed)
        self.on_settled: Callable[[], None] | None = None
        """Appends what must be committed together with this session's changes."""
        self.on_identity: Callable[[LiveSession], None] | None = None
        self._published = log.tables.sessions.get(session.id)
        self._removed = False

    @property
    def in_flight(self) -> Sequence[Message]:
        return self.outbox.having(IN_FLIGHT)

    def changed(self) -> None:
        self.log.before_commit(self._settle)

    def settled(self) -> Session:
        """The session as followers are about to see it, to answer a request with."""
        self._settle()
        return self.session

    def state(self, state: State | None, source: Source, label: str | None = None) -> None:
        if state is None:
            self.claims.pop(source, None)
        else:
            self.claims[source] = Claim(state, label)
        self.decide()

    def decide(self) -> None:
        if self.session.state == "ended":
            return
        before = self.session.state
        transitions.decide(self.session, self.claims, time.time())
        if self.session.state != before:
            self.courier.state_changed()
            if self.session.state == "idle":
                self._keep_tails()
                self._cut_off_calls("interrupted", but=[t.call for t in self.session.background if t.call])
            if self.driver:
                self.driver.on_state()
        self.changed()

    def turn_ended(self, outcome: TurnOutcome) -> None:
        transitions.finish_turn(self.session, outcome, time.time())
        self.courier.turn_ended(outcome)
        self.changed()

    def item(self, item: Item, *, replaces: str | None = None, message: str | None = None) -> None:
        stored = self.stored_item(item.id)
        item = updated(stored, within_limits(item))
        if item == stored:
            for tail_id in (item.id, replaces):
                if tail_id and self.tails.is_open(self.session.id, tail_id):
                    self.drop_tail(tail_id)
            return
        self._publish(events.ItemChanged(self.session.id, item, replaces))
        if item.undoes != (stored and stored.undoes):
            self.log.append(events.TranscriptChanged(self.session.id))
        if is_open_call(item):
            self._open_calls.add(item.id)
        if item.parent is None:
            if item.kind == "user" and stored is None:
                self.outbox.deliver(item, message)
            transitions.note_item(self.session, item)
        self.changed()

    def stored_item(self, item_id: str) -> Item | None:
        return self.log.tables.items.get(self.session.id, item_id)

    def prompts(self) -> Iterator[Item]:
        return self.log.tables.items.prompts(self.session.id)

    def tail(
        self,
        item_id: str,
        kind: Literal["assistant", "thinking", "terminal"],
        text: str,
        *,
        append: bool = True,
        parent: str | None = None,
    ) -> None:
        self._publish(events.Tail(self.session.id, item_id, kind, text, append, parent))

    def drop_tail(self, item_id: str) -> None:
        self._publish(events.TailDropped(self.session.id, item_id))

    def open_approval(self, approval: Approval) -> None:
        if all(approval.id != other.id for other in self.session.approvals):
            self.session.approvals.append(replace(approval, at=approval.at or time.time()))
            self.decide()

    def close_approval(self, approval_id: str) -> None:
        if any(approval_id == other.id for other in self.session.approvals):
            self.session.approvals = [other for other in self.session.approvals if other.id != approval_id]
            self.decide()

    def accepted(self, *, text: str | None = None, message: str | None = None) -> None:
        self.outbox.accept(text, message)
        self.changed()

    def returned(self, message: str) -> None:
        self.outbox.take_back(message)
        self.changed()

    def refused(self, message: str, reason: str) -> None:
        self.outbox.refuse(message, reason)
        self.changed()

    def identity(self, native_id: str | None, transcript_path: str | None = None) -> None:
        session = self.session
        is_new = native_id != session.native_id
        if is_new and session.native_id is not None:
            self._leave_conversation()
        session.native_id = native_id
        session.transcript_path = transcript_path or (None if is_new else session.transcript_path)
        if is_new and native_id and self.on_identity:
            self.on_identity(self)
        self.changed()

    def describe(self, **details: Unpack[Details]) -> None:
        if "title" in details:
            details["title"] = one_line(details["title"], transitions.TITLE_CHARS) or self.session.title
        for name, value in details.items():
            if getattr(self.session, name) != value:
                setattr(self.session, name, deepcopy(value))
                self.changed()

    def limit(self, reason: str | None, *, without: Sequence[Capability] = ()) -> None:
        self.session.limitation = reason
        self.session.capabilities = [capability for capability in self.declared if capability not in without]
        self.changed()

    def release_driver(self) -> None:
        driver, self.driver = self.driver, None
        self.courier.stop()
        if driver:
            driver.close()

    def disconnect(self, reason: str) -> None:
        self.release_driver()
        self._keep_tails()
        self._cut_off_calls("unknown")
        self.claims, self.session.approvals, self.session.limitation = {}, [], reason
        transitions.enter(self.session, "disconnected", "", None, time.time())
        self.changed()

    def end(self, reason: EndReason, exit_code: int | None = None) -> None:
        self.release_driver()
        self._keep_tails()
        self._cut_off_calls("interrupted")
        self.claims = {}
        self.limit(None)
        self.courier.give_up("The session ended before the agent confirmed it.")
        transitions.end(self.session, reason, exit_code, time.time())
        # What ended as intended needs no tab; a failure, or a message left waiting, does.
        as_intended = reason == "stopped" or (reason == "exited" and not exit_code)
        self.session.archived = as_intended and not self.outbox.messages

    def remove(self) -> None:
        self.release_driver()
        self._removed = True
        self.log.append(events.SessionRemoved(self.session.id))

    def _settle(self) -> None:
        if self._removed:
            return
        self.courier.settle()
        self.session.name = self.session.name if self.session.named else self.session.title
        if self.session != self._published:
            self._published = deepcopy(self.session)
            self.log.append(events.SessionChanged(self._published))
        if self.on_settled:
            self.on_settled()

    def _publish(self, event: events.ItemChanged | events.Tail | events.TailDropped) -> None:
        self.tails.apply(event)
        self.log.append(event)

    def _keep_tails(self) -> None:
        """Text that was cut off is still what the agent said."""
        for tail in self.tails.whole():
            if tail.text.strip():
                self.item(Item(tail.id, time.time(), tail.kind, tail.text, parent=tail.parent))
            else:
                self.drop_tail(tail.id)

    @cached_property
    def _open_calls(self) -> set[str]:
        """The ids of the tool items that may still lack a result."""
        return set(self.log.tables.items.open_calls(self.session.id))

    def _cut_off_calls(self, status: ToolStatus, but: Sequence[str] = ()) -> None:
        """A subagent's calls are spared with the call that began it."""
        calls = [call for call in map(self.stored_item, self._open_calls) if call and is_open_call(call)]
        self._open_calls = {call.id for call in calls}
        for call in calls:
            if call.id not in but and call.parent not in but and cut_off(call, status) != call:
                self._publish(events.ItemChanged(self.session.id, cut_off(call, status)))

    def _leave_conversation(self) -> None:
        """The session keeps its tab, runtime and queue; what was said so far gets an id of its own."""
        self._keep_tails()
        self._cut_off_calls("interrupted")
        past = transitions.split_off(self.session, new_session_id(), time.time())
        # A found session has a stand-in title before anything is said in it.
        if (past.last_line if past.external else past.title) or past.usage:
            self.log.append(
                events.SessionChanged(past), events.TranscriptChanged(self.session.id, moved_to=past.id)
            )

"""One local session in memory: what its driver reports becomes events."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Literal, Unpack

from roost.model import continuing, events, transitions
from roost.model.approval import Approval
from roost.model.item import Item, ToolStatus, one_line
from roost.model.message import IN_FLIGHT, Message
from roost.model.provider import ProviderInfo
from roost.model.session import Capability, EndReason, Failure, Session, State
from roost.model.transitions import Claim, Source, TurnOutcome
from roost.model.usage import Response
from roost.providers.base import Driver
from roost.providers.reporter import Details
from roost.sessions.chat import Chat, renew_last_line
from roost.sessions.queue.courier import Courier
from roost.sessions.queue.outbox import Outbox
from roost.sessions.switching import Switcher
from roost.sessions.usage.counting import count_responses, count_total
from roost.store.log import Log


class LiveSession:
    """The `Reporter` that drivers are given, and the writer of its session's state."""

    def __init__(self, log: Log, session: Session, declared: Sequence[Capability]) -> None:
        self.log = log
        self.session = session
        self.declared = list(declared)
        self.driver: Driver | None = None
        self.claims: dict[Source, Claim] = {}
        self.chat = Chat(log, session.id)
        self.inherited: dict[str, Item] = {}
        """For a fork: the original's prompts with attachments, which an agent's record does not name."""
        self.lock = asyncio.Lock()
        """Held by whatever types into the agent or answers it."""
        self.outbox = Outbox(log, session.id)
        self.courier = Courier(session, self.outbox, self.lock, self.changed)
        self.switcher = Switcher(session, self.courier, self.lock, self.changed)
        self.on_settled: Callable[[], None] | None = None
        """Appends what must be committed together with this session's changes."""
        self.on_identity: Callable[[LiveSession, str | None, str | None], None] | None = None
        self.on_cut_short: Callable[[LiveSession], None] = lambda live: None
        """Told of a failed turn and of a lost runtime, before that is committed."""
        self.check_process: Callable[[], None] = lambda: None
        """Makes sure of the state, just before something is handed to the agent."""
        self._published = log.tables.sessions.get(session.id)
        self.is_removed = False

    @property
    def in_flight(self) -> Sequence[Message]:
        return self.outbox.having(IN_FLIGHT)

    @property
    def is_plain_program(self) -> bool:
        """Whether Roost can only type into it, as into a shell. An agent that ran there may be long gone."""
        return "terminal" in self.declared and "interrupt" not in self.declared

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
                self.break_off("interrupted", self._is_in_background)
            if self.driver:
                self.driver.on_state()
        self.changed()

    def turn_ended(self, outcome: TurnOutcome) -> None:
        transitions.finish_turn(self.session, outcome, time.time())
        # An agent that is stopped between two tries may still report the error.
        if self.courier.interrupt_asked or self.is_plain_program:
            self.call_off_continuing()
        elif isinstance(outcome, Failure):
            self.on_cut_short(self)
        elif self.session.turn_started_at:  # it has gone on without being asked to
            self.outbox.drop_continuation()
        self.courier.turn_ended(outcome)
        self.changed()

    def call_off_continuing(self) -> None:
        """Leave the last turn as it is, even if its continuation is planned or queued already."""
        self.session.unfinished, self.session.continuation = False, None
        self.outbox.drop_continuation()
        self.changed()

    def item(self, item: Item, *, replaces: str | None = None, message: str | None = None) -> None:
        stored = self.stored_item(item.id)
        is_prompt = item.kind == "user" and item.parent is None and not item.undone and stored is None
        sent = self.outbox.sent_as(item, message) if is_prompt else None
        if is_prompt:
            origin = sent or (replaces and self.stored_item(replaces)) or self.inherited.get(item.id, item)
            item = replace(item, attachments=origin.attachments)
        if not (changed := self.chat.put(stored, item, replaces)):
            return
        if sent:
            self.outbox.update(sent.id, status="delivered", item=item.id, problem=None)
        if is_prompt:
            self.session.finished = []
        if changed.parent is None and not changed.undone:
            transitions.note_item(self.session, changed)
        if changed.undoes != (stored and stored.undoes):
            renew_last_line(self.session, self.log.tables.items)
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
        self.chat.publish(events.Tail(self.session.id, item_id, kind, text, append, parent))

    def drop_tail(self, item_id: str) -> None:
        self.chat.publish(events.TailDropped(self.session.id, item_id))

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
        if self.on_identity:
            self.on_identity(self, native_id, transcript_path)
        self.changed()

    def describe(self, **details: Unpack[Details]) -> None:
        if "title" in details:
            details["title"] = one_line(details["title"], transitions.TITLE_CHARS) or self.session.title
        if "background" in details:
            before = self.session.background, self.session.finished
            transitions.note_background(self.session, deepcopy(details.pop("background")))
            if before != (self.session.background, self.session.finished):
                self.changed()
        total = details.pop("usage", None)
        for name, value in details.items():
            if getattr(self.session, name) != value:
                setattr(self.session, name, deepcopy(value))
                self.changed()
        if total and total != self.session.usage:
            count_total(self.log, self.session, total)
            self.changed()

    def count(self, responses: Sequence[Response], agent: str | None = None) -> None:
        if responses:
            provider = agent or self.session.provider
            self.log.append(partial(count_responses, self.log.tables, self.session, provider, responses))
            self.changed()

    def limit(self, reason: str | None, *, without: Sequence[Capability] = ()) -> None:
        self.session.limitation = reason
        self.session.capabilities = [capability for capability in self.declared if capability not in without]
        self.changed()

    def rename(self, name: str) -> None:
        """Name the session. With no name it goes by its title."""
        self.session.name, self.session.named = name, bool(name)
        self.changed()

    def archive(self, archived: bool) -> None:
        self.session.archived = archived
        self.changed()

    def become(self, info: ProviderInfo) -> None:
        """Go on as a session of this provider, as when an editor's panel opens or closes the conversation."""
        if info.name != self.session.provider:
            self.session.provider, self.session.kind, self.claims = info.name, info.kind, {}
        self.declared = list(info.capabilities)

    def begin(self, *, external: bool = False) -> None:
        """Note that a process has the session open: under a runtime of Roost's own, or an `external` one."""
        session = self.session
        kept = (session.paused, session.failure) if external and session.state != "ended" else (None, None)
        transitions.begin(session, time.time())
        session.paused, session.failure = kept  # coming back is not the user's word to go on
        session.external = external
        self.limit(None)

    def host(self, pid: int, claims: dict[Source, Claim]) -> None:
        self.session.pid, self.claims = pid, dict(claims)

    def release_driver(self) -> None:
        driver, self.driver = self.driver, None
        self.courier.stop()
        self.switcher.stop()
        if driver:
            driver.close()

    def break_off(self, status: ToolStatus, spared: Callable[[Item], bool] = lambda call: False) -> None:
        """Close what a turn has left open. Text that was cut off is still what the agent said."""
        for item, replaces in self.chat.unfinished():
            self.item(item, replaces=replaces)
        self.chat.mark_open_calls(status, spared)

    def disconnect(self, reason: str) -> None:
        self.release_driver()
        self.break_off("unknown")
        self.claims, self.session.approvals, self.session.limitation = {}, [], reason
        transitions.enter(self.session, "disconnected", "", None, time.time())
        self.changed()

    def reconnect(
        self, approvals: list[Approval], limitation: str | None, claims: dict[Source, Claim]
    ) -> None:
        """Undo `disconnect`: its runtime answers again, and goes on from where it was."""
        session, self.claims = self.session, dict(claims)
        session.approvals, session.limitation, session.archived = approvals, limitation, False
        transitions.decide(session, self.claims, time.time())
        self.chat.mark_open_calls("running")
        self.changed()

    def end(self, reason: EndReason, exit_code: int | None = None, failure: Failure | None = None) -> None:
        self.release_driver()
        self.break_off("interrupted")
        self.claims = {}
        self.limit(None)
        self.courier.give_up("The session ended before the agent confirmed it.")
        transitions.end(self.session, reason, exit_code, time.time())
        as_intended = reason == "stopped" or (reason == "exited" and not exit_code)
        if as_intended or self.is_plain_program:
            self.call_off_continuing()
        if reason == "lost":
            transitions.count(self.session, Failure("Its runtime was lost"), time.time())
        elif reason == "exited" and exit_code and not self.session.failure:
            crash = failure or Failure(f"The program exited with status {exit_code}.")
            transitions.count(self.session, crash, time.time())
        self.session.failure = failure or self.session.failure
        # What ended as intended needs no tab; a failure, or a message left waiting, does.
        self.archive(as_intended and not self.outbox.messages)
        if reason == "lost":
            self.on_cut_short(self)

    def remove(self) -> None:
        self.release_driver()
        self.is_removed = True
        self.log.append(events.SessionRemoved(self.session.id))

    def publish(self) -> None:
        """Log the session as it is now. `changed` leaves that to the next commit."""
        self.session.name = self.session.name if self.session.named else self.session.title
        if self.session != self._published:
            # Nobody changes what was published, so the new copy shares the fields that are the same.
            known = vars(self._published) if self._published else {}
            changed = {name: now for name, now in vars(self.session).items() if known.get(name, ...) != now}
            self._published = (self._published or self.session).but(**deepcopy(changed))
            self.log.append(events.SessionChanged(self._published))

    def _settle(self) -> None:
        if self.is_removed:
            return
        if self.outbox.having(("queued",)):
            self.check_process()
        self.switcher.settle()
        self.courier.settle()
        self.session.out_of_tries = continuing.is_out_of_tries(self.session)
        self.publish()
        if self.on_settled:
            self.on_settled()

    def _is_in_background(self, call: Item) -> bool:
        """Whether a call goes on after its turn. A subagent's calls do with the call that began it."""
        return any(task.call and task.call in (call.id, call.parent) for task in self.session.background)

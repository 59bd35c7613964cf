"""Roost's side of the thread that the TUI shows, for as long as one connection lasts."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from roost.model.session import Setting, State
from roost.providers.codex import approvals, screen
from roost.providers.codex.audit import Audit, Unreliable
from roost.providers.codex.chat import DELTAS, Chat, Place
from roost.providers.codex.outcome import outcome_of
from roost.providers.codex.rpc import Refused, Rpc
from roost.providers.driving.outgoing import screen_shows
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime

LOOK_AGAIN = {"method": "roost/look"}
_REPLAYED = {"method": "roost/replayed"}
_MODES = [Setting("default", "Default"), Setting("plan", "Plan")]
_STATUSES = ("notLoaded", "idle", "systemError", "active")
_DRAW_SECONDS = 3.0
_TRAILING = 5  # more notifications than follow the end of a turn


@dataclass
class Memory:
    alone: str | None = None
    """Why this Codex has only its terminal, for good."""
    place: Place = field(default_factory=Place)
    ended_turn: str | None = None
    """The last turn whose end was reported."""
    handed: dict[str, str] = field(default_factory=dict)
    """The turn that each undelivered message was given to."""


class Thread:
    def __init__(
        self,
        rpc: Rpc,
        report: Reporter,
        runtime: Runtime,
        chat: Chat,
        memory: Memory,
        changed: Callable[[], None],
    ) -> None:
        self.rpc = rpc
        self.ready = False
        self.title_seen: str | None = None
        self.turns: dict[str, str] = {}
        """The running turn, by thread."""
        self.requests: dict[str, approvals.Request] = {}
        self.effort: str | None = None
        self.audit = Audit(rpc, lambda: (self.id, self._is_busy(self.id)))
        self._report, self._runtime, self._chat, self._memory = report, runtime, chat, memory
        self._changed = changed
        self._statuses: dict[str, dict[str, Any]] = {}
        self._subscribed: str | None = None
        self._catalogue: list[Setting] = []
        self._lost_turn: str | None = None
        self._proposed_plan = False

    @property
    def id(self) -> str:
        return self._memory.place.thread or ""

    @property
    def state(self) -> State:
        """A parent rests while its subagents work, and a status turns idle before its turn is complete."""
        threads = self._chat.threads
        if any(self._statuses.get(thread, {}).get("activeFlags") for thread in threads):
            return "blocked"
        return "working" if any(map(self._is_busy, threads)) else "idle"

    async def follow(self) -> None:
        """Returns when the server has gone."""
        with suppress(Refused):
            listed = (await self.rpc.call("model/list"))["data"]
            self._catalogue = [Setting(it["model"], it["displayName"]) for it in listed if not it["hidden"]]
        await self._look()
        async for message in self.rpc.messages():
            await self._handle(message)
            if message["method"] not in DELTAS:
                self._changed()

    def handed(self, message: str, turn: str) -> None:
        self._memory.handed[message] = turn
        if turn != self._memory.ended_turn:
            self.turns[self.id] = turn
        self._return_lost()

    def close_requests(self, which: Callable[[approvals.Request], bool]) -> None:
        for request in list(filter(which, self.requests.values())):
            del self.requests[request.approval.id]
            # The flag outlasts the request by a moment, and must not read as another dialog.
            self._statuses[request.thread] = self._statuses.get(request.thread, {}) | {"activeFlags": []}
            self._changed()
            self._report.close_approval(request.approval.id)

    def _is_busy(self, thread: str) -> bool:
        return thread in self.turns or self._statuses.get(thread, {}).get("type") == "active"

    def _note_status(self, thread: str, status: dict[str, Any]) -> None:
        if status["type"] not in _STATUSES:
            raise Unreliable(f"This Codex reports a status that Roost does not know, {status['type']!r}")
        self._statuses[thread] = status

    async def _handle(self, message: dict[str, Any]) -> None:
        method, params = message["method"], message.get("params") or {}
        thread = params.get("threadId", "")
        if method == "thread/status/changed":
            self._note_status(thread, params["status"])
        if message is _REPLAYED:
            self.ready = True
            for approval in self._report.session.approvals:
                if approval.id not in self.requests:
                    self._report.close_approval(approval.id)
        elif message is LOOK_AGAIN or method == "thread/started":
            await self._look()
        elif thread and await self._is_ours(thread, method):
            await self._handle_own(thread, method, params, message)

    async def _is_ours(self, thread: str, method: str) -> bool:
        if thread not in self._chat.threads:
            self._chat.read()  # it may be a subagent that has just been spawned
            if method == "thread/status/changed" and (not self.ready or self.title_seen is None):
                await self._look()
        return thread in self._chat.threads

    async def _handle_own(
        self, thread: str, method: str, params: dict[str, Any], message: dict[str, Any]
    ) -> None:
        match method:
            case _ if method in DELTAS:
                self._chat.on_delta(method, params)
            case _ if "id" in message:
                self._chat.read_soon()
                call = self._report.stored_item(self._chat.item_id(thread, params.get("itemId", "")))
                if request := approvals.request(message, call):
                    self.requests[request.approval.id] = request
                    self._report.open_approval(request.approval)
            case "serverRequest/resolved":
                self.close_requests(lambda request: request.number == params["requestId"])
            case "item/started":
                self._proposed_plan |= params["item"]["type"] == "plan"
                self._chat.on_started(thread, params["item"])
            case "item/completed":
                self._chat.on_completed(params["item"]["id"])
            case "turn/started":
                self.turns[thread] = params["turn"]["id"]
            case "turn/completed":
                self._chat.read_soon()
                self.close_requests(lambda request: request.thread == thread)
                if thread == self.id:
                    await self._end_turn(params["turn"])
                if self.turns.get(thread) == params["turn"]["id"]:
                    del self.turns[thread]
            case "thread/settings/updated" if thread == self.id:
                self._describe(params["threadSettings"], params["threadSettings"].get("effort"))
            case "thread/name/updated" if thread == self.id:
                self._report.describe(title=params.get("threadName") or "")
            case "thread/reverted" if thread == self.id:
                await self._subscribe(thread)

    async def _look(self) -> None:
        """Find the thread on show: the one in the title, or else the newest that is a conversation."""
        shown = screen.thread_in(self._runtime.screen.title)
        loaded = sorted((await self.rpc.call("thread/loaded/list"))["data"], reverse=True)
        for thread in [it for it in loaded if it.startswith(shown or "")] + [self.id] * (self.id in loaded):
            if thread == self._subscribed:
                break
            try:
                found = (await self.rpc.call("thread/read", threadId=thread))["thread"]
            except Refused:
                continue  # closed since
            if not found["ephemeral"] and not found.get("parentThreadId"):
                await self._subscribe(thread)
                break
        self.title_seen = shown
        self._changed()

    async def _subscribe(self, thread: str) -> None:
        self.ready = False
        try:
            joined = await self.rpc.call("thread/resume", threadId=thread, excludeTurns=True)
        except Refused:
            # A new thread has no file to resume from until this is asked. Naming it would do as well,
            # but then Codex would not give it a title.
            await self.rpc.call("thread/read", threadId=thread, includeTurns=True)
            joined = await self.rpc.call("thread/resume", threadId=thread, excludeTurns=True)
        if self._subscribed not in (None, thread):
            self.close_requests(lambda request: True)
            await self.rpc.call("thread/unsubscribe", threadId=self._subscribed)
        self._subscribed = thread
        # A rewind goes on in a new file, and the turn that is then the last has long been reported.
        known = (thread, joined["thread"]["path"]) == (self.id, self._memory.place.path)
        self._chat.switch_to(thread, joined["thread"]["path"])
        last = await self._take_stock(joined["thread"])
        whole = await self._chat.read_all()
        self._report.describe(title=joined["thread"].get("name") or "", modes=_MODES)
        self._describe(joined, joined.get("reasoningEffort"))
        loaded = (await self.rpc.call("thread/loaded/list"))["data"]
        for subagent in (self._chat.threads.keys() - {thread}).intersection(loaded):
            with suppress(Refused):
                resumed = await self.rpc.call("thread/resume", threadId=subagent, excludeTurns=True)
                await self._take_stock(resumed["thread"])
        if last and thread not in self.turns:
            if known:
                await self._end_turn(last)
            self._memory.ended_turn = last["id"]
        if known and whole:
            self._resolve_unanswered()
        self.rpc.inbox.put_nowait(_REPLAYED)  # behind the open requests, which the server has sent again

    async def _take_stock(self, thread: dict[str, Any]) -> dict[str, Any] | None:
        """Note a thread's status, and give its last turn."""
        self._note_status(thread["id"], thread["status"])
        self.turns.pop(thread["id"], None)
        page = await self.rpc.call("thread/turns/list", threadId=thread["id"], limit=1, itemsView="notLoaded")
        last: dict[str, Any] | None = next(iter(page["data"]), None)
        if last and last["status"] == "inProgress":
            self.turns[thread["id"]] = last["id"]
        return last

    def _resolve_unanswered(self) -> None:
        """For a message whose call was cut off, and which the whole record does not show."""
        for message in self._report.in_flight:
            if message.status != "sending":
                continue
            if turn := self.turns.get(self.id):
                self._memory.handed[message.id] = turn
            elif self.state == "idle":
                self._report.returned(message.id)

    async def _end_turn(self, turn: dict[str, Any]) -> None:
        if turn["id"] == self._memory.ended_turn:
            return
        whole = await self._chat.read_all(through_turn=turn["id"])
        await self._let_tui_catch_up()
        outcome = outcome_of(turn)
        self._memory.ended_turn = turn["id"]
        self._report.turn_ended(outcome)
        if not (whole or self._chat.is_understood):
            raise Unreliable("Roost cannot read this Codex's transcript")
        self._lost_turn = turn["id"] if whole and outcome != "completed" else None
        self._return_lost()

    async def _let_tui_catch_up(self) -> None:
        """It may be about to close a dialog, or to ask what is to be done with a plan."""
        runtime, plan, self._proposed_plan = self._runtime, self._proposed_plan, False

        def drawn() -> bool:
            status = runtime.progress.statuses.get("")
            resting = status is None or status.state not in ("working", "blocked")
            return resting and bool(not plan or screen.menu_in(runtime.screen.lines()))

        await screen_shows(runtime, lambda: drawn() or self._is_outrun(), _DRAW_SECONDS)

    def _is_outrun(self) -> bool:
        """Whether more work has begun, so that the TUI will not come to rest."""
        return self.rpc.inbox.qsize() > _TRAILING or len(self.turns) > 1

    def _return_lost(self) -> None:
        """Codex silently drops what a turn has not read when it is cut short."""
        waiting = {message.id for message in self._report.in_flight}
        handed = self._memory.handed
        for message, turn in list(handed.items()):
            if message in waiting and turn == self._lost_turn:
                self._report.returned(message)
            if message not in waiting or turn == self._lost_turn:
                del handed[message]

    def _describe(self, settings: dict[str, Any], effort: str | None) -> None:
        model, self.effort = settings["model"], effort
        if all(model != known.id for known in self._catalogue):
            self._catalogue.insert(0, Setting(model, model))
        mode = (settings.get("collaborationMode") or {}).get("mode", "default")
        self._report.describe(model=model, models=self._catalogue, mode=mode)

"""Roost's side of the thread that the TUI shows, for as long as one connection lasts."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from roost.model.session import State
from roost.providers.codex import approvals, menus, tools
from roost.providers.codex.chat import DELTAS, Chat, Followed
from roost.providers.codex.rpc import Refused, Rpc
from roost.providers.codex.settings import Chosen, Settings
from roost.providers.codex.state import Activity, Unreliable, limits_in, outcome_of, thread_in
from roost.providers.driving.driver import JudgedDriver
from roost.providers.driving.judge import Evidence, Judge
from roost.providers.fields import object_in, objects_in, text_in
from roost.system.tasks import spawn

_WRITE_SECONDS = 5.0
_DRAW_SECONDS = 3.0
_LAG_SECONDS = 2.0  # less than the run of looks that follows a signal
_TRAILING = 5  # more notifications than follow the end of a turn


@dataclass
class Memory:
    """What the driver saves, to carry on after a restart of the daemon."""

    alone: str | None = None
    """Why this Codex has only its terminal, for good."""
    place: Followed = field(default_factory=Followed)
    ended_turn: str | None = None
    """The last turn whose end was reported."""
    handed: dict[str, str] = field(default_factory=dict)
    """The turn that each undelivered message was given to."""
    refusal: tuple[str, str] | None = None
    """The last turn in which a hook of the user's blocked a message, and its reason."""
    chosen: Chosen = field(default_factory=Chosen)


class Thread:
    """Takes the server's messages one at a time. Its own next steps wait their turn as `roost/` messages."""

    def __init__(self, rpc: Rpc, driver: JudgedDriver, chat: Chat, memory: Memory) -> None:
        self.rpc = rpc
        self.ready = False
        self.activity = Activity()
        self.requests: dict[str, approvals.Request] = {}
        self.settings = Settings(rpc, driver.report, memory.chosen)
        self.cwd = driver.report.session.cwd
        self._driver, self._report, self._chat, self._memory = driver, driver.report, chat, memory
        self._subscribed: str | None = None
        self._title_seen = self._title_noticed = thread_in(driver.runtime.screen.title)
        self._doubt = Judge()
        self._audited = False
        self._lost_turn: str | None = None
        self._proposed_plan = False

    @property
    def id(self) -> str:
        return self._memory.place.thread or ""

    @property
    def is_on_show(self) -> bool:
        return self.ready and self._title_seen == thread_in(self._driver.runtime.screen.title)

    async def follow(self) -> None:
        """Join the thread, and handle the server's messages until it has gone."""
        await self.settings.load()
        spawn(self._ask_for_limits())
        await self._find_thread()
        while message := await self.rpc.inbox.get():
            await self._handle(message)
            if message["method"] not in DELTAS:
                if self.ready:
                    self._chat.describe_background(self.activity)
                self._driver.on_caught_up()

    def compare_with_tui(self, shown: State | None) -> None:
        """Follow the TUI to another thread.

        Where it goes on disagreeing about the turn, ask the server, once.
        """
        if (title := thread_in(self._driver.runtime.screen.title)) != self._title_noticed:
            self._title_noticed = title
            self.rpc.inbox.put_nowait({"method": "roost/find"})
        differs = self.ready and shown and (shown != "idle") != self.activity.is_busy(self.id)
        doubt = [Evidence(shown, "osc7501", after=_LAG_SECONDS)] if differs else []
        is_due = self._doubt.verdict(doubt, self._driver.clock()) is not None
        if is_due and not self._audited:
            self.rpc.inbox.put_nowait({"method": "roost/audit"})
        self._audited = is_due

    def handed(self, message: str, turn: str) -> None:
        self._memory.handed[message] = turn
        if turn != self._memory.ended_turn:
            self.activity.turns[self.id] = turn
        self._settle_unread()

    def close_requests(self, which: Callable[[approvals.Request], bool]) -> None:
        for request in list(filter(which, self.requests.values())):
            del self.requests[request.approval.id]
            # The flag outlasts the request by a moment, and must not read as another dialog.
            self.activity.statuses.get(request.thread, {}).pop("activeFlags", None)
            self._driver.look()
            self._report.close_approval(request.approval.id)

    async def _handle(self, message: dict[str, Any]) -> None:
        method, params = message["method"], message.get("params") or {}
        thread = params.get("threadId", "")
        if thread and (method not in DELTAS or thread not in self._chat.threads):
            self._driver.read()  # the call that it is about, or a subagent that has just been spawned
        is_ours = thread in self._chat.threads
        is_seeking = not is_ours and not (self.ready and self._title_seen)
        if method == "roost/replayed":
            self.ready = True
            self._report.changed()
            for approval in self._report.session.approvals:
                if approval.id not in self.requests and not approval.id.startswith(menus.MARK):
                    self._report.close_approval(approval.id)
        elif method == "account/rateLimits/updated":
            self._describe_limits(params)
        elif method == "roost/audit":
            await self._audit()
        elif method in ("roost/find", "thread/started") or (method == "thread/status/changed" and is_seeking):
            await self._find_thread()
        elif is_ours:
            await self._handle_own(thread, params, message)
        self.activity.note(method, params)  # last, so that a turn is over only once its end has been told

    async def _handle_own(self, thread: str, params: dict[str, Any], message: dict[str, Any]) -> None:
        match method := message["method"]:
            case _ if method in DELTAS:
                self._chat.on_delta(method, params)
            case _ if "id" in message:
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
                self._chat.on_completed(thread, params["item"])
            case "hook/completed" if thread == self.id and (reason := _refusal(object_in(params.get("run")))):
                self._memory.refusal = text_in(params.get("turnId")), reason
                self._report.changed()
            case "turn/completed":
                self.close_requests(lambda request: request.thread == thread)
                await self._list_background()
                if thread == self.id:
                    await self._end_turn(params["turn"])
            case "thread/settings/updated" if thread == self.id:
                self._describe(object_in(params.get("threadSettings")))
            case "turn/plan/updated" if thread == self.id:  # a call from a script is not on record
                todos = self._memory.place.rollout.facts.todos = tools.todos(params)
                self._report.describe(todos=todos)
            case "thread/name/updated" if thread == self.id:
                self._report.describe(title=text_in(params.get("threadName")))
            case "thread/reverted" if thread == self.id:
                await self._subscribe(thread)

    async def _audit(self) -> None:
        """Notices a server whose notifications no longer say what it does, as a newer version's might not."""
        for pause in (0, _LAG_SECONDS / 2):  # one answer may fall between a change and its notification
            await asyncio.sleep(pause)
            status = (await self.rpc.call("thread/read", threadId=self.id))["thread"]["status"]
            if (status["type"] == "active") == self.activity.is_busy(self.id):
                return None
        if self.rpc.inbox.qsize():  # the notification may be among these, so ask again after them
            return self.rpc.inbox.put_nowait({"method": "roost/audit"})
        raise Unreliable("This Codex's app-server does not announce its turns")

    async def _find_thread(self) -> None:
        """Join the thread on show: the one in the title, or else the newest that is a conversation."""
        shown = thread_in(self._driver.runtime.screen.title)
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
        self._title_seen = self._title_noticed = shown
        self._report.changed()

    async def _subscribe(self, thread: str) -> None:
        self.ready = False
        try:
            joined = await self._join(thread)
        except Refused:
            # A new thread has no file to resume from until this is asked. Naming it would do as well,
            # but then Codex would not give it a title.
            await self.rpc.call("thread/read", threadId=thread, includeTurns=True)
            joined = await self._join(thread)
        if self._subscribed not in (None, thread):
            self.close_requests(lambda request: True)
            await self.rpc.call("thread/unsubscribe", threadId=self._subscribed)
        # A rewind goes on in a new file, and the turn that is then the last has long been reported.
        known = (thread, joined["thread"]["path"]) == (self.id, self._report.session.transcript_path)
        self._chat.follower.follow(thread, joined["thread"]["path"])
        self._subscribed = self._memory.place.thread = thread
        whole = await self._read_all()
        self._report.describe(title=text_in(joined["thread"].get("name")))
        facts = self._memory.place.rollout.facts
        self._report.describe(context=facts.context, todos=facts.todos or [], command_prefixes=["/"])
        self._describe(joined)
        loaded = (await self.rpc.call("thread/loaded/list"))["data"]
        for subagent in (self._chat.threads.keys() - {thread}).intersection(loaded):
            with suppress(Refused):
                await self._join(subagent)
        await self._list_background()
        if joined["last"] and thread not in self.activity.turns:
            if known:
                await self._end_turn(joined["last"])
            self._memory.ended_turn = joined["last"]["id"]
        if known and whole:
            self._resolve_unanswered()
        self.rpc.inbox.put_nowait({"method": "roost/replayed"})  # behind the open requests, sent again by now

    async def _join(self, thread: str) -> dict[str, Any]:
        """Subscribe to a thread, and note its status. Gives its description, with its `last` turn."""
        joined: dict[str, Any] = await self.rpc.call("thread/resume", threadId=thread, excludeTurns=True)
        page = await self.rpc.call("thread/turns/list", threadId=thread, limit=1, itemsView="notLoaded")
        # After a review, joining tells of a turn that is long over.
        status = (await self.rpc.call("thread/read", threadId=thread))["thread"]["status"]
        self.activity.note_status(thread, status)
        self.activity.turns.pop(thread, None)
        if (last := next(iter(page["data"]), None)) and last["status"] == "inProgress":
            self.activity.note_turn(thread, last)
        return joined | {"last": last}

    async def _list_background(self) -> None:
        commands = {}
        for thread in self._chat.threads.keys() & self.activity.statuses.keys():
            with suppress(Refused):  # a subagent that has been closed
                for it in (await self.rpc.call("thread/backgroundTerminals/list", threadId=thread))["data"]:
                    commands[self._chat.item_id(thread, it["itemId"])] = text_in(it.get("command"))
        self._chat.on_background(commands)

    async def _read_all(self, through_turn: str | None = None) -> bool:
        """Whether the whole record has been reported, up to the end of that turn if one is named."""
        rollout, read, shows = self._memory.place.rollout, self._driver.read, self._driver.terminal.shows
        while read():
            await asyncio.sleep(0)
        whole = await shows(lambda: not read() and through_turn in (None, rollout.ended_turn), _WRITE_SECONDS)
        return whole and rollout.offset > 0

    def _resolve_unanswered(self) -> None:
        """Settle each message whose call was cut off, and which the whole record does not show."""
        for message in (each for each in self._report.in_flight if each.status == "sending"):
            if message.is_command:
                continue  # it may have run and left no record
            if turn := self.activity.turns.get(self.id):
                self._memory.handed[message.id] = turn
            elif self.activity.evidence(self._chat.threads).state == "idle":
                self._report.returned(message.id)

    async def _end_turn(self, turn: dict[str, Any]) -> None:
        if turn["id"] == self._memory.ended_turn:
            return
        whole, rollout = await self._read_all(through_turn=turn["id"]), self._memory.place.rollout
        await self._let_tui_catch_up()
        outcome, refusal = outcome_of(turn, rollout.spent_until), self._memory.refusal
        self._memory.ended_turn = turn["id"]
        if outcome != "completed" or turn.get("items") or not (refusal and refusal[0] == turn["id"]):
            self._report.turn_ended(outcome)  # a turn of nothing but a refusal has completed no work
        if not (whole or rollout.ended_turn or (rollout.facts.native_id and not rollout.facts.skipped)):
            raise Unreliable("Roost cannot read this Codex's transcript")
        self._lost_turn = turn["id"] if whole and outcome != "completed" else None
        self._settle_unread()

    async def _let_tui_catch_up(self) -> None:
        """Wait for the TUI to rest. It may be about to close a dialog, or to ask what to do with a plan."""
        plan, self._proposed_plan = self._proposed_plan, False

        def is_done() -> bool:
            status = self._driver.runtime.progress.statuses.get("")
            resting = status is None or status.state not in ("working", "blocked")
            is_outrun = self.rpc.inbox.qsize() > _TRAILING or len(self.activity.turns) > 1  # it will not rest
            return is_outrun or (resting and bool(not plan or menus.menu_in(self._driver.lines)))

        await self._driver.terminal.shows(is_done, _DRAW_SECONDS)

    def _settle_unread(self) -> None:
        """Settle the messages that a hook blocked, or that a turn was cut short before.

        Codex records neither.
        """
        memory = self._memory
        for message, turn in memory.handed.items():
            if memory.refusal and turn == memory.refusal[0] == memory.ended_turn:
                self._report.refused(message, memory.refusal[1])
            elif turn == self._lost_turn:
                self._report.returned(message)
        waiting = {message.id for message in self._report.in_flight}
        memory.handed = {message: turn for message, turn in memory.handed.items() if message in waiting}

    def _describe(self, told: dict[str, Any]) -> None:
        self.cwd = text_in(told.get("cwd")) or self.cwd
        self.settings.describe(told)

    async def _ask_for_limits(self) -> None:
        """Report the plan's limits. Only a subscription has any, and its service may be slow to tell."""
        with suppress(Refused, OSError):
            self._describe_limits(object_in(await self.rpc.call("account/rateLimits/read")))

    def _describe_limits(self, told: dict[str, Any]) -> None:
        snapshot = object_in(told.get("rateLimits"))
        if snapshot.get("limitId") in (None, "codex") and (limits := limits_in(snapshot)):  # not one model's
            self._report.describe(limits=limits)


def _refusal(hook: dict[str, Any]) -> str | None:
    """The reason, if this run of a hook has blocked a message."""
    if hook.get("eventName") != "userPromptSubmit" or hook.get("status") not in ("blocked", "stopped"):
        return None
    said = (text_in(it.get("text")) for it in objects_in(hook.get("entries")) if it.get("kind") != "context")
    return f"A hook blocked it: {' '.join(said) or 'no reason given'}"

"""Drives one hosted Codex, and decides which of its channels to believe."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Unavailable
from roost.model.message import Message
from roost.model.session import State
from roost.model.transitions import Source
from roost.providers.base import CHAT, HostedDriver, NotSent, state_of
from roost.providers.codex import screen
from roost.providers.codex.arguments import SOCKET
from roost.providers.codex.audit import Unreliable
from roost.providers.codex.chat import Chat
from roost.providers.codex.rpc import Refused, connected
from roost.providers.codex.thread import LOOK_AGAIN, Memory, Thread
from roost.providers.driving import receipts
from roost.providers.driving.outgoing import screen_shows
from roost.providers.reporter import Reporter
from roost.system.tasks import spawn, within
from roost.terminal.runtime import Runtime
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_RETRY_SECONDS = (0.2, 1, 5, 15)
_LOOK_SECONDS = 0.05
_TUI_SECONDS = 20.0
_START_SECONDS = 60.0
_READY_SECONDS = 30.0
_GONE = "Codex's app-server has stopped, and its terminal needs it too. Stop the session, then resume it."
_SOURCES: tuple[Source, ...] = ("screen", "osc7501", "api")  # withdrawn weakest first, so that none shows


class CodexDriver(HostedDriver):
    memory: Memory

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._chat = Chat(report, self.memory.place, self._settle)
        self._thread: Thread | None = None
        self._task: asyncio.Task[None] | None = None
        self._ready = asyncio.Event()
        self._sending = asyncio.Lock()
        self._look: asyncio.TimerHandle | None = None
        self._patience: asyncio.TimerHandle | None = None
        self._problem = self.memory.alone
        self._told: tuple[State, Source, str | None] | None = None
        self._closed = False

    # Signals

    def on_caught_up(self) -> None:
        if self.memory.alone:
            self._fall_back(self.memory.alone)
        elif not self.runtime.exited:
            self._chat.read()
            self._task = spawn(self._stay_connected())
            self._patience = asyncio.get_running_loop().call_later(_START_SECONDS, self._lose_patience)
            self._settle()

    def on_status(self, status: Status) -> None:
        if self._problem not in (None, _GONE):
            self._chat.read_soon()
            super().on_status(status)
            self._told = None
        if self._task and self._task.done() and not self.memory.alone:
            self._task = spawn(self._stay_connected())
        self._settle()

    def on_screen(self) -> None:
        if self._look is None:
            self._look = asyncio.get_running_loop().call_later(_LOOK_SECONDS, self._on_drawn)

    def close(self) -> None:
        self._closed = True
        for waiting in (self._task, self._look, self._patience):
            if waiting:
                waiting.cancel()
        self._chat.close()

    # Commands

    def hold(self, message: Message) -> str | None:
        thread = self._thread
        if not (thread and thread.ready and thread.title_seen == screen.thread_in(self.runtime.screen.title)):
            return "Connecting to Codex"
        return None

    async def send(self, message: Message) -> None:
        async with self._sending:
            if not (thread := self._thread):
                raise NotSent("Connecting to Codex")
            said = {
                "threadId": thread.id,
                "input": [{"type": "text", "text": message.prompt}],
                "clientUserMessageId": receipts.token(message),
            }
            turn = thread.turns.get(thread.id)
            try:
                if turn:
                    await thread.rpc.call("turn/steer", expectedTurnId=turn, **said)
                else:
                    turn = (await thread.rpc.call("turn/start", **said))["turn"]["id"]
            except Refused as refusal:
                if turn:  # it has just ended, or is of a kind that takes no message
                    raise NotSent("Waiting for this turn to end") from refusal
                raise Conflict(f"Codex refused it: {refusal}") from refusal
            except OSError:
                return  # the record will tell
            self.report.accepted(message=message.id)
            thread.handed(message.id, turn)
            self._settle()

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        thread = await self._connection()
        request = thread.requests.get(approval.id)
        if request is None:
            raise Conflict("That approval is no longer open: it was answered, or the agent moved on.")
        try:
            await thread.rpc.write(id=request.number, result=request.reply(choice, answer))
        except OSError as error:
            raise Unavailable("Codex's app-server does not answer. Answer in the terminal.") from error
        thread.close_requests(lambda other: other is request)

    async def interrupt(self) -> None:
        async with self._sending:
            thread = await self._connection()
        for running in self._chat.threads:
            if turn := thread.turns.get(running):
                try:
                    await self._call("turn/interrupt", threadId=running, turnId=turn)
                except Conflict as refusal:
                    if "no active turn" not in str(refusal):
                        raise

    async def set_model(self, model: str) -> None:
        await self._call("thread/settings/update", threadId=(await self._connection()).id, model=model)
        self.report.describe(model=model)

    async def set_mode(self, mode: str) -> None:
        thread = await self._connection()
        kept = {"model": self.report.session.model, "reasoning_effort": thread.effort}
        wanted = {"mode": mode, "settings": kept}
        await self._call("thread/settings/update", threadId=thread.id, collaborationMode=wanted)
        self.report.describe(mode=mode)

    async def _call(self, method: str, **params: Any) -> None:
        try:
            await (await self._connection()).rpc.call(method, **params)
        except Refused as refusal:
            raise Conflict(f"Codex refused: {refusal}. Use its terminal.") from refusal
        except OSError as error:
            raise Unavailable("Codex's app-server does not answer. Use its terminal.") from error

    async def _connection(self) -> Thread:
        with suppress(TimeoutError):
            await within(self._ready.wait(), _READY_SECONDS)
        if self._thread is None or not self._thread.ready:
            raise Unavailable("Roost is not connected to this Codex yet. Use its terminal.")
        return self._thread

    # State

    async def _stay_connected(self) -> None:
        if self.memory.place.thread is None:  # Codex names itself to its API after its first client
            await screen_shows(self.runtime, lambda: self.runtime.progress.statuses, _TUI_SECONDS)
        for attempt, pause in enumerate(_RETRY_SECONDS):
            problem = await self._follow()
            if attempt or self.memory.alone:  # the first loss may be only the program ending
                self._fall_back(problem)
            if self.memory.alone:
                return
            await asyncio.sleep(pause)

    async def _follow(self) -> str:
        """Why the connection ended."""
        try:
            async with connected(self.runtime.folder.socket_path(SOCKET)) as rpc:
                self._thread = Thread(rpc, self.report, self.runtime, self._chat, self.memory, self._settle)
                await self._thread.follow()
        except Unreliable as error:
            self.memory.alone = str(error)
            return self.memory.alone
        except (Refused, TimeoutError, LookupError, TypeError, ValueError, AttributeError) as error:
            log.warning("Codex's app-server was not understood: %r", error)
            return f"Roost does not understand this Codex's app-server ({type(error).__name__}: {error})"
        except OSError as error:
            log.info("Codex's app-server is out of reach: %s", error)
        finally:
            if self._thread:
                self._thread.audit.doubt(False)
            self._thread = None
            self._ready.clear()
        return _GONE

    def _lose_patience(self) -> None:
        if not self._ready.is_set() and not self._problem:
            self._fall_back("Codex has not opened a thread yet")

    def _fall_back(self, problem: str) -> None:
        self._problem = problem
        reason = problem if problem == _GONE else f"{problem}, so only its terminal works."
        self.report.limit(reason, without=CHAT)
        for approval in self.report.session.approvals:
            self.report.close_approval(approval.id)
        self._settle()

    def _on_drawn(self) -> None:
        self._look = None
        if self._thread and self._thread.title_seen != screen.thread_in(self.runtime.screen.title):
            self._thread.rpc.inbox.put_nowait(LOOK_AGAIN)
        self._settle()

    def _settle(self) -> None:
        if self._closed or not self.runtime.caught_up:
            return
        if not (self._thread and self._thread.ready):
            self._ready.clear()
        elif not self._ready.is_set():
            self._ready.set()
            self._problem = None
            self.report.limit(None)
        state, source, label = self._judge()
        if (state, source, label) != self._told:
            self._told = (state, source, label)
            self.report.state(state, source, label)
            for other in _SOURCES:
                if other != source:
                    self.report.state(None, other)

    def _judge(self) -> tuple[State, Source, str | None]:
        session, statuses = self.report.session, self.runtime.progress.statuses
        shown = state_of(statuses[""]) if "" in statuses else None
        source: Source = "api"
        if self._thread and self._thread.ready:
            state = self._thread.state
            self._thread.audit.doubt(shown is not None and (shown == "idle") != (state == "idle"))
        elif self._problem:  # a TUI that has lost its server knows no more than Roost does
            state, source = "unknown" if self._problem == _GONE else shown or "unknown", "osc7501"
        elif self.memory.place.thread is None:
            state = "starting"
        else:  # for the moment of reconnecting; a turn's end is told only together with its outcome
            before = "idle" if session.state_source == "screen" else session.state
            state = shown if shown in ("working", "blocked") else before
        if state == "blocked":
            return state, source, session.approvals[0].title if session.approvals else None
        if state != "working" and self._problem != _GONE:
            lines = self.runtime.screen.lines()
            if (menu := screen.menu_in(lines)) and not (source == "api" and screen.asks_for_subagent(lines)):
                return "blocked", "screen", menu
            if any(it.state == "blocked" and it.id.startswith("startup") for it in statuses.values()):
                return "blocked", "osc7501", None
        return state, source, None

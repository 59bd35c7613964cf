"""Drives one hosted Codex, and decides which of its channels to believe."""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Unavailable
from roost.model.message import Message
from roost.providers.base import HostedDriver, NotSent, state_of
from roost.providers.codex.arguments import SOCKET
from roost.providers.codex.chat import Chat
from roost.providers.codex.rpc import Refused, connected
from roost.providers.codex.state import Unreliable, with_dialogs
from roost.providers.codex.thread import Memory, Thread
from roost.providers.driving import receipts
from roost.providers.driving.driver import JudgedDriver
from roost.providers.driving.judge import Evidence
from roost.providers.reporter import Reporter
from roost.system.tasks import spawn
from roost.terminal.runtime import Runtime
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_RETRY_SECONDS = (0.2, 1, 5, 15)
_READY_SECONDS = 30.0
_GONE = "Codex's app-server has stopped, and its terminal needs it too. Stop the session, then resume it."
_ALONE = "{}, so only its terminal works."
_NO_THREAD = Evidence(None, "api", after=60.0, problem=_ALONE.format("Codex has not opened a thread yet"))


class CodexDriver(JudgedDriver):
    memory: Memory
    sources = ("api", "osc7501", "screen")

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self._chat = Chat(report, self.memory.place)
        self.follower = self._chat.follower
        self._thread: Thread | None = None
        self._task: asyncio.Task[None] | None = None
        self._sending = asyncio.Lock()
        self._problem = self.memory.alone and _ALONE.format(self.memory.alone)

    def evidence(self) -> Iterable[Evidence]:
        statuses, thread = self.runtime.progress.statuses, self._thread
        shown = state_of(statuses[""]) if "" in statuses else None
        if thread:
            thread.compare_with_tui(shown)
        if thread and thread.ready:
            self._problem = None
            question = next((approval.title for approval in self.report.session.approvals), None)
            told = thread.activity.evidence(self._chat.threads, question)
        elif self._problem == _GONE:  # a TUI that has lost its server knows no more than Roost does
            return [Evidence("unknown", "osc7501")]
        elif self._problem or (self.memory.place.thread and shown in ("working", "blocked")):
            told = Evidence(shown or "unknown", "osc7501")
        else:  # while connecting, the state stays: a turn's end is told only together with its outcome
            told = _NO_THREAD
        return with_dialogs(told, self.lines, statuses.values())

    def on_verdict(self, verdict: Evidence) -> None:
        if verdict.problem:
            self._problem = verdict.problem
            self.look_soon()
        self.fallback.note("server", self._problem)
        for approval in self.report.session.approvals if self._problem else ():
            self.report.close_approval(approval.id)

    def on_status(self, status: Status) -> None:
        if self._problem not in (None, _GONE):  # only the TUI tells now how a turn ends
            self.read()
            HostedDriver.on_status(self, status)
            self.verdict = None
        super().on_status(status)

    def on_caught_up(self) -> None:
        is_wanted = self.runtime.caught_up and not (self.memory.alone or self.runtime.exited)
        if is_wanted and (self._task is None or self._task.done()):
            self._task = spawn(self._stay_connected())
        super().on_caught_up()

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        super().close()

    def hold(self, message: Message) -> str | None:
        return None if self._thread and self._thread.is_on_show else "Connecting to Codex"

    async def send(self, message: Message) -> None:
        async with self._sending:
            if not (thread := self._thread):
                raise NotSent("Connecting to Codex")
            text = [{"type": "text", "text": message.prompt}]
            said = {"threadId": thread.id, "input": text, "clientUserMessageId": receipts.token(message)}
            turn = thread.activity.turns.get(thread.id)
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
            self.look()

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        thread = await self._connection()
        if not (request := thread.requests.get(approval.id)):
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
            if turn := thread.activity.turns.get(running):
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
        await self.terminal.shows(lambda: self._thread and self._thread.ready, _READY_SECONDS)
        if self._thread is None or not self._thread.ready:
            raise Unavailable("Roost is not connected to this Codex yet. Use its terminal.")
        return self._thread

    async def _stay_connected(self) -> None:
        if self.memory.place.thread is None:  # Codex names itself to its API after its first client
            await self.terminal.shows(lambda: self.runtime.progress.statuses, _READY_SECONDS)
        for attempt, pause in enumerate(_RETRY_SECONDS):
            problem = await self._follow()
            if attempt or self.memory.alone:  # the first loss may be only the program ending
                self._problem = _ALONE.format(problem) if problem else _GONE
                self.look()
            if self.memory.alone:
                return
            await asyncio.sleep(pause)

    async def _follow(self) -> str | None:
        """Why the connection ended, unless the server has gone."""
        try:
            async with connected(self.runtime.folder.socket_path(SOCKET)) as rpc:
                self._thread = Thread(rpc, self, self._chat, self.memory)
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
            self._thread = None
        return None

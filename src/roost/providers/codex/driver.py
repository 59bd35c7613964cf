"""Drives one hosted Codex, and decides which of its channels to believe."""

import asyncio
import logging
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.item import Item
from roost.model.message import Message
from roost.model.session import Command
from roost.providers.base import HostedDriver, NotNow, NotSent, Unconfirmed, state_of
from roost.providers.codex import commands, going_back, menus, tools, tui
from roost.providers.codex.arguments import SOCKET
from roost.providers.codex.chat import Chat
from roost.providers.codex.rpc import Refused, connected, explained
from roost.providers.codex.state import Unreliable, with_dialogs
from roost.providers.codex.thread import Memory, Thread
from roost.providers.driving import keyboard, receipts
from roost.providers.driving.driver import JudgedDriver
from roost.providers.driving.judge import Evidence
from roost.providers.reporter import Reporter
from roost.system.tasks import spawn
from roost.terminal.runtime import Runtime
from roost.terminal.status import Status

log = logging.getLogger(__name__)

_RETRY_SECONDS = (0.2, 1, 5, 15)
_READY_SECONDS = 30.0
_PLAN_SECONDS = 2.0  # the TUI closes its menu first, and then starts the turn that carries the plan out
_GONE = "Codex's app-server has stopped, and its terminal needs it too. Stop the session, then resume it."
_ANSWERED = "That approval is no longer open: it was answered, or the agent moved on."
_STAND_IN = "sent-"
_ALONE = "{}, so only its terminal works."
_NO_THREAD = Evidence(None, "api", after=60.0, problem=_ALONE.format("Codex has not opened a thread yet"))


class CodexDriver(JudgedDriver):
    """Drives one hosted Codex through its app-server, and through its TUI where the server cannot."""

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
        self._tui = tui.Tui(self.terminal, self._obstacle)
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
            if told.state == "idle" and self.verdict and self.verdict.label == menus.PLAN:
                told = replace(told, after=_PLAN_SECONDS)
        elif self._problem == _GONE:  # a TUI that has lost its server knows no more than Roost does
            return [Evidence("unknown", "osc7501")]
        elif self._problem or (self.memory.place.thread and shown in ("working", "blocked")):
            told = Evidence(shown or "unknown", "osc7501")
        else:  # while connecting, the state stays: a turn's end is told only together with its outcome
            told = _NO_THREAD
        return with_dialogs(told, [] if self._tui.is_picking else self.lines, statuses.values())

    def on_verdict(self, verdict: Evidence) -> None:
        if verdict.problem:
            self._problem = verdict.problem
            self.look_soon()
        self.fallback.note("server", self._problem)
        for approval in self.report.session.approvals if self._problem else ():
            self.report.close_approval(approval.id)
        self._show_menu(menus.menu_in(self.lines) if verdict.source == "screen" else None)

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

    def is_command(self, text: str) -> bool:
        return keyboard.is_slash_command(text)

    def check_command(self, text: str) -> None:
        commands.check(text)

    async def commands(self) -> list[Command]:
        thread = await self._connection()
        with explained():
            return await commands.listed(thread.rpc, thread.cwd)

    def hold(self, message: Message) -> str | None:
        if not (self._thread and self._thread.is_on_show):
            return "Connecting to Codex"
        name = commands.split(message.text)[0] if message.is_command else ""
        if name in commands.BUILT_IN and self.report.session.state != "idle":
            return "Waiting for this turn to end"
        return self._tui.composer.hold(message) if name in commands.TYPED or message.instead_of else None

    async def send(self, message: Message) -> None:
        async with self._sending:
            if not (thread := self._thread):
                raise NotSent("Connecting to Codex")
            name, rest = commands.split(message.prompt) if message.is_command else ("", "")
            if name == "plan":
                with explained():
                    await thread.settings.set_mode(thread.id, "plan")
            if not name or (name == "plan" and (rest or message.images)):
                await self._say(thread, message, rest if name else message.prompt)
            elif name in commands.BUILT_IN:
                await self._run(thread, message, name, rest)
            else:
                with explained():
                    skill = await commands.skill_input(thread.rpc, thread.cwd, name)
                if skill:
                    await self._say(thread, message, f"${message.prompt.lstrip()[1:]}", skill)
                else:
                    await self._say(thread, message, message.prompt)

    async def rewind(self, item: Item) -> None:
        # The TUI ignores a rewind by another client, so it is made to rewind by itself.
        thread = await self._connection()
        with explained():
            _, parts = await going_back.turn_of(thread.rpc, thread.id, item)
        text = tools.text_of(parts)
        if text.lstrip().startswith(("/", "!")) or any(part["type"] == "localImage" for part in parts):
            raise Conflict(
                "Codex cannot go back to a message with an image or a command. Fork from it instead."
            )
        prompts = (it for it in self.report.prompts() if not it.id.startswith(_STAND_IN))
        later = sum(each.position > item.position for each in prompts)
        await self._tui.go_back(text, later, lambda: (self.report.stored_item(item.id) or item).undone)
        await self._connection()

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        if choice and approval.id.startswith(menus.MARK):
            async with self.terminal.exclusive():
                self.look()
                if approval not in self.report.session.approvals:
                    raise Conflict(_ANSWERED)
                await menus.choose(self.terminal, approval, choice)
            return
        thread = await self._connection()
        if not (request := thread.requests.get(approval.id)):
            raise Conflict(_ANSWERED)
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
                    with explained():
                        await thread.rpc.call("turn/interrupt", threadId=running, turnId=turn)
                except Conflict as refusal:
                    if "no active turn" not in str(refusal):
                        raise

    async def set_model(self, model: str) -> None:
        thread = await self._between_turns()
        with explained():
            await thread.settings.set_model(thread.id, model)

    async def set_mode(self, mode: str) -> None:
        thread = await self._between_turns()
        offered = [each.id for each in self.report.session.modes]
        if mode not in offered:  # one that a session is started with comes unchecked
            raise Invalid(f"Codex has no such mode here. It offers: {', '.join(offered)}.")
        if level := thread.settings.level_to_pick(mode):
            if self.look() != "idle":
                raise NotNow
            try:
                await self._tui.pick_level(level.label, lambda: thread.settings.level == level)
            except (NotSent, Unconfirmed) as problem:
                raise Conflict(str(problem)) from problem
            finally:
                self.look_soon()
        with explained():
            await thread.settings.set_mode(thread.id, mode)

    async def _between_turns(self) -> Thread:
        """The thread, or `NotNow` in mid-turn: a turn keeps the model and permissions that it began with."""
        thread = await self._connection()
        if thread.activity.is_busy(thread.id):
            raise NotNow
        return thread

    async def _say(self, thread: Thread, message: Message, text: str, *more: dict[str, Any]) -> None:
        parts = [{"type": "localImage", "path": image.path} for image in message.images]
        parts += [{"type": "text", "text": text}] if text else []
        said = {
            "threadId": thread.id,
            "input": [*parts, *more],
            "clientUserMessageId": receipts.token(message),
        }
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

    async def _run(self, thread: Thread, message: Message, name: str, rest: str) -> None:
        """Run a built-in command. Codex records none, so an item of Roost's stands for it."""
        if message.attachments:
            raise Invalid(f"Codex's /{name} takes no attachments. Send them in a message of their own.")
        before = thread.id
        if name == "init":
            await self._tui.run("/init", lambda: True)
        elif name in commands.TYPED:
            await self._tui.run(f"/{name}", lambda: thread.id != before and thread.is_on_show)
        elif name != "plan":
            method, arguments = commands.call_for(name, rest)
            try:
                await thread.rpc.call(method, threadId=thread.id, **arguments)
            except Refused as refusal:
                raise Conflict(f"Codex refused it: {refusal}") from refusal
        item = Item(f"{_STAND_IN}{receipts.token(message)}", time.time(), "user", message.prompt)
        self.report.item(item, message=message.id)

    def _obstacle(self, message: Message) -> str | None:
        return "The agent is not ready" if self.look() in ("working", "blocked") else None

    def _show_menu(self, menu: menus.Menu | None) -> None:
        """Keep a card for as long as the TUI has this menu open. After another turn it is another menu."""
        mark, is_shown = f"{menus.MARK}{self.memory.ended_turn or ''}:", False
        for card in self.report.session.approvals:
            if menu and card.id.startswith(mark) and menu.is_on(card):
                is_shown = True
            elif card.id.startswith(menus.MARK):
                self.report.close_approval(card.id)
        if menu and not (is_shown or self._problem):
            plan = self.report.stored_item(self.memory.place.rollout.plan)
            if new := menu.card(f"{mark}{time.time_ns()}", plan.text if plan else ""):
                self.report.open_approval(new)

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
        """Follow the server until the connection ends. Gives the reason, unless the server has gone."""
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

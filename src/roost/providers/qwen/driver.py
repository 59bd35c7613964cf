"""One running Qwen Code: joins its events, transcript, title and screen."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.approval import ALLOW, DENY, Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.model.session import Command
from roost.providers.base import NotSent
from roost.providers.driving import controls, menus
from roost.providers.driving.box import ends_like
from roost.providers.driving.controls import KEY_SECONDS
from roost.providers.driving.driver import JudgedDriver
from roost.providers.driving.elsewhere import runs_under
from roost.providers.driving.follower import Follower
from roost.providers.driving.judge import Evidence
from roost.providers.driving.receipts import Receipts, token
from roost.providers.qwen import approvals, files
from roost.providers.qwen.cancelling import cancel
from roost.providers.qwen.events import Events, News
from roost.providers.qwen.launch import EVENTS, INPUT, MODES
from roost.providers.qwen.records import QwenReader
from roost.providers.qwen.screen import View
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime

_NO_BOX = "Its input box is not on the screen, or is not recognised. Use the terminal"
_NO_TRANSCRIPT = "Its transcript is missing or not recognised, so only the terminal works. See `roost doctor`"
_NO_EVENTS = "Its dual output is missing, as in a sandbox, so only the terminal works"
_TAKEN = "Your own dual output has the channel that Roost needs, so send and approve in the terminal"
_COMMAND = re.compile(r"\s*(/(?!\*)[^\s/\\]*|\?btw)(\s|$)")
_MENTION = re.compile(r"@(\\.|\S)*/clipboard-roost\w+\.\w+")
_REDRAW_SECONDS = 0.3
_RECORD_SECONDS = 2.0  # by which a record may trail the title
_LAG_SECONDS = 5.0  # by which the title may trail a prompt


@dataclass
class Turn:
    """A turn that is open, and whether the title, the transcript and the model have each shown it."""

    prompt: str = ""
    titled: bool = False
    recorded: bool = False
    answered: bool = False


@dataclass
class Memory:
    """What the driver saves, to carry on after a restart of the daemon."""

    home: str = ""
    output: str = ""
    launched_at: float = 0.0
    has_interface: bool = True
    is_taken: bool = False
    mode: str | None = None
    """The last that is known. In vim mode the footer does not show it."""
    chosen: tuple[str, str] | None = None
    """The conversation, with its folder, that the launch named."""
    registered: tuple[str, str] | None = None
    """The one that the process's own file named last."""
    reader: QwenReader = field(default_factory=QwenReader)
    events: Events = field(default_factory=Events)
    stand_ins: dict[str, str] = field(default_factory=dict)
    menu: menus.Shown = field(default_factory=menus.Shown)
    turn: Turn | None = None
    unread: bool = False
    """A turn has gone by of which the transcript told nothing."""


class QwenDriver(JudgedDriver):
    """Drives one hosted Qwen Code through its dual output, and by its keys where that cannot."""

    sources = ("api", "title", "screen")
    memory: Memory
    follower: Follower

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self.follower = Follower(report, self.memory.reader, self._record)
        self.receipts = Receipts(report, self.memory.stand_ins, _stands_for)
        self._own = menus.MenuCard(report, self.terminal, self.memory.menu, lambda: self.view.menu)
        self._folder, self._registration = runtime.folder.path, list[Path]()
        self._asked, self._is_interrupting = ("", 0.0), False
        report.describe(modes=MODES, command_prefixes=["/"])
        self.fallback.note("interface", None if self.memory.has_interface else "")
        self.fallback.note("input", _TAKEN if self.memory.is_taken and self.memory.has_interface else None)
        if chosen := self.memory.chosen:
            self.memory.chosen = None
            self._follow(*chosen)

    @cached_property
    def view(self) -> View:
        return View.of(self.runtime.screen.title, self.lines)

    def on_screen(self) -> None:
        vars(self).pop("view", None)
        super().on_screen()

    def on_recovered(self) -> None:
        self.memory.reader.restart()
        self.memory.menu.menu = ""

    # The chat

    def read(self) -> bool:
        """Take what is new in the events, then in the transcript.

        Says whether more is waiting. After a restart of its own, Qwen Code would write over the start of its
        file of events. So that is moved aside, and a new one shows a new process.
        """
        events, path = self.memory.events, self._folder / "events.jsonl"
        more = events.read_on(path)[1]
        for news in events.news:
            self._take(news)
        events.news.clear()
        with suppress(FileNotFoundError):
            if not more and (self._folder / EVENTS).replace(path):
                events.restart()
                return True
        if not more:
            self._note_registration()
        return more or super().read()

    def _note_registration(self) -> None:
        """Follow the conversation that the process's own file names.

        The events tell of a `/clear` or a `/resume` only with the next prompt.
        """
        every = Path(self.memory.home).glob("sessions/*.json")
        ours = (each for each in files.opened(every) if runs_under(each.pid, self.runtime.pid))
        found = next(files.opened(self._registration), None) or min(
            ours, key=lambda it: it.started_at, default=None
        )
        self._registration = [found.path] if found else []
        if found and (found.native_id, found.cwd) != self.memory.registered:
            self.memory.registered = found.native_id, found.cwd
            self._follow(found.native_id, found.cwd)

    def _follow(self, native_id: str, cwd: str) -> None:
        self.follower.follow(native_id, str(files.transcript(Path(self.memory.output), cwd, native_id)))

    def _take(self, news: News) -> None:
        memory, report = self.memory, self.report
        if news.kind == "conversation" and news.text != report.session.native_id:
            self._follow(
                news.text, memory.registered[1] if memory.registered else memory.events.facts.cwd or ""
            )
        elif news.kind == "prompt":
            memory.turn = memory.turn or Turn()
            memory.turn.prompt, memory.reader.facts.ending = news.text, None
        elif news.kind == "assistant" or news.kind == "thinking":
            report.tail(f"{news.response}:{news.kind}", news.kind, news.text)
        elif news.kind == "end":  # the transcript has it by now, or never will
            memory.turn = memory.turn or Turn()
            memory.turn.answered = True
            self._drop_tails(news.response)
        elif message := next((each for each in report.in_flight if token(each) == news.text), None):
            self.receipts.taken(message) if message.is_command else report.accepted(message=message.id)
        report.changed()

    def _drop_tails(self, response: str) -> None:
        for kind in ("assistant", "thinking"):
            self.report.drop_tail(f"{response}:{kind}")

    def _record(self, item: Item) -> None:
        memory, is_new = self.memory, self.report.stored_item(item.id) is None
        is_command = item.kind == "notice" or (item.kind == "user" and self.is_command(item.text))
        if is_new and item.at >= memory.launched_at and (memory.turn or not is_command):
            memory.turn = memory.turn or Turn()
            memory.turn.recorded, memory.unread = True, False
            if item.kind == "user" and not is_command:
                memory.turn.prompt = item.text
        self.receipts.record(item)
        if item.kind == "user" and not is_new:
            self._bring_back(item)

    def _bring_back(self, prompt: Item) -> None:
        """Show again a prompt that Escape had dropped. It is in the transcript, so a resume restores it."""
        if (cut := self.report.stored_item(f"{prompt.id}:cut")) and cut.undoes == prompt.id:
            self.report.item(Item(cut.id, cut.at, "notice", cut.text, undoes=cut.id))

    # The state

    def evidence(self) -> Iterator[Evidence]:
        memory, view, is_starting = self.memory, self.view, self.report.session.state == "starting"
        self._review_cards()
        if view.said:
            memory.turn = memory.turn or Turn()
            memory.turn.titled = True
        turn = memory.turn
        if not memory.has_interface:
            yield Evidence("working", "screen")
        elif self._request():
            yield Evidence("blocked", "api", after=_REDRAW_SECONDS)
        elif view.said == "blocked" or view.dialog or (view.has_frame and not is_starting):
            yield Evidence("blocked", "title" if view.said == "blocked" else "screen", after=_REDRAW_SECONDS)
        elif view.said or (turn and not turn.titled and (memory.events.response or view.is_spinning)):
            yield Evidence("working", "title" if view.said else "screen")
        elif not view.box:
            yield from [] if is_starting else [Evidence(None, "screen", after=_LAG_SECONDS, problem=_NO_BOX)]
        elif not (memory.events.offset or memory.is_taken):
            yield Evidence(None, "api", after=_LAG_SECONDS, problem=_NO_EVENTS)
        elif turn and not (turn.recorded and memory.reader.facts.ending and not memory.events.response):
            yield Evidence("idle", "title", after=_RECORD_SECONDS if turn.titled else _LAG_SECONDS)
        else:
            yield Evidence("idle", "title")

    def _request(self) -> str:
        """The id of the request whose dialog is open, if one is."""
        return "" if self.view.box else next(iter(self.memory.events.requests), "")

    def _review_cards(self) -> None:
        """Keep a card for the open request.

        It opens once the dialog before can no longer be on the screen.
        """
        report, request, memory = self.report, self._request(), self.memory
        for stale in [
            each for each in report.session.approvals if each.kind != "dialog" and each.id != request
        ]:
            report.close_approval(stale.id)
        if request != self._asked[0]:
            self._asked = request, self.clock() + _REDRAW_SECONDS
        elif request and self.clock() >= self._asked[1] and not report.session.approvals:
            asking = memory.events.requests[request]
            call = memory.reader.open_calls.get(str(asking.get("tool_use_id")))
            report.open_approval(approvals.card(request, asking, self.view.menu, call.id if call else None))
        if request or not self.view.menu:
            self._own.review(None)

    def on_verdict(self, verdict: Evidence) -> None:
        memory, reader, session = self.memory, self.memory.reader, self.report.session
        is_first = not self.view.said and (session.state == "starting" or memory.menu.card)
        if (
            verdict.state == "blocked"
            and (is_first or self.view.is_asked_by_subagent)
            and not self._request()
        ):
            self._own.review(self.view.menu)  # no event tells of these
        set_by_command, reader.mode = reader.mode if reader.at >= memory.launched_at else None, None
        has_left_yolo = memory.mode == "yolo" and self.view.sign == ">"
        memory.mode = self.view.mode or set_by_command or (None if has_left_yolo else memory.mode)
        self.report.describe(mode=memory.mode, model=reader.facts.model or session.model)
        if verdict.state == "idle":
            self.end_turn()
        self.fallback.note("transcript", _NO_TRANSCRIPT if memory.unread else None)

    def end_turn(self) -> None:
        memory, report = self.memory, self.report
        turn, memory.turn, ending = memory.turn, None, memory.reader.facts.ending
        if memory.events.response and ending:  # else its tail is all that is left of the response
            self._drop_tails(memory.events.response)
        memory.events.requests, memory.events.response = {}, ""
        if turn and not turn.recorded:
            memory.unread |= turn.answered
            if turn.prompt and not turn.answered and (reason := self.view.refusal):
                self.receipts.refused(turn.prompt, reason)
        elif turn and (turn.prompt or turn.answered or not memory.events.offset):
            if ending is None and not self.runtime.exited and (last := next(report.prompts(), None)):
                # Escape before the first word takes the prompt back into the box, and records nothing.
                is_dropped = not turn.answered and ends_like(self.view.draft, last.text)
                text = "Interrupted before the first reply" if is_dropped else "Interrupted"
                report.item(
                    Item(
                        f"{last.id}:cut", self.clock(), "notice", text, undoes=last.id if is_dropped else None
                    )
                )
            is_stopped = self._is_interrupting and ending != "completed"  # perhaps between two tries
            report.turn_ended("interrupted" if is_stopped or not ending else ending)

    # Controls

    def is_command(self, text: str) -> bool:
        return bool(_COMMAND.match(text))

    def hold(self, message: Message) -> str | None:
        if self.view.sign == "!":
            return "The terminal is in shell mode, where a message would run as a command"
        if self.report.session.state == "working" and (message.is_command or self._has_other(message)):
            return "Qwen Code takes this only once it has read the last message"
        return None

    def _has_other(self, message: Message) -> bool:
        """Whether another message is on its way. Messages that wait together become one prompt."""
        return any(other.id != message.id for other in self.report.in_flight)

    async def commands(self) -> list[Command]:
        return await asyncio.to_thread(files.commands, Path(self.memory.home), Path(self.report.session.cwd))

    async def send(self, message: Message) -> None:
        """Write a message to the input file.

        An answer to a request that never was is refused at once, which shows the line before it read.
        """
        words = [message.prompt]
        for number, image in enumerate(message.images):
            name = f"{token(message)}{number}"
            words.append(await asyncio.to_thread(files.as_pasted, image.path, Path(self.memory.output), name))
        async with self.terminal.exclusive():  # until then a person could still enter shell mode
            if reason := self.hold(message):
                raise NotSent(reason)
            self._give({"type": "submit", "text": " ".join(words)}, _confirmation(token(message), False))
            await self._sees(lambda: message not in self.report.in_flight)

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        def dialog() -> View | None:
            self.look()
            return self.view if self._request() == approval.id else None

        if approval.kind == "dialog":
            await self._own.answer(approval, choice, answer)
            return
        async with self.terminal.exclusive():
            if choice in (ALLOW, DENY):
                self._give(_confirmation(approval.id, choice == ALLOW))
            elif choice is None:
                await approvals.answer_questions(
                    self.terminal, dialog, approval.questions, answer.answers or []
                )
            elif (menu := self.view.menu) and choice.label in menu.labels:
                await menus.choose(
                    self.terminal,
                    lambda: it.menu if (it := dialog()) else None,
                    menu,
                    menu.labels.index(choice.label),
                )
            else:
                raise Conflict("The terminal does not show this request now. Answer it there.")
            if not await self._sees(lambda: self._request() != approval.id):
                raise Conflict("The agent did not take the answer. Answer it in the terminal.")

    async def set_mode(self, mode: str) -> None:
        """Set the mode by its command. Shift+Tab would pass through the mode that approves everything."""
        self.require_idle()
        self._give({"type": "submit", "text": f"/approval-mode {mode}"})
        if not await self._sees(lambda: self.memory.mode == mode):
            raise Conflict("The agent does not offer that now. Choose another.")

    async def interrupt(self) -> None:
        terminal = self.terminal
        async with terminal.exclusive():
            await self._sees(lambda: self.look() != "idle" or not self.report.in_flight)
            self._is_interrupting = True
            try:
                if not self.view.box:  # closing the dialog may end the turn
                    await controls.interrupt(terminal, "escape", lambda: bool(self.view.box), self._scene)
                    await terminal.shows(lambda: self.look() == "idle", _RECORD_SECONDS)
                await self._sees(lambda: self.look() in ("idle", "working"))
                if self.look() == "working":
                    await cancel(terminal, self.report, lambda: self.view, lambda: self.look() == "idle")
            finally:
                self._is_interrupting = False

    def _scene(self) -> object:
        self.look()
        return self._request(), (menu := self.view.menu) and menu.identity

    def _give(self, *commands: dict[str, object]) -> None:
        with (self._folder / INPUT).open("ab") as file:
            file.write(b"".join(wire.encode(command) + b"\n" for command in commands))

    async def _sees(self, effect: Callable[[], object]) -> bool:
        """Whether an effect comes in time.

        It reads its input twice a second, and need not draw anything for it.
        """
        return await self.terminal.shows(lambda: (self.look(), effect())[1], KEY_SECONDS)


def _confirmation(request: str, allowed: bool) -> dict[str, object]:
    return {"type": "confirmation_response", "request_id": request, "allowed": allowed}


def _stands_for(shown: str, message: Message) -> bool:
    """Whether a recorded prompt is this message.

    What waits in its queue becomes one prompt, with whatever a person has added in the terminal.
    """
    text, own = normalised(_MENTION.sub("", shown)), normalised(message.prompt)
    return own in text if message.now and message.status == "accepted" else own == text

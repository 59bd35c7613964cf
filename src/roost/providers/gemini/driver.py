"""One running Gemini CLI: joins its title, transcript and screen."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.approval import Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.model.session import BackgroundTask, Command, Setting, State
from roost.providers.base import NotSent
from roost.providers.driving.composer import Typed
from roost.providers.driving.driver import TypedDriver
from roost.providers.driving.elsewhere import runs_under
from roost.providers.driving.judge import Evidence
from roost.providers.driving.receipts import Receipts, same_text
from roost.providers.gemini import activity, approvals, commands, screen, tools
from roost.providers.gemini.box import GeminiBox
from roost.providers.gemini.conversation import Conversation, Whereabouts
from roost.providers.gemini.dialogs import Answering, Asking
from roost.providers.gemini.pace import PacedTerminal
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime

MODELS = [Setting(name.lower(), name) for name in ("Auto", "Pro", "Flash", "Flash-Lite")]
MODES = [Setting("default", "Manual"), Setting("auto_edit", "Accept edits"), Setting("plan", "Plan")]
_NO_TRANSCRIPT = "Its transcript is missing or not recognised, so only the terminal works. See `roost doctor`"
_REFUSALS = ("Agent execution blocked: ", "Agent execution stopped: ")
_LAG_SECONDS = 5.0  # by which the title may trail a prompt's record
_RECORD_SECONDS = 10.0  # by which a record may trail the title
_SEARCH_SECONDS = 0.25
_MODEL_SECONDS = 20.0


@dataclass
class Turn:
    """A turn that is open, and whether the title and the transcript have shown it."""

    began_at: float
    titled: bool = False
    recorded: bool = False


@dataclass
class Memory:
    """What the driver saves, to carry on after a restart of the daemon."""

    place: Whereabouts = field(default_factory=Whereabouts)
    steers: bool = False
    headless: bool = False
    keys: dict[str, str] = field(default_factory=dict)
    typed: Typed = field(default_factory=Typed)
    stand_ins: dict[str, str] = field(default_factory=dict)
    asking: Asking = field(default_factory=Asking)
    turn: Turn | None = None
    skipped_at_rest: int = 0
    unread: bool = False
    """A turn has gone by of which the transcript told nothing."""


class GeminiDriver(TypedDriver):
    """Drives one hosted Gemini CLI by its keyboard."""

    sources = ("title", "screen")
    memory: Memory
    box: GeminiBox
    follower: Conversation

    def __init__(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> None:
        super().__init__(report, runtime)
        self.memory = wire.convert(memory, Memory)
        self.terminal, self.box = PacedTerminal(runtime), GeminiBox(self.memory.keys)
        self.typed = self.memory.typed
        self.receipts = Receipts(report, self.memory.stand_ins, _stands_for)
        self.follower = Conversation(report, self.memory.place, self._record)
        self._reader, self._searched_at = self.memory.place.reader, 0.0
        report.describe(models=MODELS, modes=MODES, command_prefixes=["/"])
        self.fallback.note("interface", "" if self.memory.headless else None)
        self.fallback.note("steering", None if self.memory.steers else "", ["send_now"])

    @property
    def said(self) -> State | None:
        """What the window title says."""
        return screen.state(self.runtime.screen.title)

    def on_screen(self) -> None:
        if self.said in ("working", "blocked"):
            self.memory.turn = self.memory.turn or Turn(self.clock())
            self.memory.turn.titled = True
        super().on_screen()

    def on_caught_up(self) -> None:
        self.on_screen()
        super().on_caught_up()

    def on_recovered(self) -> None:
        self._reader.restart()
        self.memory.asking.about = ""

    def close(self) -> None:
        super().close()
        self.follower.close()

    def read(self) -> bool:
        # Searching the folder is slow, so it is done only now and then, and before a turn is called over.
        follower, turn = self.follower, self.memory.turn
        is_ending = self.runtime.exited or (turn and self.said == "idle")
        if is_ending or self.clock() - self._searched_at > _SEARCH_SECONDS:
            self._searched_at = self.clock()
            follower.find_file()
            if follower.read():
                return True
            if (turn and not turn.recorded) or follower.place.native_id is None:
                since = turn.began_at - _LAG_SECONDS if turn else 0.0
                follower.find_shown(self.runtime.screen.contents, since)
        return follower.read()

    def _record(self, item: Item) -> None:
        memory = self.memory
        if item.at >= memory.place.launched_at and self.report.stored_item(item.id) is None:
            if item.kind == "user":
                memory.turn = memory.turn or Turn(item.at)
                memory.turn.recorded, memory.unread, self.verdict = True, False, None
                self.report.state("working", "title")
            elif item.kind == "notice" and item.text.startswith(_REFUSALS):
                if not (memory.turn and memory.turn.recorded):  # otherwise a hook has refused the reply
                    self.receipts.refused("", item.text.partition(": ")[2])
            elif (call := item.call and self.report.stored_item(item.call)) and call.tool:
                began = tools.IN_BACKGROUND.findall(item.text)
                tasks = [BackgroundTask(pid, call.tool.summary, call.id) for pid in began]
                self.report.describe(background=self.report.session.background + tasks)
        self.receipts.record(item)

    def evidence(self) -> Iterator[Evidence]:
        turn, starting = self.memory.turn, self.report.session.state == "starting"
        if not self._is_asking():  # a card goes with its dialog, even while the state is in doubt
            self.memory.asking.review(self.report, self.memory.place, None)
        is_open = turn and turn.recorded and self._reader.facts.ending is None
        is_unwritten = is_open or (starting and not self.follower.is_loaded)
        doubt = _RECORD_SECONDS if is_unwritten else _LAG_SECONDS if turn and not turn.titled else 0.0
        if self.memory.headless:
            yield Evidence("working", "screen")
        elif found := activity.weigh(self.runtime.screen.title, self.lines, starting, doubt):
            yield found

    def on_verdict(self, verdict: Evidence) -> None:
        memory, session = self.memory, self.report.session
        if self._is_asking():
            memory.asking.review(self.report, memory.place, screen.dialog(self.lines))
        running = [task for task in session.background if runs_under(int(task.id), self.runtime.pid)]
        self.report.describe(model=self._reader.facts.model or session.model, background=running)
        if verdict.state == "idle":
            self.end_turn()
        self.fallback.note("transcript", _NO_TRANSCRIPT if memory.unread else None)

    def _is_asking(self) -> bool:
        is_starting = self.memory.turn is None and self.report.session.state in ("starting", "blocked")
        return self.said == "blocked" or (is_starting and approvals.is_for_trust(screen.dialog(self.lines)))

    def end_turn(self) -> None:
        memory, facts = self.memory, self._reader.facts
        turn, memory.turn = memory.turn, None
        if turn and turn.recorded and facts.ending:
            self.report.turn_ended(facts.ending)
        elif turn and not turn.recorded:  # a command, unless the transcript has changed its form
            memory.unread |= facts.native_id is None or facts.skipped > memory.skipped_at_rest
        memory.skipped_at_rest = facts.skipped

    def keys(self, action: str) -> str:
        return self.box.key("app.cycleApprovalMode") if action == "mode" else "escape"

    def shown_mode(self) -> str | None:
        return screen.mode(self.lines)

    def scene(self) -> object:
        # Its settings may hide the editing mode, so the spinner's clock too counts as a change.
        return self.lines

    def is_at_rest(self) -> bool:
        turn = self.memory.turn
        return self.said == "idle" and not (turn and not turn.titled)

    def mid_turn_obstacle(self, message: Message) -> str | None:
        if message.is_command or not self.memory.steers:
            return "Gemini CLI takes this only between turns"
        if self._reader.open_calls:  # a call is on record before its dialog opens
            return "Waiting for the tool call, which may ask for an answer"
        if any(other.id != message.id for other in self.report.in_flight):
            return "Gemini CLI has not read the last message yet"
        return None

    async def commands(self) -> list[Command]:
        home = Path(self.memory.place.root).parent
        return await asyncio.to_thread(commands.listed, home, Path(self.report.session.cwd))

    async def send(self, message: Message) -> None:
        await super().send(message)
        report, draft = self.report, self.composer.draft
        if await self.terminal.shows(lambda: draft() == "" or not report.in_flight, _LAG_SECONDS):
            report.accepted(message=message.id)

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        def is_over() -> bool:
            self.look()
            return self.memory.asking.id != approval.id

        await Answering(self.terminal, self.box, is_over).give(approval, choice, answer)

    async def set_model(self, model: str) -> None:
        self.require_idle()
        try:
            await self.composer.send(Message("", self.report.session.id, f"/model set {model}"))
        except NotSent as refusal:
            raise Conflict(f"{refusal}.") from None
        if not await self.terminal.shows(lambda: self.report.session.model == model, _MODEL_SECONDS):
            raise Conflict("Gemini CLI did not change its model. Choose it in the terminal.")


def _stands_for(shown: str, message: Message) -> bool:
    """Whether a recorded prompt is this message.

    Hints that were waiting together, some typed in the terminal, become one record.
    """
    is_hint = message.now and message.status == "accepted"
    return normalised(message.prompt) in normalised(shown) if is_hint else same_text(shown, message)

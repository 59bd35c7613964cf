"""The drivers that a hosted agent's provider extends with a description of its agent."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property

from roost.model.message import Message
from roost.model.session import State
from roost.model.transitions import Source
from roost.providers.base import HostedDriver, NotNow
from roost.providers.driving import controls
from roost.providers.driving.box import InputBox
from roost.providers.driving.composer import Composer, Typed
from roost.providers.driving.fallback import Fallback
from roost.providers.driving.follower import Follower
from roost.providers.driving.judge import RANKS, Evidence, Judge
from roost.providers.driving.pulse import Pulse
from roost.providers.driving.receipts import Receipts
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime, SideRecord
from roost.terminal.status import Status

_WRITING_SECONDS = 3.0  # how long after a signal its agent's files may still change


class JudgedDriver(HostedDriver):
    """Looks at its agent after each signal: reads the transcript, has the evidence judged, and reports.

    A subclass gives the `evidence`. Where it overrides a signal, it takes note and then calls `super`.
    """

    sources: tuple[Source, ...] = ()
    """Those that its evidence may name."""
    follower: Follower | None = None
    clock: Callable[[], float] = staticmethod(time.time)

    def __init__(self, report: Reporter, runtime: Runtime) -> None:
        super().__init__(report, runtime)
        self.terminal = HostedTerminal(runtime)
        self.fallback = Fallback(report)
        self.verdict: Evidence | None = None
        """The last one that was reported."""
        self._judge = Judge()
        self._pulse = Pulse(self.look)

    def evidence(self) -> Iterable[Evidence]:
        """What each channel says now. With none, the state stays as it is."""
        return ()

    def read(self) -> bool:
        """Report what is new in the agent's files. Says whether more is waiting."""
        return self.follower.read() if self.follower else False

    def on_verdict(self, verdict: Evidence) -> None:
        """Called at each look, before the state is reported: the place to tell how a turn has ended."""

    def end_turn(self) -> None:
        """Report the end of a turn that is still open. Called once the agent has exited, and all is read."""

    @cached_property
    def lines(self) -> list[str]:
        """The rows of the screen."""
        return self.runtime.screen.lines()

    def look_soon(self) -> None:
        self._pulse.soon(_WRITING_SECONDS if self.follower else 0.0)

    def look(self) -> State | None:
        """Bring everything up to date. Gives the state, unless that is in doubt or unknown."""
        if not self.runtime.caught_up or self.runtime.exited or self._pulse.closed:
            return None
        if self.read():  # idle promises that the reply can be read
            self.look_soon()
            return None
        now = self.clock()
        verdict = self._judge.verdict(self.evidence(), now)
        if verdict is None:
            self._pulse.after(self._judge.due - now)
            if self.follower and self._judge.due - now < 4 * _WRITING_SECONDS:
                self._pulse.soon()  # what would settle the doubt may be written with no signal
            return None
        self.on_verdict(verdict)
        self.fallback.note("state", verdict.problem)
        if verdict != self.verdict:
            self.verdict = verdict
            self.report.state(verdict.state, verdict.source, verdict.label)
            for source in reversed(RANKS):  # weakest first, so that none of them shows in passing
                if source in self.sources and source != verdict.source:
                    self.report.state(None, source)
        return verdict.state

    def require_idle(self) -> None:
        if self.look() in ("working", "blocked") or self.report.session.state != "idle":
            raise NotNow

    def on_status(self, status: Status) -> None:
        self.on_caught_up()

    def on_side(self, record: SideRecord) -> None:
        self.on_caught_up()

    def on_screen(self) -> None:
        vars(self).pop("lines", None)
        self.look_soon()

    def on_caught_up(self) -> None:
        self.look()
        self.look_soon()

    def close(self) -> None:
        self._pulse.close()
        if self.runtime.exited:
            while self.read():
                pass
            self.end_turn()


class TypedDriver(JudgedDriver):
    """Drives an agent by its keyboard. A subclass describes its box, its keys and its screen."""

    box: InputBox
    typed: Typed
    """A part of the driver's memory."""
    receipts: Receipts

    def keys(self, action: str) -> str:
        """The keys for `interrupt` or `mode`. Raises Conflict if the user has unbound it."""
        return {"interrupt": "escape", "mode": "shift+tab"}[action]

    def shown_mode(self) -> str | None:
        return None

    def scene(self) -> object:
        """What an interrupt key may change short of ending the turn, such as a dialog or an editing mode."""
        return self.box.to_insert(self.runtime.screen)

    def is_at_rest(self) -> bool:
        """Whether the agent shows no turn, even if the end of its last is not on record yet."""
        return self.look() == "idle"

    def mid_turn_obstacle(self, message: Message) -> str | None:
        """Why a message that is to be sent now must wait for a later point of the turn."""
        return None

    @cached_property
    def composer(self) -> Composer:
        return Composer(self.terminal, self.box, self.typed, self._obstacle)

    def look(self) -> State | None:
        self.composer.note_keys()
        state = super().look()
        if self.runtime.caught_up and not self._pulse.closed:
            self.report.describe(mode=self.shown_mode() or self.report.session.mode)
        return state

    def close(self) -> None:
        self.on_reaction()  # to a command that ends the program
        super().close()

    def on_reaction(self) -> None:
        """The agent has shown that it took what was being submitted, though its box may have it again."""
        message, self.composer.submitting = self.composer.submitting, None
        if message and message.is_command:
            self.receipts.taken(message)

    def is_command(self, text: str) -> bool:
        return self.box.is_command(text)

    def hold(self, message: Message) -> str | None:
        mid_turn = self.report.session.state == "working" and self.mid_turn_obstacle(message)
        return mid_turn or self.composer.hold(message)

    async def send(self, message: Message) -> None:
        await self.composer.send(message)
        if message.is_command and not self.composer.holds(message):  # its receipt is that it leaves the box
            self.receipts.taken(message)

    def recall(self, message: Message) -> bool:
        # Text that is still in the box was never submitted. An empty box proves less.
        if not (self.follower and self._is_idle() and self.receipts.never_arrived(message)):
            return False
        session = self.report.session
        may_have_run = session.state_since > (message.sent_at or 0) or self.runtime.missed_output
        is_proven = self.composer.holds(message) or not (may_have_run or session.limitation)
        return is_proven and self.composer.reclaim(message)

    async def interrupt(self) -> None:
        terminal = self.terminal
        async with terminal.exclusive():  # a message that is being typed goes first
            if self.report.in_flight:
                await terminal.shows(lambda: not (self.is_at_rest() and self.report.in_flight), 5.0)
            if self.is_at_rest():
                return
            was_inserting = not self.box.to_insert(terminal.screen)
            await controls.interrupt(terminal, self.keys("interrupt"), self.is_at_rest, self.scene)
            if await terminal.shows(self._is_idle, controls.KEY_SECONDS):
                await self.composer.take_back()  # a prompt that was given back; the chat offers it instead
            if was_inserting and self.is_at_rest() and (keys := self.box.to_insert(terminal.screen)):
                await controls.press(terminal, keys, lambda: self.box.to_insert(terminal.screen))

    async def set_mode(self, mode: str) -> None:
        async with self.terminal.exclusive():
            self.require_idle()
            await controls.cycle(self.terminal, self.keys("mode"), self.shown_mode, mode, self._is_idle)
        self.report.describe(mode=mode)

    def _is_idle(self) -> bool:
        return self.look() == "idle"

    def _obstacle(self, message: Message) -> str | None:
        state = self.look()
        if self.report.session.approvals or state == "blocked":
            return "The agent is waiting for an answer first"
        if state == "working" and message.now:
            return self.mid_turn_obstacle(message)
        return None if state == "idle" else "The agent is not ready"

"""Keeps the open approval in step with Gemini CLI's dialog, and answers it by its keys."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from roost.model.approval import DENY, Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.outbox import normalised
from roost.providers.driving.terminal import HostedTerminal
from roost.providers.gemini import approvals, questions, screen
from roost.providers.gemini.box import GeminiBox
from roost.providers.gemini.conversation import Whereabouts
from roost.providers.reporter import Reporter

_REACTION_SECONDS = 2.0  # a person's key may have answered a dialog that is still drawn
_KEY_SECONDS = 20.0


@dataclass
class Asking:
    """The approval that is open."""

    id: str = ""
    about: str = ""
    """Tells one dialog from the next, whatever the size of the terminal."""

    def review(self, report: Reporter, place: Whereabouts, dialog: screen.Dialog | None) -> None:
        plans = Path(place.path).parent.parent / (place.native_id or "") / "plans" if place.path else None
        approval = dialog and approvals.describe(dialog, place.reader.open_calls, plans)
        about = ""
        if dialog and approval:
            subject = approval.call or normalised(approval.text)
            about = f"{subject} {dialog.place} {[choice.id for choice in approval.choices]}"
        if about != self.about:
            report.close_approval(self.id)
            self.id, self.about = secrets.token_hex(6) if approval else "", about
            if approval:
                report.open_approval(replace(approval, id=self.id))


@dataclass
class Answering:
    """Types one answer. `is_over` looks at the agent, and says whether that approval has closed."""

    terminal: HostedTerminal
    box: GeminiBox
    is_over: Callable[[], bool]

    async def give(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        terminal, is_over = self.terminal, self.is_over
        async with terminal.exclusive():
            await terminal.ready()
            since_key = asyncio.get_running_loop().time() - terminal.last_typed_at
            await terminal.shows(is_over, _REACTION_SECONDS - since_key)
            await terminal.shows(lambda: self._dialog() or is_over(), _KEY_SECONDS)
            if is_over() or (dialog := self._dialog()) is None:
                raise Conflict("That approval is no longer open: it was answered, or the agent moved on.")
            if choice:
                if choice != DENY and "●" not in "".join(dialog.rows):
                    raise Conflict("Gemini CLI's dialog is not taking keys. Answer in its terminal.")
                await terminal.press(self.box.key("basic.cancel") if choice == DENY else choice.id)
            elif questions.is_untouched(dialog, approval.questions[0]):
                for key in list(questions.keys(approval.questions, answer.answers or [], self.box)):
                    if not await self._moves_on(key) or is_over():
                        break
                    await terminal.ready()
            else:
                raise Conflict("Someone has begun to answer in the terminal. Finish there.")
            if not await terminal.shows(is_over, _KEY_SECONDS):
                raise Conflict("Gemini CLI did not take the answer. Look in its terminal.")

    async def _moves_on(self, key: bytes) -> bool:
        stays = (self._dialog(), None)
        self.terminal.runtime.write(key)
        return await self.terminal.shows(lambda: self.is_over() or self._dialog() not in stays, _KEY_SECONDS)

    def _dialog(self) -> screen.Dialog | None:
        return screen.dialog(self.terminal.screen.lines())

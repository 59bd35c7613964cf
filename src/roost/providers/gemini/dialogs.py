"""Keeps the open approval in step with Gemini CLI's dialog, and answers it by its keys."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from roost.model.approval import DENY, Answer, Approval, Choice
from roost.model.errors import Conflict
from roost.model.outbox import normalised
from roost.providers.driving import outgoing
from roost.providers.gemini import approvals, questions, screen
from roost.providers.gemini.conversation import Place
from roost.providers.gemini.pace import ready_for_key
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime

_REACTION_SECONDS = 2.0  # a person's key may have answered a dialog that is still drawn
_KEY_SECONDS = 20.0


@dataclass
class Asking:
    id: str = ""
    about: str = ""
    """Tells one dialog from the next, whatever the size of the terminal."""


class Dialogs:
    """`look` brings the whole session up to date, and with it calls `review`."""

    def __init__(
        self, report: Reporter, runtime: Runtime, place: Place, asking: Asking, look: Callable[[], object]
    ) -> None:
        self._report = report
        self._runtime = runtime
        self._place = place
        self._asking = asking
        self._look = look

    def review(self, dialog: screen.Dialog | None) -> None:
        place, asking = self._place, self._asking
        plans = Path(place.path).parent.parent / (place.native_id or "") / "plans" if place.path else None
        approval = dialog and approvals.describe(dialog, place.reader.open_calls, plans)
        about = ""
        if dialog and approval:
            subject = approval.call or normalised(approval.text)
            about = f"{subject} {dialog.place} {[choice.id for choice in approval.choices]}"
        if about != asking.about:
            self._report.close_approval(asking.id)
            asking.id, asking.about = secrets.token_hex(6) if approval else "", about
            if approval:
                self._report.open_approval(replace(approval, id=asking.id))

    async def answer(self, approval: Approval, choice: Choice | None, answer: Answer) -> None:
        runtime = self._runtime

        def is_over() -> bool:
            self._look()
            return self._asking.id != approval.id

        async with runtime.exclusive_input():
            await ready_for_key(runtime)
            since_key = asyncio.get_running_loop().time() - runtime.last_typed_at
            await outgoing.screen_shows(runtime, is_over, _REACTION_SECONDS - since_key)
            await outgoing.screen_shows(runtime, lambda: self._dialog() or is_over(), _KEY_SECONDS)
            if is_over() or (dialog := self._dialog()) is None:
                raise Conflict("That approval is no longer open: it was answered, or the agent moved on.")
            if choice:
                if choice != DENY and "●" not in "".join(dialog.rows):
                    raise Conflict("Gemini CLI's dialog is not taking keys. Answer in its terminal.")
                runtime.write(outgoing.ESCAPE if choice == DENY else choice.id.encode())
            elif questions.is_untouched(dialog, approval.questions[0]):
                await self._fill_in(list(questions.keys(approval.questions, answer.answers or [])), is_over)
            else:
                raise Conflict("Someone has begun to answer in the terminal. Finish there.")
            if not await outgoing.screen_shows(runtime, is_over, _KEY_SECONDS):
                raise Conflict("Gemini CLI did not take the answer. Look in its terminal.")

    async def _fill_in(self, keys: list[bytes], is_over: Callable[[], bool]) -> None:
        for key in keys:
            before = self._dialog()
            self._runtime.write(key)
            if not await self._moves_on(before, is_over) or is_over():
                return
            await ready_for_key(self._runtime)

    async def _moves_on(self, before: screen.Dialog | None, is_over: Callable[[], bool]) -> bool:
        return await outgoing.screen_shows(
            self._runtime, lambda: is_over() or self._dialog() not in (before, None), _KEY_SECONDS
        )

    def _dialog(self) -> screen.Dialog | None:
        return screen.dialog(self._runtime.screen.lines())

"""Types a message into an agent's input box, so that it can neither join a draft nor answer a dialog."""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from roost.model.errors import Conflict
from roost.model.message import Message
from roost.providers.base import NotSent, Unconfirmed
from roost.providers.driving.box import InputBox, ending, ends_like
from roost.providers.driving.terminal import Terminal

_DRAW_SECONDS = 30.0
_TAKE_SECONDS = 3.0
_QUIT_SECONDS = 2.0  # the keys that empty a box may quit the agent if they come twice within this time
_PRESSES = 3
_NOT_SHOWN = "The agent did not show the message as it was typed"


@dataclass
class Typed:
    """What Roost has typed, to tell it from a person's draft."""

    unsent: str = ""
    """The digest of the message that was typed and is not submitted yet."""
    last: str = ""
    """The ending of the last one that was typed, until a person types."""


@dataclass
class Composer:
    """Pastes a message into an input box, checks what the box shows, and submits it."""

    _terminal: Terminal
    _box: InputBox
    _typed: Typed
    _obstacle: Callable[[Message], str | None]
    """Says why the agent must not be given a message at this instant."""
    submitting: Message | None = None
    """Set from the submit key until the box is seen to react."""
    _typed_at: float = -inf

    def draft(self) -> str | None:
        return self._box.draft(self._terminal.screen)

    def holds(self, message: Message) -> bool:
        return bool(draft := self.draft()) and self._box.holds(draft or "", self._box.text_of(message))

    def hold(self, message: Message) -> str | None:
        """Why the box cannot take this message."""
        draft = self.draft()
        if draft is None:
            return "The terminal does not show its input box; a dialog may be open"
        is_free = not draft or self._awaits_submit(message) or self.has_leavings()
        return None if is_free else self._box.occupied

    def reclaim(self, message: Message) -> bool:
        """After a crash: whether the box is empty or has just this message, which is then not typed again."""
        if self._terminal.last_typed_at > -inf:  # a person may have dealt with it
            return False
        if self.holds(message):
            self._note_typed(message)
            return True
        return self.draft() == ""

    def note_keys(self) -> None:
        """Give up Roost's claim to the text in the box, once a person has typed."""
        if self._terminal.last_typed_at > self._typed_at:
            self._typed.last = ""

    def has_leavings(self) -> bool:
        """Whether the box holds Roost's own text: a cancelled message, or one that the agent gave back."""
        self.note_keys()
        last = self._box.clear and self._typed.last
        return bool(last) and ends_like(self.draft() or "", last)

    async def drop_draft(self) -> None:
        """Empty the box of what has come there by Roost's doing, as a prompt does after a rewind."""
        self._typed.last, self._typed_at = ending(self.draft() or ""), asyncio.get_running_loop().time()
        await self.take_back(0.0)

    async def take_back(self, after: float = _QUIT_SECONDS) -> None:
        """Empty the box of Roost's own text. Not in mid-turn, where the same keys may interrupt."""
        await self._terminal.shows(lambda: not self.has_leavings(), after)
        if self.has_leavings() and not self._obstacle(Message("", "", "")):  # a turn may have begun meanwhile
            await self._terminal.press(self._box.clear)
            await self._terminal.shows(lambda: self.draft() in ("", *self._box.signs), _TAKE_SECONDS)
            if self.draft() in self._box.signs:  # the sign of shell mode outlasts its command
                await self._terminal.press("backspace")
                await self._terminal.shows(lambda: not self.draft(), _TAKE_SECONDS)

    async def send(self, message: Message) -> None:
        async with self._terminal.exclusive():
            await self.type_in(message)

    async def type_in(self, message: Message) -> None:
        """Paste and submit a message, for a caller that keeps people's keys waiting itself."""
        if reason := self._obstacle(message) or self.hold(message):
            raise NotSent(reason)
        if not self._awaits_submit(message):
            await self._paste(message)
        elif self._box.after_paste:  # a crash may have come before these keys
            await self._terminal.press(self._box.after_paste)
            await self._terminal.ready()
        if reason := self._obstacle(message) or (None if self.holds(message) else _NOT_SHOWN):
            # The text stays in the box. Where that is watched, it is submitted when the way is clear.
            raise NotSent(reason) if self._terminal.is_watched else left_in_doubt(reason)
        self._typed.unsent, self.submitting = "", message
        try:
            await self._submit(message)
        finally:
            self.submitting = None

    def _awaits_submit(self, message: Message) -> bool:
        return self._terminal.is_watched and self._typed.unsent == _digest(message) and self.holds(message)

    async def _paste(self, message: Message) -> None:
        terminal, box = self._terminal, self._box
        await self.take_back()
        if reason := self._obstacle(message) or (self.draft() and box.occupied):
            raise NotSent(reason)
        if keys := box.to_insert(terminal.screen):
            await terminal.press(keys)
            if not await terminal.shows(lambda: not box.to_insert(terminal.screen), _TAKE_SECONDS):
                raise Conflict("The input box is in a mode that takes no text. Leave that in the terminal.")
            await terminal.ready()
        self._note_typed(message)
        await terminal.paste(box.pastes(message))
        if box.after_paste:
            await terminal.press(box.after_paste)
        # Submitting in the same breath is ignored now and then.
        await terminal.shows(lambda: self.holds(message) or self._obstacle(message), _DRAW_SECONDS)
        await terminal.ready()

    def _note_typed(self, message: Message) -> None:
        self._typed.unsent, self._typed.last = _digest(message), ending(self._box.text_of(message))
        self._typed_at = asyncio.get_running_loop().time()

    async def _submit(self, message: Message) -> None:
        def has_reacted() -> bool:
            draft = self.draft()  # None in the middle of a redraw too
            has_changed = draft != before and (draft is not None or self._obstacle(message))
            return bool(has_changed or not self.submitting)

        for _ in range(_PRESSES):
            before = self.draft() or ""
            await self._terminal.press(self._box.submit)
            presses_again = self._box.lost_submit(before, before)
            await self._terminal.shows(has_reacted, _TAKE_SECONDS if presses_again else _DRAW_SECONDS)
            if self.holds(message):
                await self._terminal.ready()
            is_lost = self.holds(message) and self._box.lost_submit(before, self.draft() or "")
            if not (is_lost and self.submitting) or self._obstacle(message):
                return


def left_in_doubt(reason: str) -> Unconfirmed:
    return Unconfirmed(f"{reason.rstrip('.')}. The text may be in the terminal: look there before you retry.")


def _digest(message: Message) -> str:
    """A hash of the whole prompt. Its ending alone cannot tell an edited message from the original."""
    whole = message.prompt + "".join(image.path for image in message.images)
    return hashlib.sha256(whole.encode(errors="replace")).hexdigest()

"""Marks what Claude Code has dropped before its transcript says so, which is only with the next prompt.

A rewind, and an interrupt before the first token, each put the dropped prompt back into the input box.
If the process ends before another is sent, the next one has all those turns again.
"""

from dataclasses import dataclass
from itertools import count, islice
from math import inf

from roost.model.item import Item
from roost.providers.claude import screen
from roost.providers.claude.going_back import is_confirming
from roost.providers.claude.records import FileReader
from roost.providers.reporter import Reporter

_REWOUND = "Rewound to an earlier point"
_DROPPED = "Interrupted before the first reply"
_REDRAW_SECONDS = 1.0


@dataclass
class Rewinds:
    """Tells which prompt Claude has gone back to, mostly from the text that returns to its box."""

    _report: Reporter
    _reader: FileReader
    _cause: str | None = None
    """What has happened that may give a prompt back."""
    _until: float = inf

    def on_dialog(self, lines: list[str]) -> None:
        if is_confirming(lines):
            self._cause, self._until = _REWOUND, inf

    def on_interrupt(self) -> None:
        if self._reader.ended_at is None:
            self._cause, self._until = _DROPPED, inf

    def on_rest(self, draft: str | None, now: float) -> None:
        """Mark as undone the prompt that an idle Claude has just put back in its box.

        Later, that text may be a prompt that a person recalls.
        """
        self._until = min(self._until, now + _REDRAW_SECONDS)
        if self._cause and draft and now <= self._until:
            prompts = islice(self._report.prompts(), 1 if self._cause == _DROPPED else None)
            if dropped := next((each for each in prompts if screen.BOX.holds(draft, each.text)), None):
                self._tell(self._cause, dropped.id, now)
                self._cause = None

    def on_rewound(self, prompt: Item, now: float) -> None:
        """Mark as undone the prompt to which Roost itself has taken Claude back."""
        self._cause = None
        self._tell(_REWOUND, prompt.id, now)

    def on_new_process(self, now: float) -> None:
        last = self._report.stored_item(self._reader.last_prompt)
        if last and last.undone:
            self._tell("Claude Code has the undone turns again, since it did not save that", self._id(0), now)

    def _tell(self, text: str, undoes: str, now: float) -> None:
        unused = next(each for each in map(self._id, count()) if not self._report.stored_item(each))
        self._report.item(Item(unused, now, "notice", text, undoes=undoes))

    def _id(self, number: int) -> str:
        return f"{self._reader.last_prompt}:back{number}"

"""Marks what Claude Code has dropped before its transcript says so, which is only with the next prompt.

A rewind, and an interrupt before the first token, each put the dropped prompt back into the input box.
If the process ends before another is sent, the next one has all those turns again.
"""

from dataclasses import dataclass
from itertools import count

from roost.model.item import Item
from roost.providers.claude import screen
from roost.providers.claude.records import FileReader
from roost.providers.reporter import Reporter

_CONFIRMING = "point before you sent this message"
_REDRAW_SECONDS = 1.0


@dataclass
class Rewinds:
    _report: Reporter
    _reader: FileReader
    _confirming_at: float = 0.0

    def on_dialog(self, lines: list[str], now: float) -> None:
        self._confirming_at = now if screen.says(lines, _CONFIRMING) else self._confirming_at

    def on_draft(self, draft: str, now: float) -> None:
        """The agent rests, with this text in its box."""
        if now - self._confirming_at < _REDRAW_SECONDS:
            prompts, text = list(self._report.prompts()), "Rewound to an earlier point"
        else:
            unanswered = self._reader.ended_at is None and self._report.stored_item(self._reader.last_prompt)
            prompts, text = [unanswered] if unanswered else [], "Interrupted before the first reply"
        if dropped := next((p for p in prompts if not p.undone and screen.BOX.holds(draft, p.text)), None):
            self._confirming_at = 0.0
            self._tell(text, dropped.id, now)

    def on_new_process(self, now: float) -> None:
        last = self._report.stored_item(self._reader.last_prompt)
        if last and last.undone:
            self._tell("Claude Code has the undone turns again, since it did not save that", self._id(0), now)

    def _tell(self, text: str, undoes: str, now: float) -> None:
        unused = next(each for each in map(self._id, count()) if not self._report.stored_item(each))
        self._report.item(Item(unused, now, "notice", text, undoes=undoes))

    def _id(self, number: int) -> str:
        return f"{self._reader.last_prompt}:back{number}"

"""A transcript made of what a panel has shown, for a chat that has none on disk."""

import time
from collections.abc import Iterator

from roost.model.item import Item, one_line
from roost.providers.ide.chat import Entry
from roost.providers.ide.selectors.sight import Shown, Sight
from roost.providers.ide.turns import Turns, fingerprint


def place_in(known: list[str], visible: list[str]) -> int | None:
    """Where the prompts in view begin among the known ones, if they are those or go on from them."""
    for start in reversed(range(len(known))):
        if known[start] == visible[0] and all(a == b for a, b in zip(known[start:], visible, strict=False)):
            if start and visible[: len(known)] == known:  # the same prompt again
                continue
            return start
    return None


class Scrape:
    """Gives lasting ids to the messages that a page shows of one chat."""

    def __init__(self) -> None:
        self._prompts: list[str] = []
        self._rows: dict[int, str] = {}
        """The prompt in each numbered row."""
        self._title = ""
        self._last_row = -1
        self._given: dict[str, tuple[int, bool]] = {}

    def is_continued_by(self, sight: Sight) -> bool:
        if sight.messages[0].row is None:
            visible = list(map(fingerprint, sight.prompts))
            return not (visible and self._prompts) or place_in(self._prompts, visible) is not None
        seems_the_same = self._title in ("", sight.title) or sight.state != "idle"
        return next(iter(self._agreement(sight).values()), seems_the_same)

    def go_back(self, sight: Sight) -> str | None:
        """Where a numbered row has another prompt now, forget all from there on and give the old one's id."""
        row = next((row for row, agrees in self._agreement(sight).items() if not agrees), None)
        if row is None:
            return None
        self._rows, self._last_row = {n: known for n, known in self._rows.items() if n < row}, row
        self._given = {name: given for name, given in self._given.items() if int(name.split(".")[0]) < row}
        return f"{row}.1:user.1"

    def entries(self, sight: Sight) -> Iterator[Entry]:
        """The entries that have changed.

        Older ones that come into view later cannot be put in their place.
        """
        is_first, self._title = not self._given, sight.title
        last_row = self._last_row
        for message, item_id in self._named(sight):
            is_old = message.row is not None and message.row < last_row and item_id not in self._given
            streaming = message is sight.messages[-1] and sight.state == "working"
            if (is_old and not is_first) or self._given.get(item_id) == (message.serial, streaming):
                continue
            if text := message.text:
                self._given[item_id] = message.serial, streaming
                yield Entry(_item(item_id, message, text), streaming)

    def forget_what_was_given(self) -> None:
        self._given = {}

    def _agreement(self, sight: Sight) -> dict[int, bool]:
        """For each known row in view, whether it still has the same prompt."""
        shown = {m.row: fingerprint(m.text or "") for m in sight.messages if m.kind == "user"}
        return {row: shown[row] == known for row, known in sorted(self._rows.items()) if row in shown}

    def _named(self, sight: Sight) -> Iterator[tuple[Shown, str]]:
        turns, row, has_begun = Turns(), None, False
        if sight.prompts and sight.messages[0].row is None:
            visible = list(map(fingerprint, sight.prompts))
            start = place_in(self._prompts, visible) or 0
            self._prompts[start : start + len(visible)] = visible
            for earlier in self._prompts[:start]:
                turns.begin(earlier)
        for message in sight.messages:
            if message.row is None:
                has_begun |= message.kind == "user"
                if message.kind == "user":
                    yield message, turns.begin(fingerprint(message.text or ""))
                elif has_begun:
                    yield message, turns.next(message.kind)
                continue
            if message.row != row:
                turns.begin(str(row := message.row))
                self._last_row = max(self._last_row, row)
            if message.kind == "user":
                self._rows[message.row] = fingerprint(message.text or "")
            yield message, turns.next(message.kind)


def _item(item_id: str, message: Shown, text: str) -> Item:
    match message.kind:
        case "tool":  # the page tells neither its name nor whether it ran
            return Item(item_id, time.time(), "notice", one_line(text))
        case "error":
            return Item(item_id, time.time(), "notice", text, is_error=True)
        case kind:
            return Item(item_id, time.time(), kind, text)

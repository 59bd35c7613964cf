"""Roost's keys reach the row that was meant, on a screen that is slow and changes by itself."""

import asyncio
from math import inf
from types import SimpleNamespace

import pytest

from roost.model.errors import Conflict
from roost.model.item import Item
from roost.providers.claude import going_back, picker
from roost.providers.driving import menus

RESTORES = ["Restore code and conversation", "Restore conversation", "Restore code"]


class Slow:
    """A terminal whose program takes a key only after it has drawn something else."""

    last_typed_at = -inf

    def __init__(self, draw, take=None):
        self.screen = SimpleNamespace(lines=lambda: draw(self.frames))
        self.take, self.frames, self.unread, self.pressed = take, 0, [], []

    async def ready(self):
        pass

    async def press(self, key):
        self.unread += [None, key]
        self.pressed.append(key)

    async def shows(self, condition, seconds):
        while not condition():
            if not self.unread:
                return False
            self.frames += 1
            if (key := self.unread.pop(0)) and self.take:
                self.take(key)
        return True


class Rewind:
    """Claude's /rewind dialog for these prompts, oldest first."""

    def __init__(self, texts):
        self.texts, self.at, self.option, self.chosen = texts, len(texts), None, None

    def draw(self, frame):
        if self.chosen or self.at is None:
            return ["─" * 45, "❯", "─" * 45]
        if self.option is not None:
            rows = [f"  {' ❯'[row == self.option]} {row + 1}. {it}" for row, it in enumerate(RESTORES)]
            return [
                "▔" * 45,
                "  Rewind",
                "  The point before you sent this message",
                "",
                *rows,
                "",
                f"  {frame}",
            ]
        lines = ["▔" * 45, "  Restore the code and/or conversation to the point before…", ""]
        for row, text in enumerate([*self.texts, "(current)"]):
            lines += [f"  {' ❯'[row == self.at]} {text}", f"    made.txt +{frame}", ""]
        return lines

    def take(self, key):
        move = {"up": -1, "down": 1}.get(key, 0)
        if key == "escape":
            self.at, self.option = None if self.option is None else self.at, None
        elif self.option is None:
            self.at, self.option = max(self.at + move, 0), None if move else 0
        elif move:
            self.option += move
        else:
            self.chosen = self.at, RESTORES[self.option]


@pytest.fixture(autouse=True)
def never_deaf(monkeypatch):
    monkeypatch.setattr(menus, "DEAF_SECONDS", 0)


def rewind(terminal, texts, wanted):
    prompts = [Item(str(number), 0, "user", text) for number, text in enumerate(texts)]
    return going_back.restore(terminal, prompts[wanted], prompts[::-1])


@pytest.mark.parametrize("wanted", range(4))
def test_a_rewind_takes_its_own_prompt_and_no_code_while_the_dialog_still_loads(wanted):
    dialog = Rewind(["Zebra", "Same", "Same", "Last"])
    asyncio.run(rewind(Slow(dialog.draw, dialog.take), dialog.texts, wanted))
    assert dialog.chosen == (wanted, "Restore conversation")


def test_a_rewind_gives_way_to_a_person_who_types_and_closes_its_dialog():
    class Typing(Slow):
        last_typed_at = property(lambda self: object())

    dialog = Rewind(["Zebra"])
    with pytest.raises(Conflict, match="typing"):
        asyncio.run(rewind(Typing(dialog.draw, dialog.take), dialog.texts, 0))
    assert (dialog.chosen, dialog.at) == (None, None)


def test_a_dialog_that_comes_in_place_of_the_model_picker_gets_no_key():
    terminal = Slow(lambda frame: ["─" * 45, " Bash command", " ❯ 1. Yes", "   2. No", "", " esc to cancel"])
    with pytest.raises(Conflict, match="does not offer"):
        asyncio.run(picker.choose(terminal, "meta+p", "opus"))
    assert terminal.pressed == ["meta+p"]

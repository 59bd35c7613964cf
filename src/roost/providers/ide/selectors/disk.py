"""Finds the transcript of the chat that a panel shows, and follows it. These calls block."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roost.model.item import Item
from roost.providers.history import Found, History
from roost.providers.ide.channel import written_at
from roost.providers.ide.turns import letters
from roost.providers.transcript import Facts

_CANDIDATES = 200
_OPENING = 60  # a panel may fold a long prompt


def opening(prompt: str) -> str:
    return letters(prompt[: _OPENING * 20])[:_OPENING]


@dataclass
class File:
    """One transcript on disk, and how far it is read."""

    history: History
    location: str
    facts: Facts = field(default_factory=Facts)
    prompts: list[str] = field(default_factory=list)
    """The opening of each."""
    last: Item | None = None
    _bookmark: dict[str, Any] | None = None
    _prompt_ids: set[str] = field(default_factory=set)
    _written: object = None

    def has_news(self) -> bool:
        return written_at(self.location) != self._written

    def read_on(self, folder: str | None = None) -> list[Item]:
        """The new items.

        With a `folder` it gives none, and stops once the transcript proves to be another's.
        """
        items: list[Item] = []
        if self.has_news():
            self._written = written_at(self.location)
            with suppress(OSError):
                for batch in self.history.read(self.location, self._bookmark):
                    self.facts, self._bookmark = batch.facts, batch.bookmark
                    self._note(batch.items)
                    if folder is None:
                        items += batch.items
                    elif not self.is_in(folder):
                        break
        return items

    def is_in(self, folder: str) -> bool:
        return not self.facts.cwd or Path(self.facts.cwd).resolve().is_relative_to(Path(folder).resolve())

    def _note(self, items: list[Item]) -> None:
        for item in items:
            if item.parent is None:
                self.last = item
                if item.kind == "user" and item.id not in self._prompt_ids:
                    self._prompt_ids.add(item.id)
                    self.prompts.append(opening(item.text))


class Shelf:
    """The transcripts of one agent that may belong to a window's folder."""

    def __init__(self, history: History, env: Mapping[str, str], folder: str) -> None:
        self._history, self._env, self._folder = history, env, folder
        self._skimmed: dict[str, File] = {}

    @property
    def root(self) -> Path:
        return self._history.roots(self._env)[0]

    def by_id(self, native_id: str) -> File | None:
        location = self._history.locate(native_id, self._env)
        return File(self._history, location, Facts(native_id)) if location else None

    def by_prompts(self, prompts: list[str], since: float, is_free: Callable[[str], bool]) -> File | None:
        """The newest transcript that has exactly these prompts or, failing that, most of them."""
        visible = list(map(opening, prompts))
        best, best_score = None, len(visible) // 2
        for found in self._newest(since):
            file = self._skimmed.setdefault(found.location, File(self._history, found.location))
            if file.is_in(self._folder):
                file.read_on(self._folder)
            if not (file.is_in(self._folder) and file.facts.native_id and is_free(file.facts.native_id)):
                continue
            if file.prompts == visible:
                best = file
                break
            if (score := sum(map({*file.prompts}.__contains__, visible))) > best_score:
                best, best_score = file, score
        return best and File(self._history, best.location, Facts(best.facts.native_id))

    def _newest(self, since: float) -> list[Found]:
        recent = [found for found in self._history.find(self._env) if found.modified_at >= since]
        return sorted(recent, key=lambda found: -found.modified_at)[:_CANDIDATES]

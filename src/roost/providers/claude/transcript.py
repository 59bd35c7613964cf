"""A whole Claude Code conversation: its main file, and one more for each subagent."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from roost.model.item import Item
from roost.model.session import BackgroundTask, Todo
from roost.providers.claude import progress, tools
from roost.providers.claude.records import FileReader
from roost.providers.fields import object_at

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass
class ClaudeReader(FileReader):
    """Reads a conversation's main file together with its subagents' files."""

    subagents: dict[str, FileReader] = field(default_factory=dict)
    """By file name."""
    unlinked: dict[str, FileReader] = field(default_factory=dict)
    """Subagents that no call in the chat names, such as a subagent's own. Only their tokens are read."""
    awaited: list[str] = field(default_factory=list)
    """Calls whose subagent's file has not been found yet."""
    todos: dict[str, Todo] = field(default_factory=dict)

    def on_call(self, call: Item) -> None:
        super().on_call(call)
        if call.tool and call.tool.name in tools.SUBAGENT_TOOLS:
            self.awaited.append(call.id)

    def reads_other_files(self) -> bool:
        return bool(self.subagents or self.awaited)

    def advance(self, path: Path) -> tuple[list[Item], bool]:
        items, more = self._next_part(path)
        for item in items:
            if (todos := progress.todos_after(item, self.todos)) is not None:
                self.todos, self.facts.todos = todos, list(todos.values())
        return items, more

    def tasks(self) -> list[BackgroundTask]:
        """The commands and subagents that have begun, and of whose end there is no record."""
        begun = [BackgroundTask(*each) for each in self.shells.items()]
        for name, subagent in self.subagents.items():
            if (call := self.open_calls.get(subagent.parent or "")) and call.tool:
                task = name.removeprefix("agent-").removesuffix(".jsonl")
                begun.append(BackgroundTask(task, call.tool.summary, call.id, "subagent"))
        return begun

    def _next_part(self, path: Path) -> tuple[list[Item], bool]:
        """The next items of any of the files, and whether more is waiting.

        Subagents go first, so that their work comes soon after their call, and before its result.
        """
        folder = path.with_suffix("") / "subagents"
        self._find_subagents(folder)
        for name, subagent in self.subagents.items():
            items, more = subagent.read_on(folder / name)
            self.facts.responses += subagent.facts.take_responses()
            if items or more:
                return items, True
        if _UUID.fullmatch(path.stem):  # a fork's records may begin with its parent's id
            self.facts.native_id = path.stem
        awaited = len(self.awaited)
        items, more = super().advance(path)
        return items, more or len(self.awaited) > awaited or self._count_unlinked(folder)

    def has_started(self, call_id: str) -> bool:
        return any(call_id in reader.started_calls for reader in (self, *self.subagents.values()))

    def _count_unlinked(self, folder: Path) -> bool:
        """Count the tokens of the subagents that no call names. Says whether more is waiting."""
        names = (str(path.relative_to(folder)) for path in folder.rglob("agent-*.jsonl"))
        for name in set(names) - self.subagents.keys():
            reader = self.unlinked.setdefault(name, FileReader(parent=name))
            _, more = reader.read_on(folder / name)
            self.facts.responses += reader.facts.take_responses()
            if more:
                return True
        return False

    def _find_subagents(self, folder: Path) -> None:
        for about in folder.glob("*.meta.json") if self.awaited else ():
            name = about.name.replace(".meta.json", ".jsonl")
            if name not in self.subagents and (call := object_at(about).get("toolUseId")) in self.awaited:
                self.subagents[name] = FileReader(parent=call)
        found = {subagent.parent for subagent in self.subagents.values()}
        self.awaited = [call for call in self.awaited if call in self.open_calls and call not in found]

"""The transcript of a hosted thread: items from its rollout, and tails from the server."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from roost.model.item import Item, Tool, one_line
from roost.providers.codex import tools
from roost.providers.codex.calls import output_id
from roost.providers.codex.rollout import Rollout
from roost.providers.driving import receipts
from roost.providers.driving.outgoing import Spell
from roost.providers.reporter import Reporter

DELTAS: dict[str, Literal["assistant", "thinking", "terminal"]] = {
    "item/agentMessage/delta": "assistant",
    "item/plan/delta": "assistant",
    "item/reasoning/summaryTextDelta": "thinking",
    "item/reasoning/textDelta": "thinking",
    "item/commandExecution/outputDelta": "terminal",
}
_WRITE_SECONDS = 5.0
_LOOK_SECONDS = 0.02


@dataclass
class Place:
    thread: str | None = None
    path: str | None = None
    rollout: Rollout = field(default_factory=Rollout)


class Chat:
    def __init__(self, report: Reporter, place: Place, on_read: Callable[[], None]) -> None:
        self.place = place
        self._report = report
        self._on_read = on_read
        self._spell = Spell(self.read)
        self._begun: set[str] = set()
        self._more = False

    @property
    def threads(self) -> dict[str, str | None]:
        """The thread and its subagents, each with the item that it is grouped under."""
        return {self.place.thread: None, **self.place.rollout.descendants()} if self.place.thread else {}

    @property
    def is_understood(self) -> bool:
        rollout = self.place.rollout
        return bool(rollout.ended_turn or (rollout.facts.native_id and not rollout.facts.skipped))

    def item_id(self, thread: str, native: str) -> str:
        return native if thread == self.place.thread else f"{thread}:{native}"

    def switch_to(self, thread: str, path: str | None) -> None:
        if (thread, path) != (self.place.thread, self.place.path):
            self.read()
            self.place.thread, self.place.path, self.place.rollout = thread, path, Rollout()
        self._report.identity(thread, path)

    def read(self) -> bool:
        """Report the next part of the record. False if more is waiting, or it cannot be read."""
        rollout, report = self.place.rollout, self._report
        before, self._more = rollout.offset, False
        try:
            items, more = rollout.advance(Path(self.place.path or ""))
        except OSError:
            return False
        for item in items:
            report.item(item, message=receipts.by_token(item, report.in_flight))
        if items or rollout.offset != before:
            report.describe(usage=rollout.facts.usage, skipped_records=rollout.facts.skipped)
            report.changed()
            self._on_read()
        self._more = more
        if more:
            self._spell.nudge()
        return not more

    def read_soon(self) -> None:
        self.read()
        self._spell.nudge()

    async def read_all(self, through_turn: str | None = None) -> bool:
        """Whether the whole record has been reported, up to the end of that turn if one is named."""
        deadline = time.monotonic() + _WRITE_SECONDS
        while not (self.read() and through_turn in (None, self.place.rollout.ended_turn)):
            if self._more:
                deadline = time.monotonic() + _WRITE_SECONDS
            elif time.monotonic() > deadline:
                return False
            await asyncio.sleep(0 if self._more else _LOOK_SECONDS)
        return True

    def on_started(self, thread: str, item: dict[str, Any]) -> None:
        """A run that the model did not ask for by itself, or a patch's real diff, is not on record yet."""
        self._begun.add(item["id"])
        self.read_soon()
        if item["type"] == "commandExecution":
            name = "shell" if item.get("source") == "userShell" else "exec_command"
            tool = tools.called(name, {"cmd": item["command"]})
        elif item["type"] == "fileChange":
            changes = item["changes"]
            diff = "\n".join(
                tools.diff_of_change(it["path"], it["kind"]["type"], it["diff"]) for it in changes
            )
            tool = Tool("apply_patch", summary=one_line(", ".join(it["path"] for it in changes)), diff=diff)
        else:
            return
        item_id = self.item_id(thread, item["id"])
        stored = self._report.stored_item(item_id)
        if stored is None and (self.place.rollout.paginated or tool.diff):
            self._report.item(Item(item_id, time.time(), "tool", tool=tool, parent=self.threads[thread]))
        elif stored and stored.tool and tool.diff:
            self._report.item(replace(stored, tool=replace(stored.tool, diff=tool.diff)))

    def on_delta(self, method: str, params: dict[str, Any]) -> None:
        kind, thread, native, text = DELTAS[method], params["threadId"], params["itemId"], params["delta"]
        item_id = self.item_id(thread, output_id(native) if kind == "terminal" else native)
        if self._report.stored_item(item_id):
            return  # the file is ahead of the socket
        if native not in self._begun:  # some of it came while nobody listened
            self._begun.add(native)
            text = f"… {text}"
        self._report.tail(item_id, kind, text, parent=self.threads[thread])

    def on_completed(self, native: str) -> None:
        self._begun.discard(native)
        self.read_soon()

    def close(self) -> None:
        self._spell.close()
        self.read()

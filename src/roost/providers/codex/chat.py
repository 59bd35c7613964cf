"""The transcript of a hosted thread: items from its rollout, and tails and commands from the server."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from roost.model.item import Item, cut_off, is_open_call, one_line
from roost.model.session import BackgroundTask
from roost.providers.codex import tools
from roost.providers.codex.rollout import IMAGE, Rollout
from roost.providers.codex.state import Activity
from roost.providers.driving import receipts
from roost.providers.driving.follower import Follower
from roost.providers.fields import objects_in, text_in
from roost.providers.reporter import Reporter

DELTAS: dict[str, Literal["assistant", "thinking", "terminal"]] = {
    "item/agentMessage/delta": "assistant",
    "item/plan/delta": "assistant",
    "item/reasoning/summaryTextDelta": "thinking",
    "item/reasoning/textDelta": "thinking",
    "item/commandExecution/outputDelta": "terminal",
}
_ENDINGS: dict[str, Literal["completed", "failed", "stopped"]] = {
    "completed": "completed",
    "failed": "failed",
    "interrupted": "stopped",
}


@dataclass
class Followed:
    """The thread on show, and how far its rollout has been read."""

    thread: str | None = None
    rollout: Rollout = field(default_factory=Rollout)


class Chat:
    """Reports the items of the thread on show, and of its subagents."""

    def __init__(self, report: Reporter, followed: Followed) -> None:
        self.follower = Follower(report, followed.rollout, self._record)
        self._report, self._followed = report, followed
        self._begun: set[str] = set()
        """The items that the server has started and not completed."""
        self._commands: dict[str, BackgroundTask] = {}
        """Those that have outlived their turns, by item id."""

    @property
    def threads(self) -> dict[str, str | None]:
        """The thread and its subagents, each with the item that it is grouped under."""
        thread = self._followed.thread
        return {thread: None, **self._followed.rollout.descendants()} if thread else {}

    def item_id(self, thread: str, native: str) -> str:
        return native if thread == self._followed.thread else f"{thread}:{native}"

    def on_started(self, thread: str, item: dict[str, Any]) -> None:
        """Show a command or a patch that the server has begun.

        A run that the model did not ask for by itself, or a patch's real diff, is not on record yet.
        """
        self._begun.add(item_id := self.item_id(thread, item["id"]))
        if item["type"] == "commandExecution":
            name = "shell" if item.get("source") == "userShell" else "exec_command"
            tool = tools.called(name, {"cmd": text_in(item.get("command"))})
        elif item["type"] == "fileChange":
            changes = objects_in(item.get("changes"))
            tool = tools.patch({it["path"]: {"content": it.get("diff"), **it["kind"]} for it in changes})
        else:
            return
        stored = self._report.stored_item(item_id)
        if stored is None and (self._followed.rollout.paginated or tool.diff):
            self._record(Item(item_id, time.time(), "tool", tool=tool, parent=self.threads[thread]))
        elif stored and stored.tool:
            self._record(replace(stored, tool=replace(stored.tool, diff=tool.diff or stored.tool.diff)))

    def on_delta(self, method: str, params: dict[str, Any]) -> None:
        kind, thread, text = DELTAS[method], params["threadId"], params["delta"]
        begun = self.item_id(thread, params["itemId"])
        item_id = f"{begun}:output" if kind == "terminal" else begun
        if self._report.stored_item(item_id):
            return  # the file is ahead of the socket
        if begun not in self._begun:  # some of it came while nobody listened
            self._begun.add(begun)
            text = f"… {text}"
        self._report.tail(item_id, kind, text, parent=self.threads[thread])

    def on_completed(self, thread: str, item: dict[str, Any]) -> None:
        self._begun.discard(item_id := self.item_id(thread, item["id"]))
        if task := self._commands.get(item_id):
            task.state = _ENDINGS.get(text_in(item.get("status")), "ended")
        if (call := self._report.stored_item(item_id)) and is_open_call(call):  # an older rollout never tells
            self._report.item(cut_off(call, tools.status_of(item)))

    def on_background(self, commands: dict[str, str]) -> None:
        """Note the commands, by item id, that have outlived their turns."""
        self._begun.update(commands)
        self._commands = {call: BackgroundTask(call, one_line(text), call) for call, text in commands.items()}
        for call in filter(None, map(self._report.stored_item, commands)):
            self._record(call)

    def describe_background(self, activity: Activity) -> None:
        tasks = list(self._commands.values())
        for thread, call in self.threads.items():
            is_busy, ending = activity.is_busy(thread), _ENDINGS.get(activity.endings.get(thread, ""))
            if call and (is_busy or ending):
                spawn = self._report.stored_item(call)
                text = (spawn and spawn.tool and spawn.tool.summary) or thread
                state: Any = "running" if is_busy else ending
                tasks.append(BackgroundTask(thread, text, call, "subagent", state))
        self._report.describe(background=tasks)

    def _record(self, item: Item) -> None:
        report = self._report
        if is_open_call(item) and item.id in self._begun:  # the server knows what the file cannot
            item = cut_off(item, "running")
        is_new_notice = item.kind == "notice" and not report.stored_item(item.id)
        if is_new_notice and next(report.prompts(), item).at > item.at:
            return  # it was left out when its turn was stored, and would now stand after later turns
        message = receipts.by_token(item, report.in_flight)
        if item.kind == "user" and item.text.endswith(IMAGE):  # an attachment shows as itself
            if sent := next((each for each in report.in_flight if each.id == message), None):
                item = replace(item, text=sent.prompt)
            elif stored := report.stored_item(item.id):
                item = replace(item, text=stored.text)
        report.item(item, message=message)

"""Joins the records of a tool call (the request, the run, the result) into its items."""

from dataclasses import dataclass, field
from typing import Any

from roost.model.item import Item, Tool, ToolStatus, is_open_call
from roost.providers.codex import tools
from roost.providers.fields import object_in, output_of, text_in
from roost.providers.transcript import checked

_KEPT = 64  # a command may end long after its turn


@dataclass
class Calls:
    """The tool calls that are open, which later records complete."""

    open: dict[str, Item] = field(default_factory=dict)

    def begin(self, call: str, at: float, tool: Tool) -> list[Item]:
        self.open[call] = checked(Item(call, at, "tool", tool=tool))
        if len(self.open) > _KEPT:
            del self.open[next(iter(self.open))]
        return [self.open[call]]

    def run(self, run: dict[str, Any], at: float) -> list[Item]:
        """The items for Codex's record of a run. One that the user or a script started has had no request."""
        status, text, output = tools.status_of(run), "", ""
        match run["type"]:
            case "CommandExecution":
                name = "shell" if run.get("source") == "user_shell" else "exec_command"
                tool = tools.called(name, {"cmd": tools.command_line(run.get("command"))})
                output = text_in(run.get("aggregated_output"))
            case "FileChange":
                tool = tools.patch(object_in(run.get("changes")))
                text = text_in(run.get("stderr")) or text_in(run.get("stdout"))
            case "McpToolCall":
                name = f"mcp__{text_in(run.get('server'))}__{text_in(run.get('tool'))}"
                tool, error = tools.called(name, run.get("arguments")), object_in(run.get("error"))
                text = tools.text_of(error.get("message") or object_in(run.get("result")).get("content"))
            case _:
                tool = tools.called("web_search", {"query": text_in(run.get("query"))})
        call = run["id"]
        item = self.open.get(call) or Item(call, at, "tool", tool=tool)
        asked = item.tool or tool
        item = item.but(text=text, tool=asked.but(diff=tool.diff or asked.diff))
        if call in self.open:
            self.open[call] = checked(_with(item, status))
        return [_with(item, status), *output_of(item, at, output)]

    def finish(self, call: str, at: float, result: str, *, run_follows: bool) -> list[Item]:
        item = self.open.pop(call, None)
        if not (item and item.tool and is_open_call(item)):  # a recorded run says more than its result
            return []
        text, code, still_running = tools.outcome(result)
        if still_running and item.tool.name == "exec_command":  # its end may never be recorded
            self.open[call] = _with(item, "unknown")
            return [self.open[call], *output_of(item, at, "" if run_follows else text)]
        ending = text.strip()[-40:] if code is None else ""
        if "rejected by user" in ending or "aborted by user" in ending:
            return [_with(item, "denied" if "rejected" in ending else "interrupted")]
        is_shell, item = item.tool.name in tools.SHELLS, _with(item, "failed" if code else "completed")
        return [item, *output_of(item, at, text)] if is_shell else [item.but(text=text)]

    def end_turn(self) -> list[Item]:
        running = [item for item in self.open.values() if item.tool and item.tool.status == "running"]
        self.open |= {item.id: _with(item, "interrupted") for item in running}
        return [self.open[item.id] for item in running]


def _with(item: Item, status: ToolStatus) -> Item:
    return item.but(tool=item.tool and item.tool.but(status=status), is_error=status == "failed")

"""Joins the records of a tool call (the request, the run, the result) into its items."""

from dataclasses import dataclass, field, replace
from typing import Any

from roost.model import wire
from roost.model.item import Item, Tool, ToolStatus, one_line
from roost.providers.codex import tools

_STATUS: dict[str, ToolStatus] = {"completed": "completed", "declined": "denied", "in_progress": "running"}
_KEPT = 64  # a command may end long after its turn


def output_id(call: str) -> str:
    return f"{call}:output"


@dataclass
class Calls:
    open: dict[str, Item] = field(default_factory=dict)
    ran: list[str] = field(default_factory=list)
    """Open calls whose run is recorded, which says more than the result that the model is given."""

    def begin(self, call: str, at: float, tool: Tool) -> list[Item]:
        self._keep(Item(call, at, "tool", tool=tool))
        if len(self.open) > _KEPT:
            self._close(next(iter(self.open)))
        return [self.open[call]]

    def run(self, run: dict[str, Any], at: float) -> list[Item]:
        """Codex's own account of a run. One that the user or a script started has had no request."""
        status, text, output = _STATUS.get(run.get("status", "completed"), "failed"), "", ""
        match run["type"]:
            case "CommandExecution":
                name = "shell" if run.get("source") == "user_shell" else "exec_command"
                tool = tools.called(name, {"cmd": tools.command_line(run["command"])})
                output = run.get("aggregated_output") or ""
            case "FileChange":
                changes = [
                    tools.diff_of_change(path, it["type"], it.get("unified_diff") or it.get("content") or "")
                    for path, it in run["changes"].items()
                ]
                tool = Tool("apply_patch", summary=one_line(", ".join(run["changes"])))
                tool.diff, text = "\n".join(changes) or None, run.get("stderr") or run.get("stdout") or ""
            case "McpToolCall":
                tool = tools.called(f"mcp__{run['server']}__{run['tool']}", run.get("arguments"))
                result, error = run.get("result") or {}, run.get("error") or {}
                text = error.get("message") or tools.text_of(result.get("content"))
            case _:
                tool = tools.called("web_search", {"query": run.get("query")})
        call = run["id"]
        item = self.open.get(call) or Item(call, at, "tool", tool=tool)
        asked = item.tool or tool
        item = replace(item, text=text, tool=replace(asked, diff=tool.diff or asked.diff))
        if call in self.open:
            self._keep(_with(item, status))
            self.ran.append(call)
        return [_with(item, status), *_output(call, at, output)]

    def finish(self, call: str, at: float, result: str, *, run_follows: bool) -> list[Item]:
        item = self.open.get(call)
        if item is None or item.tool is None or call in self.ran:
            self._close(call)
            return []
        text, code, still_running = tools.outcome(result)
        if still_running and run_follows and item.tool.name == "exec_command":
            return []
        self._close(call)
        ending = text.strip()[-40:] if code is None else ""
        if "rejected by user" in ending or "aborted by user" in ending:
            return [_with(item, "denied" if "rejected" in ending else "interrupted")]
        item = _with(item, "failed" if code else "completed")
        return [item, *_output(call, at, text)] if _is_shell(item) else [replace(item, text=text)]

    def end_turn(self, status: ToolStatus) -> list[Item]:
        running = [item for item in self.open.values() if item.tool and item.tool.status == "running"]
        self.open |= {item.id: _with(item, status) for item in running}
        return [self.open[item.id] for item in running]

    def _keep(self, item: Item) -> None:
        """What is remembered must fit its type, or the reader could not be restored."""
        self.open[item.id] = wire.convert(wire.to_builtins(item), Item)

    def _close(self, call: str) -> None:
        self.open.pop(call, None)
        self.ran = [other for other in self.ran if other != call]


def _is_shell(item: Item) -> bool:
    return bool(item.tool and item.tool.name in tools.SHELLS)


def _with(item: Item, status: ToolStatus) -> Item:
    return replace(item, tool=item.tool and replace(item.tool, status=status), is_error=status == "failed")


def _output(call: str, at: float, text: str) -> list[Item]:
    return [Item(output_id(call), at, "terminal", text, call=call)] if text else []

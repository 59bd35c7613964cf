"""The bridge's driver, with a reader for the messages that the plugin passes on."""

from dataclasses import dataclass

from roost.model.item import Item, one_line
from roost.providers.bridge import protocol
from roost.providers.bridge.driver import BridgeDriver, Memory
from roost.providers.opencode import parts


@dataclass
class OpenCodeMemory(Memory):
    fallen_back: str | None = None
    """Why no plugin will connect."""


class OpenCodeDriver(BridgeDriver):
    memory: OpenCodeMemory
    memory_type = OpenCodeMemory
    absence = "Roost's plugin is not running in OpenCode, so only its terminal works. See `roost doctor`."

    def take(self, line: protocol.Line) -> bool:
        if not isinstance(line, protocol.Record):
            return super().take(line)
        report = self.report
        match line.record:
            case {"info": info, "parts": list(given)}:
                items, skipped = parts.read(info, given, line.record.get("parent"))
                for item in items:
                    if not self._is_outdated(item):
                        report.item(item, message=line.message or "")
                return not skipped
            case {"left": True}:
                report.identity(None)
            case {"blind": True}:
                report.limit(
                    "This OpenCode does not show Roost which agent is selected, and a message could leave "
                    "plan mode. Type in its terminal.",
                    without=["send", "send_now", "models", "modes"],
                )
            case {"broken": str(reason)}:
                self.memory.fallen_back = f"Only the terminal works: {one_line(reason)}"
            case _:
                return False
        return True

    def _is_outdated(self, item: Item) -> bool:
        """A call that its process did not outlive stays "running" in OpenCode's record for good."""
        stored = self.report.stored_item(item.id) if item.tool and item.tool.status == "running" else None
        return bool(stored and stored.tool and stored.tool.status != "running")

    def _await_connection(self) -> None:
        if self.memory.fallen_back:
            self._fall_back(self.memory.fallen_back)
        else:
            super()._await_connection()

    def _greet(self, connection: int, hello: protocol.Hello) -> None:
        super()._greet(connection, hello)
        if self.memory.connection == connection:
            self.memory.fallen_back = None

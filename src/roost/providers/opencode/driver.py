"""The bridge's driver, with a reader for the messages that the plugin passes on."""

import time

from roost.model.item import one_line
from roost.providers.base import EXTRAS
from roost.providers.bridge import protocol
from roost.providers.bridge.driver import BridgeDriver
from roost.providers.opencode import parts

_BLIND = (
    "This OpenCode does not show Roost which agent is selected, and a message could leave plan mode. "
    "Type in its terminal."
)


class OpenCodeDriver(BridgeDriver):
    absence = "Roost's plugin is not running in OpenCode, so only its terminal works. See `roost doctor`."

    def take(self, line: protocol.Line) -> bool:
        if not isinstance(line, protocol.Record):
            return super().take(line)
        report = self.report
        match line.record:
            case {"info": info, "parts": list(given)}:
                items, skipped = parts.read(info, given, line.record.get("parent"))
                for item in items:
                    self.show(item, line.message or "")
                report.count(parts.responses_in(info))
                return not skipped
            case {"after": str(last), "undone": list(undone)}:
                first = next(filter(report.stored_item, map(str, undone)), None)
                notice = parts.undo_notice(last, time.time(), first)
                if first or report.stored_item(notice.id):
                    report.item(notice)
            case {"left": True}:
                report.identity(None)
            case {"blind": True}:
                self.fallback.note("selection", _BLIND, ["send", "send_now", "models", "modes", *EXTRAS])
            case {"broken": str(reason)}:
                self.memory.fallen_back = f"Only the terminal works: {one_line(reason)}"
            case _:
                return False
        return True

"""The demo's memory: a file with one bridge line for each item, and for each change of its details."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

Line = dict[str, Any]


class Conversation:
    """One conversation of the demo, kept in its file."""

    def __init__(self, conversation_id: str | None = None) -> None:
        self.id = Path(conversation_id or str(uuid.uuid4())).name
        self.path = Path(os.environ["ROOST_HOME"]).absolute() / "demo" / f"{self.id}.jsonl"
        self._unsaved = bytearray()

    def add(self, line: Line) -> None:
        """Append a line. What a full disk does not take is written with a later one."""
        self._unsaved += json.dumps(line).encode() + b"\n"
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            with open(os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab", 0) as file:
                del self._unsaved[: file.write(self._unsaved)]

    def lines(self) -> Iterator[Line]:
        """Each item as it last was, in order; the details count as one more."""
        latest: dict[str | None, Line] = {}
        saved = self.path.read_bytes() if self.path.exists() else b""
        for text in (saved + self._unsaved).splitlines():
            with suppress(ValueError):
                line = json.loads(text)
                latest[line.get("id")] = line
        return iter(latest.values())

    def live(self) -> list[Line]:
        """The items, without those that were undone."""
        live: dict[str, Line] = {}
        for line in self.lines():
            while line.get("undoes") in live:
                live.popitem()
            if line["type"] == "item":
                live[line["id"]] = line
        return list(live.values())

    def prompts(self) -> list[str]:
        """The ids of the user's messages that are not undone."""
        return [item["id"] for item in self.live() if item["kind"] == "user"]

    def fork(self, before: str) -> "Conversation":
        """A copy that ends just before the item with this id, or has everything. It has used nothing."""
        copy = Conversation()
        for line in takewhile(lambda line: line.get("id") != before, self.lines()):
            copy.add(line | {"usage": dict.fromkeys(line["usage"], 0)} if "usage" in line else line)
        return copy

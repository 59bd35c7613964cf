"""The demo's memory: a file with one bridge line for each item, and for each change of its details."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Line = dict[str, Any]


class Conversation:
    def __init__(self, conversation_id: str | None = None) -> None:
        self.id = Path(conversation_id or str(uuid.uuid4())).name
        self.path = Path(os.environ["ROOST_HOME"]).absolute() / "demo" / f"{self.id}.jsonl"

    def add(self, line: Line) -> None:
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "a") as file:
            file.write(json.dumps(line) + "\n")

    def lines(self) -> Iterator[Line]:
        """Each item as it last was, in order; the details count as one more."""
        latest: dict[str | None, Line] = {}
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            for text in file:
                with suppress(ValueError):
                    line = json.loads(text)
                    latest[line.get("id")] = line
        return iter(latest.values())

    def prompts(self) -> list[str]:
        """The ids of the user's messages, without those that were undone."""
        live: list[str] = []
        for line in self.lines():
            if line.get("undoes") in live:
                del live[live.index(line["undoes"]) :]
            if line.get("kind") == "user":
                live.append(line["id"])
        return live

    def fork(self) -> "Conversation":
        copy = Conversation()
        for line in self.lines():
            copy.add(line)
        return copy

"""Gemini CLI's past conversations: files of JSON lines and, from older versions, single JSON documents."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from roost.model import limits, wire
from roost.providers.gemini import files
from roost.providers.gemini.records import GeminiReader
from roost.providers.history import Batch, Found, LineHistory

_HEAD_BYTES = 4096
_STEP_MESSAGES = 50
_MESSAGE_START = re.compile(rb"\n    \{")


class GeminiHistory(LineHistory):
    reader = GeminiReader
    pattern = files.CHATS

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [files.projects(env)]

    def find(self, env: Mapping[str, str]) -> Iterator[Found]:
        found = {Path(each.location): each for each in super().find(env)}
        return (found[path] for path in files.transcripts(found))

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        path = files.transcript_of(files.projects(env), native_id)
        return str(path) if path else None

    def recognises(self, path: Path) -> bool:
        return _is_document(path) or super().recognises(path)

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        path = Path(location)
        return _read_document(path) if _is_document(path) else super().read(location, bookmark)


def _is_document(path: Path) -> bool:
    """Those are indented, so the brace that opens one is alone on its line."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
    return head.partition(b"\n")[0].strip() == b"{" and b'"projectHash"' in head


def _read_document(path: Path) -> Iterator[Batch]:
    """Any part of it may have changed, so there is no going on from a bookmark."""
    reader = GeminiReader()
    reader.place(path)
    with path.open("rb") as file:
        records = _records(file.read(limits.TRANSCRIPT_LINE_BYTES))
    for start in range(0, len(records), _STEP_MESSAGES):
        step = records[start : start + _STEP_MESSAGES]
        items = [item for record in step for item in reader.read_or_skip(record)]
        yield Batch(items, replace(reader.facts), {}, start + len(step), len(records))


def _records(data: bytes) -> list[dict[str, Any] | None]:
    """The header, then each message. In a damaged document their indentation tells the messages apart."""
    document = wire.foreign_object(data)
    if document and isinstance(messages := document.pop("messages", None), list):
        return [document, *(message if isinstance(message, dict) else None for message in messages)]
    head, *parts = _MESSAGE_START.split(data)
    ends = (b"{" + part.partition(b"\n    }")[0] + b"}" for part in parts)
    return [wire.foreign_object(head + b"]}"), *map(wire.foreign_object, ends)]

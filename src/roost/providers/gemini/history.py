"""Gemini CLI's past conversations: files of JSON lines and, from older versions, single JSON documents."""

import codecs
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from roost.model import limits, wire
from roost.providers.driving import elsewhere
from roost.providers.gemini import files
from roost.providers.gemini.records import GeminiReader
from roost.providers.history import Batch, Found, LineHistory
from roost.providers.transcript import Facts

_STEP_MESSAGES = 50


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
        header = next(iter(_document(path)), None)
        return GeminiReader.recognises(header) if header else super().recognises(path)

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        # Any part of a document may have changed, so there is no going on from a bookmark.
        if not (records := _document(Path(location))):
            yield from super().read(location, bookmark)
        reader = GeminiReader(facts=Facts(cwd=files.project_root(Path(location).parent.parent)))
        for start in range(0, len(records), _STEP_MESSAGES):
            step = records[start : start + _STEP_MESSAGES]
            items = [item for record in step for item in reader.read_or_skip(record)]
            facts = replace(reader.facts, responses=reader.facts.take_responses())
            yield Batch(items, facts, {}, start + len(step), len(records))

    def opened_by(self, native_id: str, env: Mapping[str, str], hosted_until: Mapping[str, float]) -> str:
        # Gemini CLI writes to a conversation as soon as it has resumed it.
        ids = {each[:8]: each for each in (*hosted_until, native_id)}  # a file's name has only the start
        conversations = (
            elsewhere.Conversation(ids.get(files.short_id(path), path.stem), cwd, found.modified_at)
            for found in self.find(env)
            if (cwd := files.project_root((path := Path(found.location)).parent.parent))
        )
        return elsewhere.opened_by("gemini", native_id, conversations, hosted_until)


def _document(path: Path) -> list[dict[str, Any] | None]:
    """The header and then each message, if the file is one JSON document of several lines."""
    with path.open("rb") as file:
        lines = iter(lambda: file.readline(limits.TRANSCRIPT_LINE_BYTES), b"")
        first = next((line for line in lines if line.removeprefix(codecs.BOM_UTF8).strip()), b"")
        if wire.foreign_object(first):
            return []
        data = first + file.read(limits.TRANSCRIPT_LINE_BYTES)
    document = wire.foreign_object(data)
    if document and isinstance(messages := document.pop("messages", None), list):
        return [document, *(message if isinstance(message, dict) else None for message in messages)]
    head, *parts = data.split(b"\n    {")  # in a damaged one, their indentation tells the messages apart
    ends = (b"{" + part.partition(b"\n    }")[0] + b"}" for part in parts)
    return [wire.foreign_object(head + b"]}"), *map(wire.foreign_object, ends)] if parts else []

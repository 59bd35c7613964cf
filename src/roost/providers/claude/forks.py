"""The copy of a Claude Code transcript from which a fork at an earlier message begins."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from roost.model import wire
from roost.model.errors import Conflict
from roost.system.files import write_private


def cut_before(transcript: Path, prompt: str, folder: Path) -> Path | None:
    """A copy in this folder, up to the prompt's parent record; None if it has none.

    Claude resumes at a file's last record, and turns that were undone may lie between the two.
    """
    rows: dict[str, int] = {}
    with suppress(FileNotFoundError), transcript.open("rb") as file:
        for row, line in enumerate(file):
            record = wire.foreign_object(line) or {}
            if record.get("uuid") == prompt:
                if (last := rows.get(str(record.get("parentUuid")))) is None:
                    return None
                file.seek(0)
                write_private(copy := folder / transcript.name, b"".join(islice(file, last + 1)))
                copy.with_suffix("").symlink_to(transcript.with_suffix(""))  # its subagents' files
                return copy
            if isinstance(record.get("uuid"), str):
                rows[record["uuid"]] = row
    raise Conflict("Claude Code has no record of that message in this session's file. Choose another.")

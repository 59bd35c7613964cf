"""Where Codex keeps its rollouts. It may have moved one to its archive, and compressed it."""

import re
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import UUID

from roost.providers.fields import object_in
from roost.providers.transcript import first_record, records

ARCHIVE = "archived_sessions"

# A rewound thread goes on in a new file, whose name has a second id. Ids sort by time.
_IDS = re.compile(r"([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl(?:\.zst)?$")


def ids(path: Path) -> tuple[str, str]:
    """The ids of a file's thread, and of the rewind that began the file, if one did."""
    found = _IDS.search(path.name)
    return (found[1], found[2] or "") if found else (str(path), "")


def home_of(path: Path) -> Path:
    return path.parent.parent if path.parent.name == ARCHIVE else path.parent.parent.parent.parent.parent


def rollouts(home: Path, thread: str | None = None) -> list[Path]:
    """Each thread's files from the oldest on. Of two forms of one file, the plain one comes last."""
    found = (path for at in ("sessions/*/*/*", ARCHIVE) for path in home.glob(f"{at}/rollout-*"))
    named = (path for path in found if path.suffix in (".jsonl", ".zst") and thread in (None, ids(path)[0]))
    return sorted(named, key=lambda path: (ids(path), path.suffix == ".jsonl"))


def locate(file_id: str, beside: Path) -> Path | None:
    """The file whose last id this is."""
    found = _born_with(file_id, beside, f"rollout-*{file_id}.jsonl*")
    return next((path for path in found if path != beside and _IDS.search(path.name)), None)


def review_between(first: str, last: str, beside: Path) -> Path | None:
    """The file of the inner thread that reviewed for the one `beside`, between the births of these ids."""
    found = (path for path in _born_with(first, beside, "rollout-*") if first < ids(path)[0] < last)
    return next((path for path in found if header(path).get("parent_thread_id") == ids(beside)[0]), None)


def _born_with(some_id: str, beside: Path, pattern: str) -> Iterator[Path]:
    """The files from the day of this id. An id starts with its time of birth, and so tells the folder."""
    try:
        day = date.fromtimestamp((UUID(some_id).int >> 80) / 1000)
    except (ValueError, OverflowError, OSError):
        return
    home = home_of(beside)
    folders = [home / f"sessions/{day + timedelta(days):%Y/%m/%d}" for days in (0, -1, 1)]
    for folder in (beside.parent, *folders, home / ARCHIVE):
        yield from sorted(folder.glob(pattern))


def unpacked(path: Path, offset: int = 0) -> Iterator[tuple[dict[str, Any] | None, int]]:
    """The records of a compressed file, each with the offset of its end. None stands for damage."""
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    with zstd.open(path) as file:
        try:
            file.seek(offset)
            yield from ((record, file.tell()) for record in records(file))
        except (zstd.ZstdError, EOFError):
            yield None, file.tell()


def header(path: Path) -> dict[str, Any]:
    first = next(unpacked(path), ({}, 0))[0] if path.suffix == ".zst" else first_record(path)
    return object_in(object_in(first).get("payload"))

"""The file that remembers the chosen way in, and tells commands how it is doing without asking the daemon."""

import json
from pathlib import Path
from typing import NamedTuple

from roost.system import daemon
from roost.system.files import write_private
from roost.system.home import Home


class Record(NamedTuple):
    """The chosen way in, and how it was doing when the daemon last wrote it down."""

    via: str = "none"
    place: str | None = None
    """What the way keeps to from its first opening on: a network, or a port."""
    pid: int | None = None
    """The daemon of which the remaining fields tell."""
    url: str | None = None
    fingerprint: str | None = None
    problem: str | None = None


def read(home: Home) -> Record:
    """The stored way, with its state only if its daemon still runs. An unreadable file means no way."""
    try:
        stored = json.loads(_path(home).read_bytes())
        record = Record(*map(stored.get, Record._fields))
    except (OSError, ValueError, AttributeError):
        return Record()
    address = daemon.running(home)
    return record if address and address.pid == record.pid else Record(record.via, record.place)


def write(home: Home, record: Record) -> None:
    write_private(_path(home), json.dumps(record._asdict()).encode())


def forget(home: Home) -> None:
    """Drop the choice by deleting its file, which works on a full disk too."""
    _path(home).unlink(missing_ok=True)


def _path(home: Home) -> Path:
    return home.path / "way.json"

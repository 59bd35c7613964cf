"""Where Claude Code keeps things, and its status file for each running process."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from roost.model.session import State
from roost.providers.fields import object_at, text_in
from roost.system.home import user_home

_STATES: dict[str, State] = {"idle": "idle", "busy": "working", "waiting": "blocked", "shell": "idle"}


@dataclass(frozen=True)
class StatusFile:
    """What a process says of itself in its status file, which it leaves behind when it is killed."""

    pid: int
    native_id: str
    status: str
    waiting_for: str
    started_at: float

    @property
    def state(self) -> State | None:
        return _STATES.get(self.status)


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or user_home(env) / ".claude")


def transcript_of(config: Path, native_id: str) -> str | None:
    paths = (folder / f"{native_id}.jsonl" for folder in config.glob("projects/*"))
    return next((str(path) for path in paths if path.stem == native_id and os.path.exists(path)), None)


def statuses(config: Path) -> Iterator[StatusFile]:
    return filter(None, map(read_status, config.glob("sessions/*.json")))


def status_of(config: Path, pid: int, native_id: str | None, last: StatusFile | None) -> StatusFile | None:
    """The status file of a hosted process. A failed read has met it half written, so the `last` stands."""
    found = read_status(config / "sessions" / f"{last.pid if last else pid}.json") or last
    if found is None and native_id:  # `claude` may be a wrapper, with its own pid
        others = (other for other in statuses(config) if other.native_id == native_id)
        return max(others, key=lambda other: other.started_at, default=None)
    return found


def read_status(path: Path) -> StatusFile | None:
    match record := object_at(path):
        case {"pid": int(pid), "sessionId": str(native_id), "startedAt": int(started)}:
            status, waiting_for = text_in(record.get("status")), text_in(record.get("waitingFor"))
            return StatusFile(pid, native_id, status, waiting_for, started / 1000)
    return None

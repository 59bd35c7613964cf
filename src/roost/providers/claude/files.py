"""Where Claude Code keeps things, and its status file for each running process."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from roost.model import wire
from roost.model.session import State
from roost.system.home import user_home

_STATES: dict[str, State] = {"idle": "idle", "busy": "working", "waiting": "blocked"}


@dataclass(frozen=True)
class ProcessStatus:
    """Claude leaves the file behind when it is killed."""

    pid: int
    native_id: str
    state: State | None
    waiting_for: str
    started_at: float


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or user_home(env) / ".claude")


def transcript_of(config: Path, native_id: str) -> Path | None:
    paths = (folder / f"{native_id}.jsonl" for folder in config.glob("projects/*"))
    return next((path for path in paths if path.stem == native_id and os.path.exists(path)), None)


def statuses(config: Path) -> Iterator[ProcessStatus]:
    return filter(None, map(read_status, config.glob("sessions/*.json")))


def read_status(path: Path) -> ProcessStatus | None:
    try:
        record = wire.foreign_object(path.read_bytes()) or {}
    except OSError:
        return None
    match record:
        case {"pid": int(pid), "sessionId": str(native_id), "startedAt": int(started)}:
            state = _STATES.get(str(record.get("status")))
            return ProcessStatus(pid, native_id, state, str(record.get("waitingFor") or ""), started / 1000)
    return None

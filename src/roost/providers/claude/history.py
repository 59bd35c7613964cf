"""Claude Code's past conversations, and which of them a process still has open."""

from collections.abc import Mapping
from pathlib import Path

import psutil

from roost.model.session import State
from roost.providers.claude import files
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.history import LineHistory

_CLOCK_SLACK = 5.0


class ClaudeHistory(LineHistory):
    """Finds Claude Code's transcripts, and tells from its status files which are open."""

    reader = ClaudeReader
    pattern = "*/????????-????-????-????-????????????.jsonl"

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [files.config_folder(env) / "projects", files.config_folder(env) / "sessions"]

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        return files.transcript_of(files.config_folder(env), native_id)

    def running(self, env: Mapping[str, str]) -> dict[str, State]:
        return {status.native_id: status.state or "unknown" for status in _processes(env)}

    def pids(self, env: Mapping[str, str]) -> dict[str, int]:
        return {status.native_id: status.pid for status in _processes(env)}

    def why_not_end(self, native_id: str, env: Mapping[str, str]) -> str | None:
        holders = [status for status in _processes(env) if status.native_id == native_id]
        if len(holders) > 1:
            return "Several processes have this conversation open. End them there, then resume it here."
        if any(status.status == "shell" for status in holders):
            return "It still runs a command in the background. Wait for that, or end it there."
        return None


def _processes(env: Mapping[str, str]) -> list[files.StatusFile]:
    return list(filter(_is_alive, files.statuses(files.config_folder(env))))


def _is_alive(status: files.StatusFile) -> bool:
    """A process that began after the file was written has only inherited the pid."""
    try:
        process = psutil.Process(status.pid)
        is_its_own = process.create_time() < status.started_at + _CLOCK_SLACK
        return is_its_own and process.status() != psutil.STATUS_ZOMBIE
    except (psutil.Error, ValueError, OverflowError):
        return False

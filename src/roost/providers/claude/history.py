"""Claude Code's past conversations, and which of them a process still has open."""

from collections.abc import Mapping
from pathlib import Path

from roost.model.session import State
from roost.providers.claude import files
from roost.providers.claude.transcript import ClaudeReader
from roost.providers.driving.elsewhere import is_alive
from roost.providers.history import LineHistory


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
    return [each for each in files.statuses(files.config_folder(env)) if is_alive(each.pid, each.started_at)]

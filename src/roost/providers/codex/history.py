"""Codex's past conversations."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from roost.providers.codex.rollout import Rollout, header
from roost.providers.history import Found, LineHistory


class CodexHistory(LineHistory):
    reader = Rollout
    pattern = "*/*/*/rollout-*.jsonl"

    def __init__(self) -> None:
        self._is_conversation: dict[str, bool] = {}

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [Path(env.get("CODEX_HOME") or Path(env.get("HOME") or Path.home(), ".codex"), "sessions")]

    def find(self, env: Mapping[str, str]) -> Iterator[Found]:
        """A subagent's file is read with its parent's. Only its first line tells that it is one."""
        for found in super().find(env):
            if found.location not in self._is_conversation:
                with suppress(OSError):
                    if first := header(Path(found.location)):
                        source = first.get("source")
                        inner = isinstance(source, dict) and source.keys() & {"subagent", "internal"}
                        self._is_conversation[found.location] = not inner
            if self._is_conversation.get(found.location, True):
                yield found

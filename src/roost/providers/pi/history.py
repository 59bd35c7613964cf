"""Where Pi and its fork keep their conversations."""

from collections.abc import Mapping
from pathlib import Path

from roost.providers.history import LineHistory
from roost.providers.pi.records import PiReader
from roost.system.home import user_home


class PiHistory(LineHistory):
    reader = PiReader
    pattern = "**/????-??-??T*_*.jsonl"

    def __init__(self, name: str) -> None:
        self._name = name

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        prefix = f"{self._name.upper()}_CODING_AGENT"
        agent = env.get(f"{prefix}_DIR") or f"~/.{self._name}/agent"
        sessions = env.get(f"{prefix}_SESSION_DIR") or f"{agent}/sessions"
        return [user_home(env) / sessions.removeprefix("~/")]

    def recognises(self, path: Path) -> bool:
        """Both write the same records, so only its folder shows a file to be the fork's."""
        return (".selesai" in path.parts) == (self._name == "selesai") and super().recognises(path)

"""Where Pi and its fork keep their conversations."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from roost.providers.driving import elsewhere
from roost.providers.fields import object_at, text_in
from roost.providers.history import LineHistory
from roost.providers.pi.records import PiReader
from roost.providers.transcript import first_record
from roost.system.home import user_home


class PiHistory(LineHistory):
    reader = PiReader
    pattern = "????-??-??T*_*.jsonl"

    def __init__(self, name: str) -> None:
        self._name = name

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        """Its usual folder, then each `sessionDir`. The projects that Pi knows of are in its trust file."""
        home, prefix = user_home(env), f"{self._name.upper()}_CODING_AGENT"
        agent = home / (env.get(f"{prefix}_DIR") or f"~/.{self._name}/agent").removeprefix("~/")
        everywhere = env.get(f"{prefix}_SESSION_DIR") or object_at(agent / "settings.json").get("sessionDir")
        roots = [agent / "sessions"]
        for project in (home, *map(Path, object_at(agent / "trust.json"))):
            for named in (everywhere, object_at(project / f".{self._name}/settings.json").get("sessionDir")):
                if folder := text_in(named):
                    roots.append(home / folder[2:] if folder.startswith("~/") else project / folder)
        return list(dict.fromkeys(roots))

    def paths(self, env: Mapping[str, str]) -> list[Path]:
        usual, *named = self.roots(env)
        return [*usual.rglob(self.pattern), *(path for root in named for path in root.glob(self.pattern))]

    def recognises(self, path: Path) -> bool:
        """Whether a file is this program's.

        Pi and its fork write the same records, so only the folder tells.
        """
        return (".selesai" in path.parts) == (self._name == "selesai") and super().recognises(path)

    def opened_by(self, native_id: str, env: Mapping[str, str], hosted_until: Mapping[str, float]) -> str:
        return elsewhere.opened_by(
            self._name, native_id, self._conversations(env), hosted_until, hides_args=True
        )

    def _conversations(self, env: Mapping[str, str]) -> Iterator[elsewhere.Conversation]:
        for found in self.find(env):
            with suppress(OSError):
                match first_record(Path(found.location)):
                    case {"id": str(native_id), "cwd": str(folder)}:
                        yield elsewhere.Conversation(native_id, folder, found.modified_at)

"""Where Copilot CLI keeps its conversations: a folder for each, with its events, its name and its locks."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from roost.providers.driving.elsewhere import is_alive
from roost.providers.history import Batch, Found, LineHistory
from roost.providers.transcript import Reader
from roost.system.home import user_home

# Any other name is only the start of the first prompt.
_NAME = re.compile(r"""^name: (["']?)(?![|>])(.+)\1$(?=[\s\S]*^user_named: true)""", re.M)


class CopilotHistory(LineHistory):
    """Finds Copilot CLI's transcripts, and tells from its locks which are open."""

    pattern = "*/events.jsonl"

    @cached_property
    def reader(self) -> type[Reader]:  # type: ignore[override]
        from roost.providers.copilot.records import CopilotReader

        return CopilotReader

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [Path(env.get("COPILOT_HOME") or user_home(env) / ".copilot") / "session-state"]

    def find(self, env: Mapping[str, str]) -> Iterator[Found]:
        # A new name changes only the file beside the events.
        for found in super().find(env):
            with suppress(OSError):
                found.version += f":{_about(found.location).stat().st_mtime_ns}"
            yield found

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        path = self.roots(env)[0] / Path(native_id).name / "events.jsonl"
        return str(path) if path.is_file() else None

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        named = None
        with suppress(OSError):
            named = _NAME.search(_about(location).read_text("utf-8-sig", errors="replace"))
        for batch in super().read(location, bookmark):
            batch.facts.title = _unquoted(named[1], named[2]) if named else ""
            yield batch

    def opened_by(self, native_id: str, env: Mapping[str, str], hosted_until: Mapping[str, float]) -> str:
        """The process that holds this conversation's lock, in words. A lock outlasts one that is killed."""
        for lock in (self.roots(env)[0] / Path(native_id).name).glob("inuse.*.lock"):
            with suppress(OSError, ValueError, psutil.Error):
                if is_alive(pid := int(lock.name.split(".")[1]), lock.stat().st_mtime):
                    return f"`copilot` (process {pid}, in {psutil.Process(pid).cwd()})"
        return ""


def _unquoted(quote: str, text: str) -> str:
    """A YAML string without the escapes for its quotes and backslashes."""
    return re.sub({"'": "'(')", '"': r'\\(["\\])'}[quote], r"\1", text) if quote else text


def _about(location: str) -> Path:
    return Path(location).with_name("workspace.yaml")

"""Codex's past conversations, and whether a process still has one open."""

import fcntl
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from roost.providers.codex.rollout import Rollout, header
from roost.providers.history import Batch, Found, LineHistory
from roost.providers.transcript import records
from roost.system.home import user_home

_THREAD = re.compile(r"([0-9a-f-]{36})(?:_[0-9a-f-]{36})?\.jsonl$")
_LOCK_TRIES = 20  # a server that was stopped just now takes a moment to go


def codex_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or user_home(env) / ".codex")


class CodexHistory(LineHistory):
    reader = Rollout
    pattern = "*/*/*/rollout-*.jsonl"

    def __init__(self) -> None:
        self._inner: dict[str, bool] = {}

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [codex_home(env) / "sessions"]

    def find(self, env: Mapping[str, str]) -> Iterator[Found]:
        """A rewound thread has several files: the newest names what it keeps of the others."""
        files = sorted(super().find(env), key=lambda found: found.location[-42:])  # its last id sorts by time
        titles = _titles(codex_home(env))
        for thread, found in {_thread_of(found.location): found for found in files}.items():
            if not self._is_inner(found.location):
                yield replace(found, version=f"{found.version}:{titles.get(thread, '')}")

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        return next((it.location for it in self.find(env) if _thread_of(it.location) == native_id), None)

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        titles = _titles(Path(location).parent.parent.parent.parent.parent)
        for batch in super().read(location, bookmark):
            batch.facts.title = titles.get(batch.facts.native_id or "") or batch.facts.title
            yield batch

    def is_open(self, native_id: str, env: Mapping[str, str]) -> bool:
        """Whichever process has a thread loaded holds its lock. The file outlasts one that is killed."""
        path = codex_home(env) / "thread-writer-locks" / f"{Path(native_id).name}.lock"
        with suppress(OSError, ValueError), path.open("rb") as file:
            for _ in range(_LOCK_TRIES):
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    return False
                time.sleep(0.1)
            return True
        return False

    def _is_inner(self, location: str) -> bool:
        """A subagent's file is read with its parent's. Only its first line tells that it is one."""
        if location not in self._inner:
            with suppress(OSError):
                if first := header(Path(location)):
                    source = first.get("source")
                    self._inner[location] = isinstance(source, dict) and bool(
                        source.keys() & {"subagent", "internal"}
                    )
        return self._inner.get(location, False)


def _thread_of(location: str) -> str:
    found = _THREAD.search(location)
    return found[1] if found else location


def _titles(folder: Path) -> dict[str, str]:
    index = folder / "session_index.jsonl"
    try:
        stat = index.stat()
        return _read_titles(index, stat.st_mtime_ns, stat.st_size)
    except OSError:
        return {}


@lru_cache(maxsize=1)
def _read_titles(index: Path, *_version: int) -> dict[str, str]:
    with index.open("rb") as file:
        named = ((it.get("id"), it.get("thread_name")) for it in records(file) if it)
        return {thread: name for thread, name in named if isinstance(thread, str) and isinstance(name, str)}

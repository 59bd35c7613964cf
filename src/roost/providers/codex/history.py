"""Codex's past conversations, and whether a process still has one open."""

import fcntl
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import psutil

from roost.model.session import State
from roost.providers.codex import files
from roost.providers.codex.arguments import SOCKET
from roost.providers.codex.rollout import Rollout
from roost.providers.fields import object_in, text_in
from roost.providers.history import Batch, Found, LineHistory
from roost.providers.transcript import records
from roost.system.home import user_home

_LOCKS = "thread-writer-locks"
_LOCK_TRIES = 20  # a server that was stopped just now takes a moment to go
_TAIL_BYTES = 256 * 1024


def codex_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or user_home(env) / ".codex")


class CodexHistory(LineHistory):
    """Finds Codex's rollouts, and tells from its locks which are open."""

    reader = Rollout

    def __init__(self) -> None:
        self._inner: dict[Path, bool] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy for another process leaves out the cache, which has an entry for each file."""
        return type(self), ()

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [codex_home(env) / folder for folder in ("sessions", files.ARCHIVE, _LOCKS)]

    def find(self, env: Mapping[str, str]) -> Iterator[Found]:
        """List each thread by its newest file, which after a rewind names what it keeps of the others."""
        titles = _titles(codex_home(env))
        for thread, path in {files.ids(path)[0]: path for path in files.rollouts(codex_home(env))}.items():
            with suppress(OSError):
                if not self._is_inner(path):
                    stat, title = path.stat(), titles.get(thread, "")
                    yield Found(str(path), f"{stat.st_size}:{stat.st_mtime_ns}:{title}", stat.st_mtime)

    def locate(self, native_id: str, env: Mapping[str, str]) -> str | None:
        return next(map(str, reversed(files.rollouts(codex_home(env), native_id))), None)

    def recognises(self, path: Path) -> bool:
        return "id" in files.header(path) if path.suffix == ".zst" else super().recognises(path)

    def read(self, location: str, bookmark: dict[str, Any] | None) -> Iterator[Batch]:
        titles = _titles(files.home_of(Path(location)))
        for batch in super().read(location, bookmark):
            batch.facts.title = titles.get(batch.facts.native_id or "") or batch.facts.title
            yield batch

    def running(self, env: Mapping[str, str]) -> dict[str, State]:
        return {files.ids(path)[0]: state_in(path) for path in self._being_written(env)}

    def pids(self, env: Mapping[str, str]) -> dict[str, int]:
        return {files.ids(path)[0]: pid for path, pid in self._being_written(env).items()}

    def is_open(self, native_id: str, env: Mapping[str, str]) -> bool:
        """Whether a process holds the thread's lock. The file alone outlasts one that is killed."""
        path = codex_home(env) / _LOCKS / f"{Path(native_id).name}.lock"
        with suppress(OSError, ValueError), path.open("rb") as file:
            for _ in range(_LOCK_TRIES):
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    return False
                time.sleep(0.1)
            return True
        return False

    def why_not_end(self, native_id: str, env: Mapping[str, str]) -> str | None:
        held = self._held(env)
        owners = {pid for path, pid in held.items() if files.ids(path)[0] == native_id}
        inner = (path for path, pid in held.items() if pid in owners and self._is_inner(path))
        if any(state_in(path) != "idle" for path in inner):
            return "One of its subagents is still at work. Wait for that, then try again."
        return None

    def _being_written(self, env: Mapping[str, str]) -> dict[Path, int]:
        return {path: pid for path, pid in self._held(env).items() if not self._is_inner(path)}

    def _held(self, env: Mapping[str, str]) -> dict[Path, int]:
        """The rollout of each locked thread, with its process. Trying the locks could keep Codex from one."""
        locks, found = (codex_home(env) / _LOCKS).resolve(), dict[Path, int]()
        for process in psutil.process_iter() if any(locks.glob("[!.]*.lock")) else ():
            with suppress(psutil.Error, OSError):
                if "codex" in process.name() and f"/{SOCKET}.sock" not in " ".join(process.cmdline()):
                    held = sorted((Path(file.path) for file in process.open_files()), key=files.ids)
                    threads = {path.stem for path in held if path.parent == locks}
                    parent = process.parent()  # npm's launcher stands for the program that it starts
                    pid = parent.pid if parent and "codex" in "".join(parent.cmdline()[1:2]) else process.pid
                    found |= {path: pid for path in held if files.ids(path)[0] in threads}
        return found

    def _is_inner(self, path: Path) -> bool:
        """Whether a file is a subagent's, which is read with its parent's. Only its first line tells."""
        with suppress(OSError):
            if path not in self._inner and (first := files.header(path)):
                self._inner[path] = bool(object_in(first.get("source")).keys() & {"subagent", "internal"})
        return self._inner.get(path, False)


def state_in(rollout: Path) -> State:
    """The state that a rollout's end tells. It has no approvals, so a call with no result may await one."""
    calls: set[str] = set()
    with suppress(OSError), rollout.open("rb") as file:
        state: State = "unknown" if file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0)) else "idle"
        for record in filter(None, records(file)):
            kind, call = (text_in(object_in(record.get("payload")).get(key)) for key in ("type", "call_id"))
            if kind in ("task_started", "task_complete", "turn_aborted"):
                state, calls = "working" if kind == "task_started" else "idle", set()
            elif call and record.get("type") == "response_item":
                state, calls = "working", calls - {call} if kind.endswith("output") else calls | {call}
        return "unknown" if calls else state
    return "unknown"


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

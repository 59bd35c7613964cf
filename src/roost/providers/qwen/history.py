"""Qwen Code's past conversations, and which of them a process still has open."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil

from roost.model.session import Failure, State
from roost.providers.driving.elsewhere import command_line
from roost.providers.history import LineHistory
from roost.providers.qwen import files
from roost.providers.transcript import Reader, records

_TAIL_BYTES = 256 * 1024


class QwenHistory(LineHistory):
    """Finds Qwen Code's transcripts, and tells from its processes' files which are open."""

    pattern = "*/chats/????????-????-????-????-????????????.jsonl"

    @cached_property
    def reader(self) -> type[Reader]:  # type: ignore[override]
        from roost.providers.qwen.records import QwenReader

        return QwenReader

    def roots(self, env: Mapping[str, str]) -> list[Path]:
        return [files.output(env) / "projects", files.home(env) / "sessions"]

    def running(self, env: Mapping[str, str]) -> dict[str, State]:
        output = files.output(env)
        return {
            each.native_id: _state_in(files.transcript(output, each.cwd, each.native_id))
            for each in _opened(env)
        }

    def pids(self, env: Mapping[str, str]) -> dict[str, int]:
        return {each.native_id: _launcher_of(each.pid) for each in _opened(env)}

    def why_not_end(self, native_id: str, env: Mapping[str, str]) -> str | None:
        if sum(each.native_id == native_id for each in _opened(env)) > 1:
            return "Several processes have this conversation open. End them there, then resume it here."
        return None


def _opened(env: Mapping[str, str]) -> list[files.Opened]:
    return list(files.opened(files.home(env).glob("sessions/*.json")))


def _launcher_of(pid: int) -> int:
    """The `qwen` that was typed. The process that holds the conversation is its grandchild."""
    with suppress(psutil.Error):
        above = psutil.Process(pid).parents()[:2]
        return next((each.pid for each in above if command_line("qwen", each.cmdline())), pid)
    return pid


def _state_in(transcript: Path) -> State:
    """The state that a transcript's end tells.

    It has no approvals, so a call may await one, and a failure may be tried again.
    """
    from roost.providers.qwen.records import QwenReader

    reader, has_chat = QwenReader(), False
    with suppress(FileNotFoundError), transcript.open("rb") as file:
        is_cut = file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0)) > 0
        for record in filter(None, records(file)):
            reader.read_or_skip(record)
            has_chat |= "message" in record
        ending = reader.facts.ending
        may_retry = isinstance(ending, Failure) and ending.kind in ("server", "usage_limit")
        if reader.open_calls or may_retry or (is_cut and not has_chat):
            return "unknown"
    return "working" if has_chat and reader.facts.ending is None else "idle"

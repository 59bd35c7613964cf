"""Tells which process outside Roost has a conversation open, for agents that keep no lock or record of it.

It is judged from live processes alone, so nothing that a crash leaves behind can refuse a resume.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

_INTERPRETERS = ("node", "nodejs", "bun", "sh", "bash")
_CLOCK_SLACK = 5.0


@dataclass
class Process:
    pid: int
    folder: str
    started_at: float
    args: list[str]
    is_a_guess: bool = False


@dataclass
class Conversation:
    id: str
    folder: str
    written_at: float


def opened_by(
    command: str,
    native_id: str,
    conversations: Iterable[Conversation],
    hosted_until: Mapping[str, float],
    hides_args: bool = False,
) -> str:
    """The answer to `History.opened_by`. `conversations` is read only if the agent runs somewhere."""
    running = processes(command)
    found = running and writer_of(native_id, running, conversations, hosted_until, hides_args)
    if found and found.is_a_guess:
        return f"`{command}` (process {found.pid}, in {found.folder}), as far as can be told"
    return f"`{command}` (process {found.pid}, in {found.folder})" if found else ""


def writer_of(
    native_id: str,
    running: list[Process],
    known: Iterable[Conversation],
    hosted_until: Mapping[str, float],
    hides_args: bool = False,
) -> Process | None:
    """The process that has this conversation open, if one does.

    A process has the conversation that its arguments name, and the last one written in its folder since it
    started, unless Roost or another process wrote that. Until then `--continue` has the one before, and a
    program that overwrites its arguments, as Pi does, may have any earlier one.
    """
    unclaimed = sorted(known, key=lambda each: each.written_at, reverse=True)
    for process in sorted(running, key=lambda each: each.started_at, reverse=True):
        if any(native_id in word for word in process.args) and "--fork" not in process.args:
            return process
        continues = {"-c", "--continue"} & {*process.args} and "--fork" not in process.args
        for each in unclaimed:
            is_older = each.written_at < process.started_at
            may_have = continues or (hides_args and each.id == native_id)
            is_its_own = may_have if is_older else each.written_at > hosted_until.get(each.id, 0.0)
            if is_its_own and os.path.realpath(each.folder) == process.folder:
                if each.id == native_id:
                    return replace(process, is_a_guess=is_older and hides_args)
                unclaimed.remove(each)
                break
    return None


def processes(command: str) -> list[Process]:
    """The user's runs of this command, without those that Roost hosts. One in a hosted shell counts."""
    runs: dict[int, tuple[psutil.Process, list[str]]] = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.uids().real == os.getuid() and (words := command_line(command, process.cmdline())):
                runs[process.pid] = process, words[1:]
    found = []
    for process, args in runs.values():
        with suppress(psutil.Error):
            parent = process.parent()  # a launcher stands for what it starts
            if not (parent and (parent.pid in runs or _is_holder(parent))):
                found.append(Process(process.pid, process.cwd(), process.create_time(), args))
    return found


def command_line(command: str, words: list[str]) -> list[str]:
    """A command line from this command on, if that is its program or its interpreter's script."""
    if words and Path(words[0]).name in _INTERPRETERS:
        words = words[next((at for at, word in enumerate(words) if at and word[:1] != "-"), len(words)) :]
    return [word for word in words if word] if words and Path(words[0]).stem == command else []


def runs_under(pid: int, agent: int) -> bool:
    """Whether a live process is the agent's own, or one that the agent has started."""
    with suppress(psutil.Error):
        return pid == agent or any(parent.pid == agent for parent in psutil.Process(pid).parents())
    return False


def is_alive(pid: int, noted_at: float) -> bool:
    """Whether the process that had this id at that time still runs. A later one has only inherited it."""
    with suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(pid)
        return process.create_time() < noted_at + _CLOCK_SLACK and process.status() != psutil.STATUS_ZOMBIE
    return False


def _is_holder(process: psutil.Process) -> bool:
    with suppress(psutil.AccessDenied):
        return any(word.endswith("/holder.pyc") for word in process.cmdline())
    return False

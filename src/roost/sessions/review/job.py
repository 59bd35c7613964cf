"""Changing a repository as its user would, in a process that outlives the daemon.

A commit, a merge or a push is a job. Once begun it runs to its end, so that a daemon which is killed
leaves nothing half done. Jobs in one checkout take turns.
"""

import asyncio
import fcntl
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn

from roost.model.errors import Conflict, RoostError, Unavailable
from roost.model.landing import Outcome
from roost.model.wire import whole_characters
from roost.sessions.review.git import Git, kill_group
from roost.sessions.review.repository import at, at_root, main_checkout
from roost.terminal.holder import signal_group

SECONDS = 540  # a client, and a link to another machine, waits 600
_SHOWN_BYTES = 16 * 1024
_CLEAN_UP_SECONDS = 5
# These would point git at the repository of whoever called, such as a hook.
_PLACES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_LITERAL_PATHSPECS", "GPG_TTY"),
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GIT_EDITOR": ":",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GH_PROMPT_DISABLED": "1",
}


class Refused(Exception):
    """Git, a hook or `gh` ended with a failure. The message is its output."""


def user_git(folder: Path, env: Mapping[str, str], seconds: float = SECONDS) -> Git:
    """Git with the user's configuration, identity and hooks, which asks nothing."""
    return Git(
        folder, {name: value for name, value in env.items() if name not in _PLACES} | _NO_PROMPTS, seconds
    )


def hooks_folder(git: Git) -> Path:
    """The folder of hooks. A relative `core.hooksPath`, as Husky sets, may be only in the main checkout."""
    own = git.own_path("hooks")
    return own if own.exists() else at(git, main_checkout(git)).own_path("hooks")


def act(git: Git, *arguments: str, given: bytes = b"", program: str = "git") -> str:
    """Run a command that may run hooks, and give the end of all that it printed."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
        stdin.write(given)
        stdin.seek(0)
        process = subprocess.Popen(
            [program, *arguments],
            cwd=git.folder,
            env=git.env,
            stdin=stdin,
            stdout=output,
            stderr=output,
            start_new_session=True,  # with no terminal to ask on
        )
        try:
            process.wait()
        except Unavailable as error:
            signal_group(process.pid, signal.SIGTERM)  # on which git removes its locks
            with suppress(subprocess.TimeoutExpired):
                process.wait(_CLEAN_UP_SECONDS)
            kill_group(process.pid)
            raise Refused(f"{ending_of(output)}\n{error}".strip()) from None
        if process.returncode:
            raise Refused(ending_of(output))
        return ending_of(output)


def ending_of(output: IO[bytes], size: int = _SHOWN_BYTES) -> str:
    start = max(0, os.fstat(output.fileno()).st_size - size)
    return os.pread(output.fileno(), size, start).decode(errors="replace").strip()


@contextmanager
def turn_in(folder: Path, wait: bool = True) -> Iterator[None]:
    """Hold Roost's lock on one of git's folders. It needs no file, and ends with the process."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise Conflict("A commit, merge or push is under way there. Try again when it is done.") from None
        yield
    finally:
        os.close(descriptor)


async def run(job: Callable[..., Outcome], git: Git, *arguments: object) -> Outcome:
    """Call `job(git, *arguments)` in a process of its own, with `git` at the top of its checkout."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as answer:
        pickle.dump((job, git, arguments), given)
        given.seek(0)
        command = (sys.executable, "-P", "-c", f"import {__name__} as job; job.serve()")
        process = await asyncio.create_subprocess_exec(
            *command, stdin=given, stdout=answer, stderr=answer, start_new_session=True
        )
        if await process.wait():
            said = ending_of(answer, 300)
            raise Unavailable(
                f"Roost's work with git broke off ({said}). Check with `git log` what was done."
            )
        answer.seek(0)
        outcome: Outcome | RoostError = pickle.load(answer)
    if isinstance(outcome, RoostError):
        raise outcome
    outcome.text, *outcome.files = map(whole_characters, [outcome.text, *outcome.files])
    return outcome


def serve() -> None:
    def give_up(*_: object) -> NoReturn:
        raise Unavailable(f"It was ended, or took over {SECONDS // 60} minutes. Try it in a terminal.")

    for cause in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(cause, give_up)
    signal.alarm(SECONDS)
    job, git, arguments = pickle.load(sys.stdin.buffer)
    try:
        git = at_root(git)
        with turn_in(Path(git.line("rev-parse", "--absolute-git-dir"))):
            outcome = job(git, *arguments)
    except RoostError as error:
        outcome = error
    except OSError as error:
        outcome = Conflict(f"{error.filename}: {error.strerror}. Correct that, then try again.")
    pickle.dump(outcome, sys.stdout.buffer)

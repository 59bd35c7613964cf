"""Running git. Everything here blocks, and is called in a thread."""

import hashlib
import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from roost.model.errors import Conflict, Unavailable
from roost.terminal.holder import signal_group

_OUTPUT_BYTES = 32 * 1024 * 1024
_INERT = {"core.fsmonitor": "false", "core.hooksPath": os.devnull}
_PROGRAM = re.compile(rb"(filter\..*\.(clean|smudge|process)|merge\..*\.driver)\n")


class GitError(Conflict):
    pass


@dataclass(frozen=True)
class Git:
    """Runs git in one folder, with one environment and a time limit."""

    folder: Path
    env: Mapping[str, str]
    seconds: float = 30
    skipped_filters: frozenset[str] = frozenset()

    @classmethod
    def as_user(cls, folder: Path, env: Mapping[str, str], seconds: float) -> Self:
        """A git that runs the repository's hooks and filters, which a checkout needs."""
        own = {name: value for name, value in env.items() if not name.startswith("GIT_")}
        return cls(folder, own | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0"}, seconds)

    @classmethod
    def looking(cls, folder: Path, trusted: Collection[str] = ()) -> Self:
        """A git that writes nothing by itself, and runs no hook.

        Of the `own_programs` it runs only the `trusted`: an agent in a sandbox may have set the others.
        The user's own filters, such as LFS, stay: files would look changed otherwise.
        """
        git = cls.as_user(folder, os.environ, cls.seconds)
        git = git.using({"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"})
        keys = [key for setting, key in git.own_programs().items() if setting not in trusted]
        filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        disabled = {key: "" if key.startswith("filter.") else "false" for key in keys}
        git = git.configured(_INERT | disabled | {f"{name}.required": "false" for name in filters})
        return replace(git, skipped_filters=frozenset(name.removeprefix("filter.") for name in filters))

    def own_programs(self) -> dict[str, str]:
        """The keys of the filters and merge drivers in the repository's own configuration.

        Each is under a hash of its key and command, since a command may hold a secret.
        """
        listed = self.run("config", "-z", "--show-scope", "--list").split(b"\0")
        return {
            hashlib.sha256(setting).hexdigest(): os.fsdecode(setting.partition(b"\n")[0])
            for scope, setting in zip(listed[::2], listed[1::2], strict=False)
            if scope in (b"local", b"worktree") and _PROGRAM.match(setting)
        }

    def using(self, env: Mapping[str, str]) -> Self:
        return replace(self, env={**self.env, **env})

    def configured(self, settings: Mapping[str, str]) -> Self:
        first = int(self.env.get("GIT_CONFIG_COUNT", 0))
        env = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for number, (key, value) in enumerate(settings.items(), first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return self.using(env)

    def root(self) -> Path | None:
        """The top of the checkout that the folder is in."""
        try:
            return Path(self.line("rev-parse", "--show-toplevel"))
        except GitError as error:
            if "not a git repository" in str(error) or "must be run in a work tree" in str(error):
                return None
            raise

    def own_path(self, name: str) -> Path:
        """A file in git's folder for this checkout."""
        return self.folder / self.line("rev-parse", "--git-path", name)

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).removesuffix("\n")

    def optional(self, *arguments: str) -> str | None:
        try:
            return self.line(*arguments) or None
        except GitError:
            return None

    def run(self, *arguments: str, given: bytes = b"", accept: Collection[int] = (0,)) -> bytes:
        """Run a command and give its output, cut at a bound. An exit status not in `accept` raises."""
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.write(given)
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    ["git", "-C", self.folder, *arguments],
                    env=self.env,
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise Unavailable("There is no `git` on PATH. Install it.") from None
            timer = threading.Timer(self.seconds, kill_group, [process.pid])
            with process:
                assert process.stdout
                timer.start()
                output = process.stdout.read(_OUTPUT_BYTES)
                if is_cut := len(output) == _OUTPUT_BYTES:
                    kill_group(process.pid)
            timer.cancel()
            if is_cut or process.returncode in accept:
                return output
            if process.returncode < 0:
                raise Unavailable(f"`git {arguments[0]}` took over {self.seconds:.0f} seconds. Try again.")
            stderr.seek(0)
            raise GitError(f"git failed: {' '.join(stderr.read(2000).decode(errors='replace').split())}")


def kill_group(leader: int) -> None:
    signal_group(leader, signal.SIGKILL)

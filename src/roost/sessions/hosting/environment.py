"""The environment that an agent starts with: the user's own, without the marks of a parent agent or pane."""

import asyncio
import logging
import os
import secrets
import signal
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

from roost.system.python import base_interpreter

log = logging.getLogger(__name__)

_LOGIN_SECONDS = 10
# These describe the terminal or multiplexer that the user sits in, which is not the one the agent gets.
_TERMINAL_MARKERS = (
    *("HERDR_*", "HC_*", "TMUX", "TMUX_PANE", "STY", "ZELLIJ", "ZELLIJ_*", "WINDOWID", "COLUMNS", "LINES"),
    *("TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "ITERM_*", "KITTY_*", "WEZTERM_*"),
    *(
        "GHOSTTY_*",
        "VTE_VERSION",
        "WT_SESSION",
        "ROOST_SESSION",
        "ROOST_TOKEN",
        "ROOST_BRIDGE*",
        "OLDPWD",
        "_",
    ),
)
_PRINT_ENVIRONMENT = "import os,sys;sys.stdout.buffer.write(b'\\0'.join(map(b'='.join,os.environb.items())))"


def for_agent(env: Mapping[str, str], parent_markers: Iterable[str], cwd: str) -> dict[str, str]:
    patterns = (*_TERMINAL_MARKERS, *parent_markers)
    kept = {name: value for name, value in env.items() if not any(fnmatchcase(name, p) for p in patterns)}
    return kept | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "PWD": cwd}


class LoginEnvironment:
    """The variables that the user's login shell sets, which a daemon run as a service lacks."""

    def __init__(self) -> None:
        self._reading: asyncio.Future[dict[str, str]] | None = None

    async def get(self, *, fresh: bool = False) -> dict[str, str]:
        if self._reading is None or (fresh and self._reading.done()):
            self._reading = asyncio.ensure_future(asyncio.to_thread(_read_login_environment))
        return dict(await asyncio.shield(self._reading))


def _read_login_environment() -> dict[str, str]:
    own = dict(os.environ)
    mark = secrets.token_hex(8)  # start-up files may print anything before and after
    script = f'printf {mark}; "$ROOST_PYTHON" -I -S -c "$ROOST_SCRIPT"; printf {mark}'
    helpers = {"ROOST_PYTHON": base_interpreter(), "ROOST_SCRIPT": _PRINT_ENVIRONMENT}
    try:
        output = _output_of([own.get("SHELL") or "/bin/sh", "-i", "-l", "-c", script], own | helpers)
        _, listing, _ = os.fsdecode(output).split(mark)
        login = dict(entry.split("=", 1) for entry in listing.split("\0"))
    except (OSError, ValueError) as error:
        log.warning("The login shell gave no environment (%s), so the daemon's own is used", error)
        return own
    # A profile may reset PATH. What the daemon was started with on top of it was added on purpose.
    known = login.get("PATH", "").split(os.pathsep)
    added = [folder for folder in own.get("PATH", "").split(os.pathsep) if folder not in known]
    login["PATH"] = os.pathsep.join(filter(None, [*added, *known]))
    return {name: value for name, value in login.items() if name not in helpers}


def _output_of(argv: list[str], env: dict[str, str]) -> bytes:
    with subprocess.Popen(
        argv,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        try:
            return shell.communicate(timeout=_LOGIN_SECONDS)[0]
        except subprocess.TimeoutExpired as slow:
            with suppress(ProcessLookupError):
                os.kill(shell.pid, signal.SIGKILL)
            return slow.output or b""  # whole, if only a background job kept the pipe open

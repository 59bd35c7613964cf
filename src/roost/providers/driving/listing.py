"""Asking an agent's own program for a list, such as that of its models."""

import subprocess
from collections.abc import Mapping

from roost.system.home import user_home

_SECONDS = 20


def output_of(argv: list[str], env: Mapping[str, str]) -> str:
    """What it prints, or nothing if it fails. It runs in the user's home, so no project's code is loaded."""
    try:
        return subprocess.run(
            argv,
            env=env,
            cwd=user_home(env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return ""

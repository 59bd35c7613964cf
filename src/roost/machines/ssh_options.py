"""The options with which Roost runs `ssh`.

The user's config decides how to reach a host and log in. What it says about the session is meant for the
user's own logins, and not for a link that stays open unseen and is closed without warning.
"""

import asyncio
import re
import shlex
from collections.abc import Mapping

_ALWAYS = (
    "BatchMode=yes",
    "ConnectTimeout=20",
    "LogLevel=INFO",  # a failure is explained from what ssh prints
    "ControlMaster=no",  # an open master is used, but Roost's own would take the user's logins down with it
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "RequestTTY=no",
)
_IF_KNOWN = {"sessiontype": "default", "stdinnull": "no", "forkafterauthentication": "no"}  # OpenSSH 8.7
_JUMP = re.compile(r"(?:(?P<J>.+),)?(?:(?P<l>[^,]+)@)?\[?(?P<host>[^,@]+?)\]?(?::(?P<p>\d+))?")
_MOST_JUMPS = 8


async def arguments(destination: list[str], env: Mapping[str, str], jumps: int = 0) -> list[str]:
    """The options, followed by `destination`."""
    settings = await _settings(destination, env)
    options = [*_ALWAYS, *(f"{name}={value}" for name, value in _IF_KNOWN.items() if name in settings)]
    # ssh passes none of its options to the ssh that it runs for a jump host, so that command is given here.
    jump = settings.get("proxyjump", "")
    if (hop := _JUMP.fullmatch(jump)) and "%" not in jump and jumps < _MOST_JUMPS:
        flags = [f"-{flag}{hop[flag]}" for flag in "Jlp" if hop[flag]]
        inner = shlex.join(await arguments([*flags, "--", hop["host"]], env, jumps + 1))
        options.append(f"ProxyCommand=ssh -W '[%h]:%p' {inner.replace('%', '%%')}")
        # The path of the user's master may be made from the jump host's name.
        shared = settings.get("controlpath", "none").replace("%", "%%")
        destination = ["-S", shared, *(word for word in destination if not word.startswith("-J"))]
    return [*(f"-o{option}" for option in options), *destination]


async def _settings(destination: list[str], env: Mapping[str, str]) -> dict[str, str]:
    """What the user's config comes to. Empty if it has an error, which the real run then reports."""
    quiet, pipe = asyncio.subprocess.DEVNULL, asyncio.subprocess.PIPE
    ssh = await asyncio.create_subprocess_exec(
        "ssh", "-G", *destination, env=env, stdin=quiet, stdout=pipe, stderr=quiet, start_new_session=True
    )
    lines = (await ssh.communicate())[0].decode(errors="surrogateescape").splitlines()
    return dict(line.partition(" ")[::2] for line in lines)

"""The commands and skills of a running Claude Code.

It tells them only to a client of its SDK protocol. So a second, headless one is started with the same folder
and environment, with no hooks, MCP servers or transcript, and is asked nothing else.
"""

import os
import shutil
import subprocess

import psutil

from roost.model import wire
from roost.model.errors import Unavailable
from roost.model.item import one_line
from roost.model.session import Command
from roost.providers.claude.launch import FLAGS
from roost.providers.fields import object_in, objects_in, text_in

_HEADLESS = """--print --input-format stream-json --output-format stream-json --verbose --strict-mcp-config
    --no-session-persistence --settings {"disableAllHooks":true}"""
_SOURCES = """--plugin-dir --add-dir --setting-sources --disable-slash-commands --bare --safe-mode
    --restricted"""
_REQUEST = b'{"type":"control_request","request_id":"commands","request":{"subtype":"initialize"}}\n'
_SECONDS = 20


def of_process(pid: int) -> list[Command]:
    """Blocks. A headless Claude trusts any folder, so ask only once the user has trusted this one."""
    try:
        process = psutil.Process(pid)
        env, options = process.environ(), FLAGS.split(process.cmdline()[1:]).options
        sources = [word for option in options if option.name in _SOURCES.split() for word in option.words]
        argv = [shutil.which("claude", path=env.get("PATH", os.defpath)) or process.exe(), *_HEADLESS.split()]
        done = subprocess.run(
            [*argv, *sources],
            input=_REQUEST,
            cwd=process.cwd(),
            env=env,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (psutil.Error, OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable("Claude Code did not list its commands. Try again.") from error
    for line in done.stdout.splitlines():
        match wire.foreign_object(line):
            case {"type": "control_response", "response": {"response": reply}}:
                return [
                    Command(name, one_line(text_in(each.get("description"))))
                    for each in objects_in(object_in(reply).get("commands"))
                    for name in map(text_in, [*(each.get("aliases") or ()), each.get("name")])
                    if name and not name.startswith("_")
                ]
    raise Unavailable("Claude Code did not list its commands. Try again.")

"""Claude Code's command line, with Roost's hooks added for this launch only."""

import os
import shlex
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.errors import Invalid
from roost.providers.base import Launch
from roost.providers.claude.files import config_folder
from roost.system.files import write_private
from roost.system.python import base_interpreter
from roost.terminal.spec import Channel, Spec

CHANNEL = "hooks"
_TOLD = ("SessionStart", "UserPromptSubmit", "MessageDisplay", "PreToolUse", "PostToolUse")
_WEEK = 7 * 24 * 3600
# These chose the conversation that an earlier launch began with.
_CHOOSING = {
    "-c",
    "--continue",
    "-r",
    "--resume",
    "--session-id",
    "--fork-session",
    "--from-pr",
    "-w",
    "--worktree",
}
_SWITCHES = {
    *(
        "-c",
        "--continue",
        "--fork-session",
        "--bare",
        "--safe-mode",
        "--verbose",
        "--ide",
        "--chrome",
        "--no-chrome",
    ),
    *("--dangerously-skip-permissions", "--allow-dangerously-skip-permissions", "--disable-slash-commands"),
    *("--strict-mcp-config", "--restricted", "--brief", "--ax-screen-reader", "-p", "--print"),
}
_LISTS = {
    *("--add-dir", "--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools"),
    *("--betas", "--file", "--mcp-config", "--tools"),
}


def plan(launch: Launch) -> Spec:
    args, settings = _take_settings(launch.args, launch.cwd)
    if launch.resume:
        args = _options_only(args)
        # A conversation without a prompt has no file, and Claude refuses to resume it.
        if launch.transcript_path and os.path.exists(launch.transcript_path):
            args = ["--resume", launch.resume, *(["--fork-session"] if launch.fork else []), *args]
    _add_hooks(settings, launch)
    settings_file = launch.folder.path / "claude-settings.json"
    write_private(settings_file, wire.encode(settings))
    launch.memory["config"] = str(config_folder(launch.env))
    argv = [launch.program, "--settings", str(settings_file), *args]
    return Spec(argv, launch.cwd, launch.env, channels=[Channel(CHANNEL)])


def _add_hooks(settings: dict[str, Any], launch: Launch) -> None:
    script = launch.folder.install(Path(__file__).with_name("hook.py"))
    command = shlex.join(
        ["exec", base_interpreter(), "-I", "-S", str(script), launch.folder.socket_path(CHANNEL)]
    )
    ours: dict[str, dict[str, Any]] = {event: {"command": command} for event in _TOLD}
    ours["PermissionRequest"] = {"command": f"{command} wait", "timeout": _WEEK}
    try:
        for event, hook in ours.items():
            settings.setdefault("hooks", {}).setdefault(event, []).append(
                {"hooks": [{"type": "command", **hook}]}
            )
    except AttributeError:
        raise Invalid("The `hooks` in --settings are not lists by event. Correct them.") from None


def _take_settings(args: list[str], cwd: str) -> tuple[list[str], dict[str, Any]]:
    """Claude reads only one --settings, so the user's is merged into Roost's."""
    kept: list[str] = []
    given = "{}"
    remaining = iter(args)
    for arg in remaining:
        if arg == "--":
            kept += [arg, *remaining]
        elif arg == "--settings" or arg.startswith("--settings="):
            given = arg.partition("=")[2] or next(remaining, "")
        else:
            kept.append(arg)
    try:
        settings = wire.foreign_object(
            given if given.lstrip().startswith("{") else Path(cwd, given).read_bytes()
        )
    except OSError as error:
        raise Invalid(f"--settings {given!r} cannot be read ({error.strerror}). Correct the path.") from error
    if settings is None:
        raise Invalid("--settings is not a JSON object. Correct it.")
    return kept, settings


def _options_only(args: list[str]) -> list[str]:
    """Without the first launch's prompt, which must not be sent again, and its choice of conversation."""
    kept: list[str] = []
    option, takes_value = "", False
    for arg in args:
        if arg == "--":
            break
        if arg.startswith("-"):
            option = arg.partition("=")[0]
            takes_value = option == arg and option not in _SWITCHES
        elif takes_value:
            takes_value = option in _LISTS
        else:
            continue
        if option not in _CHOOSING:
            kept.append(arg)
    return kept

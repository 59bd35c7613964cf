"""Claude Code's command line, with Roost's hooks added for this launch only."""

import asyncio
import os
import shlex
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from roost.model import wire
from roost.providers.base import Launch
from roost.providers.claude.files import config_folder
from roost.providers.claude.forks import cut_before
from roost.providers.driving.arguments import Flags
from roost.providers.gates import Gate
from roost.system.files import private_folder, write_private
from roost.system.python import base_interpreter
from roost.terminal.spec import Channel, Spec

CHANNEL = "hooks"
FLAGS = Flags(
    switches="""--continue --fork-session --bare --safe-mode --verbose --ide --chrome --no-chrome --print
        --dangerously-skip-permissions --allow-dangerously-skip-permissions --disable-slash-commands --tmux
        --strict-mcp-config --restricted --brief --ax-screen-reader --no-session-persistence
        --include-partial-messages --include-hook-events --replay-user-messages --background --desktop
        --exclude-dynamic-system-prompt-sections --forward-subagent-text --allow-account-switch""",
    valued="--system-prompt --append-system-prompt",
    lists="""--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --betas --file
        --mcp-config --tools""",
    once="""--continue --resume --session-id --fork-session --from-pr --teleport --worktree --tmux
        --background --print --output-format --input-format --json-schema --max-turns --max-budget-usd --file
        --no-session-persistence --include-partial-messages --include-hook-events --replay-user-messages
        --permission-prompt-tool --permission-prompts --forward-subagent-text --allow-account-switch""",
    headless="--print",
    subcommands="""accept-program agents attach auth auto-mode doctor gateway import install logs mcp plugin
        plugins purge respawn rm setup-token stop kill ultrareview update upgrade remote-control rc""",
    errands="--background --desktop --tmux --cloud --environment",
    short={"-c": "--continue", "-r": "--resume", "-w": "--worktree", "-p": "--print", "--bg": "--background"},
)
# Plan mode has no rank: it may leave its commands to the judge of auto mode.
GATES = {
    "default": Gate("ask", "--permission-mode manual"),
    "dontAsk": Gate("ask", "--permission-mode dontAsk"),
    "acceptEdits": Gate("edit", "--permission-mode acceptEdits"),
    "auto": Gate("auto", "--permission-mode auto"),
    "bypassPermissions": Gate("full", "--permission-mode bypassPermissions"),
}

_TOLD = ("SessionStart", "UserPromptSubmit", "MessageDisplay", "PreToolUse", "PostToolUse", "Elicitation")
_WAITING_SECONDS = {"PermissionRequest": 7 * 24 * 3600, "ElicitationResult": 10}


async def prepare_fork(launch: Launch) -> None:
    if launch.before:
        path, folder = Path(launch.transcript_path or os.devnull), launch.folder.path.absolute()
        copy = await asyncio.to_thread(cut_before, path, launch.before.id, folder)
        launch.transcript_path = str(copy) if copy else None


def plan(launch: Launch) -> Spec:
    args, path = launch.args, launch.transcript_path
    if launch.resume:
        args = FLAGS.on_resume(args)
        if path and os.path.exists(path):  # one without a prompt has no file, and cannot be resumed
            args = [
                "--resume",
                path if launch.fork else launch.resume,
                *["--fork-session"] * launch.fork,
                *args,
            ]
            launch.memory["parent"] = {"path": path, "forked_at": time.time()} if launch.fork else None
    launch.memory.update(config=str(config_folder(launch.env)), resumed=True)
    hooks = _write_hooks(launch)
    # Claude reads one --settings, and the user's must stay where it is: its rules are relative to its folder.
    # So beside one the hooks come as a plug-in, which an organisation's policy is more likely to forbid.
    is_taken = FLAGS.split(args).find("--settings")
    own = ["--plugin-dir", str(hooks.parents[1])] if is_taken else ["--settings", str(hooks)]
    return Spec([launch.program, *own, *args], launch.cwd, launch.env, channels=[Channel(CHANNEL)])


def _write_hooks(launch: Launch) -> Path:
    script = launch.folder.install(Path(__file__).with_name("hook.py"))
    words = ["exec", base_interpreter(), "-I", "-S", str(script), launch.folder.socket_path(CHANNEL)]
    told = {"type": "command", "command": shlex.join(words)}
    waiting = told | {"command": f"{told['command']} wait"}
    hooks: dict[str, object] = {event: [{"hooks": [told]}] for event in _TOLD}
    hooks |= {event: [{"hooks": [waiting | {"timeout": it}]}] for event, it in _WAITING_SECONDS.items()}
    settings = {"hooks": hooks}
    if not FLAGS.split(launch.args).find("--settings", "--restricted"):
        # Claude merges this into the user's own, so that its padding and its interval still hold.
        command = shlex.join([*words, "status", *map(str, _settings_files(launch))])
        settings["statusLine"] = {"type": "command", "command": command}
    path = private_folder(launch.folder.path / "roost" / "hooks") / "hooks.json"
    write_private(path, wire.encode(settings))
    return path


def _settings_files(launch: Launch) -> list[Path]:
    """The settings files that Claude reads, strongest first.

    A repository's local settings are in its main checkout.
    """
    folders = [Path(launch.cwd)]
    with suppress(OSError, subprocess.SubprocessError):
        ask = ["git", "rev-parse", "--path-format=absolute", "--git-common-dir"]
        found = subprocess.run(
            ask, cwd=launch.cwd, env=launch.env, capture_output=True, check=True, timeout=2
        )
        if (common := Path(os.fsdecode(found.stdout.rstrip(b"\n")))).name == ".git":  # a bare one has none
            folders.insert(0, common.parent)
    files = {
        "local": [folder / ".claude/settings.local.json" for folder in folders],
        "project": [Path(launch.cwd, ".claude/settings.json")],
        "user": [config_folder(launch.env) / "settings.json"],
    }
    chosen = FLAGS.split(launch.args).find("--setting-sources")
    return [path for name in files if not chosen or name in chosen.value for path in files[name]]

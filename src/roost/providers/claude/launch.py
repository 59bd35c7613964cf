"""Claude Code's command line, with Roost's hooks added for this launch only."""

import os
import shlex
import time
from pathlib import Path

from roost.model import wire
from roost.providers.base import Launch
from roost.providers.claude.files import config_folder
from roost.providers.driving.arguments import Flags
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
    short={"-c": "--continue", "-r": "--resume", "-w": "--worktree", "-p": "--print", "--bg": "--background"},
)

_TOLD = ("SessionStart", "UserPromptSubmit", "MessageDisplay", "PreToolUse", "PostToolUse")
_WEEK = 7 * 24 * 3600


def plan(launch: Launch) -> Spec:
    args, path = launch.args, launch.transcript_path
    if launch.resume:
        args = FLAGS.on_resume(args)
        if path and os.path.exists(path):  # one without a prompt has no file, and cannot be resumed
            args = ["--resume", launch.resume, *["--fork-session"] * launch.fork, *args]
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
    waiting = told | {"command": f"{told['command']} wait", "timeout": _WEEK}
    hooks = {event: [{"hooks": [told]}] for event in _TOLD} | {"PermissionRequest": [{"hooks": [waiting]}]}
    path = private_folder(launch.folder.path / "roost" / "hooks") / "hooks.json"
    write_private(path, wire.encode({"hooks": hooks}))
    return path

"""Shares the user's arguments between the TUI and its server."""

import json
import tomllib
from pathlib import Path

from roost.providers.driving.arguments import CommandLine, Flags, Option

SOCKET = "codex"

_YOLO = "--dangerously-bypass-approvals-and-sandbox"
FLAGS = Flags(
    valued="--config --image --model --profile --sandbox --cd --ask-for-approval --enable --disable "
    "--remote --remote-auth-token-env --env --local-provider --add-dir",
    lists="--image",
    once="--image --last --all --include-non-interactive --worktree",
    headless="exec e review",
    subcommands="agents exec e review login logout mcp mcp-server plugin app app-server remote-control "
    "completion update doctor sandbox debug queue archive delete migrate-rollouts migrate-nfs-db "
    "unarchive exec-server features apply cloud help",  # all but `resume` and `fork`, which open the TUI
    short={"-c": "--config", "-i": "--image", "-m": "--model", "-p": "--profile", "-s": "--sandbox"}
    | {"-C": "--cd", "-a": "--ask-for-approval", "-h": "--help", "-V": "--version", "--yolo": _YOLO},
)
_UNSHARED = ("--help", "--version", "--add-dir", "--worktree", "--oss", "--cloud", "--remote")
_PERMISSION_KEYS = ("sandbox_", "approval", "permissions", "default_permissions")
# The server has none of these flags, only the settings that they stand for. None is the flag's value.
_PERMISSION_FLAGS: dict[str, dict[str, str | None]] = {
    "--sandbox": {"sandbox_mode": None},
    "--ask-for-approval": {"approval_policy": None},
    _YOLO: {"sandbox_mode": "danger-full-access", "approval_policy": "never"},
    "--approve-for-me": {"sandbox_mode": "workspace-write"},  # a thread remembers its reviewer by itself
}
# The server reads no profile. The TUI passes it these keys of one, and the others would go unheeded.
_PROFILE_KEYS = {"model", "model_reasoning_effort", "approval_policy", "sandbox_mode", "tui"}
# With this feature a message sent mid-turn aborts the stream. `--disable` fails in a version without it.
_ABORTS = "instant_interrupt"
# The title is the one place where the TUI tells which thread it shows.
_TITLE = 'tui.terminal_title=["activity","project","thread-id"]'


def obstacle(args: list[str], codex_home: Path) -> str | None:
    """Why a Codex with these arguments has to run without a server of Roost's."""
    if command := FLAGS.subcommand(args):
        return f"`codex {command}` has no chat"
    if unshared := FLAGS.split(args).find(*_UNSHARED):
        return f"Codex cannot share a session started with `{unshared.name}`"
    if profile := FLAGS.split(args).find("--profile"):
        try:
            keys = tomllib.loads((codex_home / f"{profile.value}.config.toml").read_text("utf-8-sig")).keys()
        except (OSError, ValueError):
            return None  # Codex will say what is wrong with it
        if unheeded := sorted(keys - _PROFILE_KEYS):
            return f"Codex cannot share a session whose profile sets `{unheeded[0]}`"
    return None


def for_server(args: list[str], socket: str | None = None) -> list[str]:
    """The arguments of the app-server. Without a socket it speaks on its standard streams."""
    line, shared = FLAGS.split(args), []
    for option in line.options:
        if option.name in ("--config", "--enable", "--disable", "--strict-config"):
            shared += option.words if option.value != _ABORTS else []
        elif option.name != "--approve-for-me" or _continuing(line):  # it is for one conversation alone
            for key, value in _PERMISSION_FLAGS.get(option.name, {}).items():
                shared += ["-c", f"{key}={json.dumps(value or option.value)}"]
    address = f"unix://{socket}" if socket else "stdio://"
    return ["app-server", "--listen", address, *shared, "-c", f"features.{_ABORTS}=false"]


def for_tui(args: list[str], socket: str, cwd: str) -> list[str]:
    line = FLAGS.split(args)
    command = _continuing(line)
    kept = [word for option in line.options if not _is_refused(option, command) for word in option.words]
    # Without a folder, `resume --last` would choose among the threads of every folder.
    # Codex knows its own folder by the real path, and has saved the user's trust under that.
    folder = [] if line.find("--cd") else ["--cd", str(Path(cwd).resolve())]
    own = ["--remote", f"unix://{socket}", "-c", _TITLE, *folder]
    rest = line.positional[len(command) :]
    return [*command, *own, *kept, *(["--", *rest] if rest else [])]


def _continuing(line: CommandLine) -> list[str]:
    return [word for word in line.positional[:1] if word in ("resume", "fork")]


def _is_refused(option: Option, continuing: list[str]) -> bool:
    """Whether a remote TUI would refuse this option.

    A remote TUI takes no writable folders, and no permissions for a thread that it continues.
    """
    key = option.value.lstrip() if option.name == "--config" else ""
    if continuing and (option.name in _PERMISSION_FLAGS or key.startswith(_PERMISSION_KEYS)):
        return True
    return option.name == "--no-daemon" or key.startswith("sandbox_workspace_write")

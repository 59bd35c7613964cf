"""Shares the user's arguments between the TUI and its server."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path

SOCKET = "codex"

_CONTINUING = ("resume", "fork")
_OTHER_COMMANDS = {
    *("agents", "exec", "e", "review", "login", "logout", "mcp", "mcp-server", "plugin", "app", "app-server"),
    *("remote-control", "completion", "update", "doctor", "sandbox", "debug", "queue", "archive", "delete"),
    *("migrate-rollouts", "migrate-nfs-db", "unarchive", "exec-server", "features", "apply", "cloud", "help"),
}
_LONG = {
    "-c": "--config",
    "-i": "--image",
    "-m": "--model",
    "-p": "--profile",
    "-s": "--sandbox",
    "-C": "--cd",
    "-a": "--ask-for-approval",
    "-h": "--help",
    "-V": "--version",
    "--yolo": "--dangerously-bypass-approvals-and-sandbox",
}
_WITH_VALUE = {
    *("--config", "--image", "--model", "--profile", "--sandbox", "--cd", "--ask-for-approval", "--enable"),
    *("--disable", "--remote", "--remote-auth-token-env", "--env", "--local-provider", "--add-dir"),
}
_UNSHARED = ("--help", "--version", "--add-dir", "--worktree", "--oss", "--cloud", "--remote")
_FIRST_START_ONLY = ("--image", "--last", "--all", "--include-non-interactive", "--worktree")
_PERMISSION_FLAGS = ("--sandbox", "--ask-for-approval", "--approve-for-me", _LONG["--yolo"])
_PERMISSION_KEYS = ("sandbox_", "approval", "permissions", "default_permissions")
# The server reads no profile. The TUI passes it these keys of one, and the others would go unheeded.
_PROFILE_KEYS = {"model", "model_reasoning_effort", "approval_policy", "sandbox_mode", "tui"}
# With this feature a message sent mid-turn aborts the stream. `--disable` fails in a version without it.
_ABORTS = "instant_interrupt"
# The title is the one place where the TUI tells which thread it shows.
_TITLE = 'tui.terminal_title=["activity","project","thread-id"]'


@dataclass
class Option:
    name: str
    value: str
    words: list[str]

    @property
    def sets_permissions(self) -> bool:
        by_key = self.name == "--config" and self.value.startswith(_PERMISSION_KEYS)
        return by_key or self.name in _PERMISSION_FLAGS

    @property
    def for_server(self) -> list[str]:
        match self.name:
            case "--config" | "--enable" | "--disable" | "--strict-config":
                return self.words
            case "--sandbox":
                return ["-c", f"sandbox_mode={json.dumps(self.value)}"]
            case "--ask-for-approval":
                return ["-c", f"approval_policy={json.dumps(self.value)}"]
            case "--dangerously-bypass-approvals-and-sandbox":
                return ["-c", 'sandbox_mode="danger-full-access"', "-c", 'approval_policy="never"']
        return []


@dataclass
class Arguments:
    options: list[Option]
    positional: list[str]
    whole: list[str]
    """For a Codex that runs without a server of Roost's."""
    obstacle: str | None = None
    """Why it has to."""

    def obstacle_in_profile(self, codex_home: Path) -> str | None:
        for name in (option.value for option in self.options if option.name == "--profile"):
            try:
                keys = tomllib.loads((codex_home / f"{name}.config.toml").read_text("utf-8-sig")).keys()
            except (OSError, ValueError):
                continue  # Codex will say what is wrong with it
            if unheeded := sorted(keys - _PROFILE_KEYS):
                return f"Codex cannot share a session whose profile sets `{unheeded[0]}`"
        return None

    def for_server(self, socket: str) -> list[str]:
        shared = [word for o in self.options if o.value != _ABORTS for word in o.for_server]
        return ["app-server", "--listen", f"unix://{socket}", *shared, "-c", f"features.{_ABORTS}=false"]

    def for_tui(self, socket: str, cwd: str) -> list[str]:
        command = [word for word in self.positional[:1] if word in _CONTINUING]
        # A remote TUI refuses to continue a thread with other permissions; the server has them instead.
        kept = [o for o in self.options if o.name != "--no-daemon" and not (command and o.sets_permissions)]
        # Without a folder, `resume --last` would choose among the threads of every folder.
        folder = [] if any(option.name == "--cd" for option in kept) else ["--cd", cwd]
        own = ["--remote", f"unix://{socket}", "-c", _TITLE, *folder]
        rest = self.positional[len(command) :]
        return [*command, *own, *_words(kept), *(["--", *rest] if rest else [])]


def is_headless(args: list[str]) -> bool:
    return _split(args)[1][:1] in (["exec"], ["e"], ["review"])


def parse(args: list[str], resume: str | None, fork: bool) -> Arguments:
    options, positional = _split(args)
    command = positional[0] if positional else ""
    if resume:  # the first prompt, and the choice of a thread, must not be repeated
        options = [o for o in options if o.name not in _FIRST_START_ONLY and command not in _OTHER_COMMANDS]
        positional = ["fork" if fork else "resume", resume]
        args = [*positional, *_words(options)]
    elif command in _OTHER_COMMANDS:
        return Arguments(options, positional, args, f"`codex {command}` has no chat")
    unshared = next((option.name for option in options if option.name in _UNSHARED), None)
    obstacle = unshared and f"Codex cannot share a session started with `{unshared}`"
    return Arguments(options, positional, args, obstacle)


def _words(options: list[Option]) -> list[str]:
    return [word for option in options for word in option.words]


def _split(args: list[str]) -> tuple[list[Option], list[str]]:
    options: list[Option] = []
    positional: list[str] = []
    rest = args[::-1]
    while rest:
        word = rest.pop()
        if word == "--":
            return options, positional + rest[::-1]
        if word == "-" or not word.startswith("-"):
            positional.append(word)
            continue
        name, _, value = word.partition("=") if word.startswith("--") else (word[:2], "", word[2:])
        option = Option(_LONG.get(name, name), value.removeprefix("="), [word])
        if option.name in _WITH_VALUE and word == name and rest:
            option.value = rest.pop()
            option.words.append(option.value)
            while option.name == "--image" and rest and not rest[-1].startswith("-"):
                option.words.append(rest.pop())
        options.append(option)
    return options, positional

"""OpenCode's command line and environment for one launch."""

import re
import secrets
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from roost.model import wire
from roost.model.errors import Invalid
from roost.providers.base import Launch
from roost.providers.bridge import bridged
from roost.system.files import write_private
from roost.terminal.spec import Spec

_PLUGIN = Path(__file__).with_name("plugin")
_ENTRY = "roost.js"
_SUBCOMMANDS = {
    *("completion", "acp", "mcp", "attach", "run", "debug", "providers", "auth", "agent", "upgrade"),
    *("uninstall", "serve", "web", "models", "stats", "export", "import", "github", "pr", "session"),
    *("plugin", "plug", "db"),
}
_TAKE_A_VALUE = {
    *("--log-level", "--port", "--hostname", "--mdns-domain", "--cors", "--replay-limit"),
    *("--model", "-m", "--session", "-s", "--prompt", "--agent"),
}
_OPEN_A_CONVERSATION = {"--continue", "-c", "--session", "-s", "--prompt"}
# A conversation remembers its own agent and model.
_FIRST_RUN_ONLY = {*_OPEN_A_CONVERSATION, "--fork", "--agent", "--model", "-m"}
_STRING = r'("(?:[^"\\]|\\.)*")'


def is_headless(args: list[str]) -> bool:
    return _subcommand(args) in ("run", "serve", "web", "acp")


def plan(launch: Launch) -> Spec:
    args = _arguments(launch)
    if obstacle := _obstacle(args, launch.env):
        launch.memory["fallen_back"] = f"{obstacle} loads no plugin of Roost's, so only its terminal works."
        return Spec([launch.program, *args], launch.cwd, launch.env)
    names = {name for name, _ in _options(args)}
    port = [] if "--port" in names else ["--port", str(_free_port())]
    spec = bridged([launch.program, *port, *args], launch)
    spec.env["OPENCODE_TUI_CONFIG"] = str(_install_plugin(launch))
    # Whoever names a port has another client for it, which knows their password.
    if port or not spec.env.get("OPENCODE_SERVER_PASSWORD"):
        spec.env["OPENCODE_SERVER_PASSWORD"] = secrets.token_urlsafe(32)
    opens = "surely" if names & {"--session", "-s"} else "perhaps" if names & _OPEN_A_CONVERSATION else ""
    spec.env["ROOST_OPENCODE_OPENS"] = opens
    return spec


def _arguments(launch: Launch) -> list[str]:
    if launch.resume is None:
        return launch.args
    kept = [word for name, words in _options(launch.args) if name not in _FIRST_RUN_ONLY for word in words]
    return [*kept, "--session", launch.resume, *(["--fork"] if launch.fork else [])]


def _options(args: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each option's name, or "" for a positional argument, and its words."""
    at = 0
    while at < len(args):
        length = 2 if args[at] in _TAKE_A_VALUE else 1
        yield args[at].partition("=")[0] if args[at].startswith("-") else "", args[at : at + length]
        at += length


def _subcommand(args: list[str]) -> str | None:
    first = next((words[0] for name, words in _options(args) if not name), None)
    return first if first in _SUBCOMMANDS else None


def _obstacle(args: list[str], env: dict[str, str]) -> str | None:
    word = _subcommand(args) or next((n for n, _ in _options(args) if n in ("--pure", "--mini")), None)
    if word:
        return f"`opencode {word}`"
    return "With OPENCODE_PURE, OpenCode" if env.get("OPENCODE_PURE", "").lower() in ("1", "true") else None


def _free_port() -> int:
    """Given 0, OpenCode would take its well-known port from the user's own `opencode serve`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _install_plugin(launch: Launch) -> Path:
    installed = {file.name: launch.folder.install(file) for file in _PLUGIN.glob("*.js")}
    own = launch.env.get("OPENCODE_TUI_CONFIG")
    config = _own_config(Path(launch.cwd, own)) if own else {}
    config["plugin"] = [*config.get("plugin", []), str(installed[_ENTRY])]
    write_private(path := installed[_ENTRY].with_name("tui.json"), wire.encode(config))
    return path


def _own_config(path: Path) -> dict[str, Any]:
    """The variable names one file, so ours must hold what the user's did. OpenCode ignores a missing one."""
    text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    text = re.sub(rf"{_STRING}|//[^\n]*|/\*.*?\*/", r"\1", text, flags=re.S)
    config = wire.foreign_object(re.sub(rf"{_STRING}|,(?=\s*[\]}}])", r"\1", text).strip() or "{}")
    if config is None or not isinstance(plugins := config.get("plugin", []), list):
        raise Invalid(
            f"OPENCODE_TUI_CONFIG names {path}, which is not a valid TUI configuration. Correct it."
        )

    def anchored(plugin: object) -> object:
        if isinstance(plugin, list) and plugin:  # with its options
            return [anchored(plugin[0]), *plugin[1:]]
        return str(path.parent / plugin) if isinstance(plugin, str) and plugin.startswith(".") else plugin

    # Started from inside a hosted OpenCode, the file is that launch's.
    return config | {"plugin": [anchored(each) for each in plugins if not str(each).endswith(f"/{_ENTRY}")]}

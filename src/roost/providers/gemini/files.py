"""Where Gemini CLI keeps its settings, key bindings and conversations."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from roost.providers.driving import keyboard
from roost.providers.fields import commented_json, first_setting, objects_in, text_in
from roost.system.home import user_home

CHATS = "*/chats/session-*.json*"
DEFAULT_KEYS = {
    "basic.confirm": ["enter"],
    "basic.cancel": ["escape"],
    "cursor.end": ["ctrl+e", "end"],
    "input.submit": ["enter"],
    "input.newline": ["ctrl+enter", "cmd+enter", "alt+enter", "shift+enter", "ctrl+j"],
    "app.cycleApprovalMode": ["shift+tab"],
}
_SYSTEM = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("GEMINI_CLI_HOME") or user_home(env), ".gemini")


def projects(env: Mapping[str, str]) -> Path:
    return home(env) / "tmp"


def project_root(project: Path) -> str | None:
    """The working folder whose conversations are kept in this one."""
    with suppress(OSError):
        return (project / ".project_root").read_text(encoding="utf-8-sig", errors="replace").strip() or None
    return None


def transcripts(paths: Iterable[Path]) -> list[Path]:
    """The best file of each conversation. A resume leaves a stub with the same id, and an old `.json`."""
    best: dict[tuple[Path, str], tuple[tuple[str, int], Path]] = {}
    for path in paths:
        with suppress(OSError):
            key, rank = (path.parent, short_id(path)), (path.suffix, path.stat().st_size)
            if path.suffix == ".json" and not path.with_suffix(".jsonl").exists():
                rank = (".jsonl", rank[1])
            if path.suffix in (".json", ".jsonl") and (key not in best or rank > best[key][0]):
                best[key] = rank, path
    return [path for _, path in best.values()]


def short_id(transcript: Path) -> str:
    return transcript.stem[-8:]


def transcript_of(root: Path, native_id: str) -> Path | None:
    named = (path for path in root.glob(CHATS) if short_id(path) == native_id[:8])
    return next(iter(transcripts(named)), None)


def setting(env: Mapping[str, str], cwd: str | None, section: str, key: str) -> Any:
    """The value in the strongest settings file that has one."""
    strongest_first = (
        Path(env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or _SYSTEM / "settings.json"),
        *([Path(cwd, ".gemini", "settings.json")] if cwd else []),
        home(env) / "settings.json",
        Path(env.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or _SYSTEM / "system-defaults.json"),
    )
    return first_setting(strongest_first, section, key)


def bound_keys(env: Mapping[str, str]) -> dict[str, str]:
    """A key for each command that Roost gives, after the user's own bindings. Empty if none is left."""
    bound = {command: list(keys) for command, keys in DEFAULT_KEYS.items()}
    for entry in objects_in(commented_json(home(env) / "keybindings.json")):
        command, keys = text_in(entry.get("command")), entry.get("keys")
        for key in filter(text_in, [entry.get("key"), *(keys if isinstance(keys, list) else [])]):
            with suppress(LookupError, ValueError):
                key = text_in(key).lower().replace("meta+", "cmd+")
                keyboard.encode(key)  # one that Roost cannot press is passed over
                (bound[command[1:]].remove if command[0] == "-" else bound[command].append)(key)
    bound["input.submit"] = [key for key in bound["input.submit"] if key not in bound["input.newline"]]
    return {command: next(iter(keys), "") for command, keys in bound.items()}

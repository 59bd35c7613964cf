"""Where Qwen Code keeps its settings, commands and conversations, and which process has each open."""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roost.model.session import Command
from roost.providers.driving.elsewhere import is_alive
from roost.providers.fields import first_setting, object_at, text_in
from roost.system.home import user_home

_SYSTEM = Path("/Library/Application Support/QwenCode" if sys.platform == "darwin" else "/etc/qwen-code")
_DESCRIPTION = re.compile(r"""^description\s*[:=]\s*["']?(.*?)["']?\s*$""", re.M)
# The others open a dialog, or are of use only in the terminal.
_BUILT_IN = (
    Command("clear", "Start a new conversation"),
    Command("compress", "Replace the context with a summary"),
    Command("init", "Study the project and write its QWEN.md"),
    Command("plan", "Switch to plan mode"),
)


def home(env: Mapping[str, str], cwd: str | None = None) -> Path:
    return _resolved(env.get("QWEN_HOME") or "~/.qwen", env, cwd)


def output(env: Mapping[str, str], cwd: str | None = None) -> Path:
    """The folder of its conversations and temporary files."""
    named = env.get("QWEN_RUNTIME_DIR") or text_in(setting(env, cwd, "advanced", "runtimeOutputDir"))
    return _resolved(named, env, cwd) if named else home(env, cwd)


def _resolved(named: str, env: Mapping[str, str], cwd: str | None) -> Path:
    return user_home(env) / named[2:] if named[:2] in ("~", "~/") else Path(cwd or user_home(env), named)


def transcript(output: Path, cwd: str, native_id: str) -> Path:
    """Where a conversation's transcript is.

    A folder's name has a dash for each UTF-16 unit that is no letter or digit of ASCII.
    """
    project = re.sub("[^a-zA-Z0-9]", lambda found: "-" * (1 + (found[0] > "\uffff")), cwd)
    return output / "projects" / project / "chats" / f"{Path(native_id).name}.jsonl"


def setting(env: Mapping[str, str], cwd: str | None, section: str, key: str) -> Any:
    """The value in the strongest settings file that has one."""
    strongest_first = (
        Path(env.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or _SYSTEM / "settings.json"),
        *([Path(cwd, ".qwen", "settings.json")] if cwd else []),
        home(env, cwd) / "settings.json",
        Path(env.get("QWEN_CODE_SYSTEM_DEFAULTS_PATH") or _SYSTEM / "system-defaults.json"),
    )
    return first_setting(strongest_first, section, key)


@dataclass
class Opened:
    """A live process's own record of the conversation that it has open."""

    started_at: float
    pid: int
    native_id: str
    cwd: str
    path: Path


def opened(paths: Iterable[Path]) -> Iterator[Opened]:
    """The records in these files of `sessions/` whose processes are still alive."""
    for path in paths:
        match object_at(path):
            case {"pid": int(pid), "startedAt": int(at), "sessionId": str(native_id), "cwd": str(cwd)}:
                if abs(at) < 2**53 and is_alive(pid, at / 1000):
                    yield Opened(at / 1000, pid, native_id, cwd, path)


def as_pasted(image: str, output: Path, name: str) -> str:
    """The mention of a copy of an image. Qwen Code reads none outside the project but those that were
    pasted, and it tidies their folder itself."""
    (copy := output / "tmp" / "clipboard" / f"clipboard-{name}{Path(image).suffix}").parent.mkdir(
        parents=True, exist_ok=True
    )
    shutil.copy(image, copy)
    return "@" + re.sub(r"[^\w/.-]", r"\\\g<0>", str(copy))


def commands(home: Path, project: Path) -> list[Command]:
    """The commands and skills that a message can run. Of two with one name, the later counts."""
    found = []
    for folder in (*sorted(home.glob("extensions/*")), home, project / ".qwen"):
        names = {path: path.parent.name for path in folder.glob("skills/*/SKILL.md")}
        for path in (*folder.glob("commands/**/*.toml"), *folder.glob("commands/**/*.md")):
            names[path] = ":".join(path.relative_to(folder / "commands").with_suffix("").parts)
        for path, name in names.items():
            with suppress(OSError):
                described = _DESCRIPTION.search(path.read_text("utf-8-sig", errors="replace"))
                found.append(Command(name, described[1] if described else ""))
    return [*found, *_BUILT_IN]

"""The commands that a message can run in Gemini CLI: its own, the user's and the project's."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from roost.model.session import Command
from roost.providers.fields import text_in

# The others open a dialog, or print what only the terminal shows.
_BUILT_IN = (
    Command("clear", "Start a new conversation"),
    Command("compress", "Replace the context with a summary"),
    Command("init", "Study the project and write its GEMINI.md"),
    Command("plan", "Switch to plan mode"),
)


def listed(home: Path, project: Path) -> list[Command]:
    """The commands in Gemini's `home`, in the project and built in.

    Of two with one name, the later counts.
    """
    folders = [*sorted(home.glob("extensions/*")), home, project / ".gemini"]
    return [*(command for folder in folders for command in _defined_in(folder)), *_BUILT_IN]


def _defined_in(folder: Path) -> Iterator[Command]:
    for path in (folder / "commands").rglob("*.toml"):
        with suppress(OSError, ValueError):
            name = ":".join(path.relative_to(folder / "commands").with_suffix("").parts)
            yield Command(name, text_in(tomllib.loads(path.read_text("utf-8-sig")).get("description")))

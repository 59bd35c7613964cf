"""The demo's commands: its own, and the project's, which are Markdown files in `.demo/commands`."""

import re
from pathlib import Path

BUILT_IN = {
    "clear": "Begin a new conversation",
    "compact": "Empty the context meter",
    "exit": "End the demo",
}


def named_in(text: str) -> str | None:
    """The command that a message asks for. A path such as `/etc/hosts` is none."""
    found = re.match(r"/([^\s/]+)(\s|$)", text)
    return found[1] if found else None


def descriptions() -> dict[str, str]:
    return {path.stem: _read(path)[0] for path in _files()} | BUILT_IN


def prompt(text: str) -> str:
    """What a message stands for: the text of the project's command that it names, or else itself."""
    return next((_read(path)[1] for path in _files() if path.stem == named_in(text)), text)


def _files() -> list[Path]:
    return list(filter(Path.is_file, Path(".demo/commands").glob("*.md")))


def _read(path: Path) -> tuple[str, str]:
    """The description and the text of a command's file."""
    whole = path.read_text("utf-8-sig", "replace")
    front, text = whole.split("---\n", 2)[1:] if re.match(r"(?s)---\n.*\n---\n", whole) else ("", whole)
    described = re.search(r"(?m)^description: *(.*)", front)
    return described[1] if described else "", text.strip()

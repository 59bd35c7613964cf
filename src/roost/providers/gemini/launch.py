"""Gemini CLI's command line. Roost adds only the choice of a conversation, to know its transcript."""

import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from roost.model import wire
from roost.providers.base import Launch
from roost.providers.gemini import files
from roost.providers.gemini.conversation import Place
from roost.providers.gemini.history import GeminiHistory
from roost.terminal.spec import Spec

_SUBCOMMANDS = {"mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma"}
_CHOOSING = {"--resume", "-r", "--session-id", "--session-file"}
_HEADLESS = {"--prompt", "-p"}
_FIRST_RUN_ONLY = {
    *_CHOOSING,
    *_HEADLESS,
    "--prompt-interactive",
    "-i",
    "--output-format",
    "-o",
    "--worktree",
    "-w",
}
_SWITCHES = {
    *("--debug", "-d", "--skip-trust", "--sandbox", "-s", "--yolo", "-y", "--screen-reader", "--raw-output"),
    "--accept-raw-output-risk",
}


def is_headless(args: list[str]) -> bool:
    return any(_name(option) in _HEADLESS for option in _options(args))


def plan(launch: Launch) -> Spec:
    place = Place(str(files.projects(launch.env)), time.time())
    args = launch.args
    if launch.resume:
        kept = [word for option in _options(args) if _name(option) not in _FIRST_RUN_ONLY for word in option]
        args = [*_continuing(launch, place), *kept]
    elif chosen := next((option for option in _options(args) if _name(option) in _CHOOSING), None):
        if _name(chosen) == "--session-id":
            place.native_id = chosen[-1].rpartition("=")[2]
    elif not args or args[0] not in _SUBCOMMANDS:
        args = [*_fresh(place), *args]
    steers = files.setting(launch.env, launch.cwd, "experimental", "modelSteering") is True
    launch.memory.update(place=wire.to_builtins(place), steers=steers, headless=is_headless(args))
    return Spec([launch.program, *args], launch.cwd, launch.env)


def _fresh(place: Place) -> list[str]:
    place.native_id = str(uuid.uuid4())
    return ["--session-id", place.native_id]


def _continuing(launch: Launch, place: Place) -> list[str]:
    assert launch.resume
    own = files.transcript_of(Path(place.root), launch.resume)
    path = own or Path(launch.transcript_path or "")
    if not path.is_file() or not _has_prompt(path):  # Gemini refuses to resume it
        return _fresh(place)
    if own is None:  # an imported file, which Gemini continues as a copy
        return ["--session-file", str(path)]
    place.native_id, place.path = launch.resume, str(path.with_suffix(".jsonl"))
    place.size_at_launch = path.stat().st_size if path.suffix == ".jsonl" else 0
    return ["--resume", launch.resume]


def _has_prompt(path: Path) -> bool:
    return any(item.kind == "user" for batch in GeminiHistory().read(str(path), None) for item in batch.items)


def _name(option: list[str]) -> str:
    return option[0].partition("=")[0]


def _options(args: list[str]) -> Iterator[list[str]]:
    """Each option with its value, without the words of a first prompt."""
    for at, word in enumerate(args):
        if word == "--":
            return
        if word.startswith("-"):
            value = args[at + 1 : at + 2] if word not in _SWITCHES and "=" not in word else []
            yield [word, *(each for each in value if not each.startswith("-"))]

"""Gemini CLI's command line. Roost adds only the choice of a conversation, to know its transcript."""

import asyncio
import time
import uuid
from itertools import takewhile
from pathlib import Path

from roost.model import wire
from roost.model.errors import Conflict
from roost.providers.base import Launch
from roost.providers.driving.arguments import Flags
from roost.providers.fields import object_in, objects_in
from roost.providers.gates import Gate
from roost.providers.gemini import files
from roost.providers.gemini.conversation import Whereabouts
from roost.providers.gemini.history import GeminiHistory
from roost.providers.transcript import records
from roost.terminal.spec import Spec

_CHOOSING = "--resume --session-id --session-file"
_SHORT = {"-r": "--resume", "-p": "--prompt", "-i": "--prompt-interactive", "-o": "--output-format"}
FLAGS = Flags(
    switches="--debug --skip-trust --sandbox --yolo --screen-reader --raw-output --accept-raw-output-risk",
    once=f"{_CHOOSING} --prompt --prompt-interactive --output-format --worktree --delete-session",
    headless="--prompt",
    subcommands="mcp extensions extension skills skill hooks hook gemma models",
    errands="""--acp --experimental-acp --list-extensions -l --list-models --list-sessions
        --delete-session""",
    short=_SHORT | {"-w": "--worktree", "-d": "--debug", "-s": "--sandbox", "-y": "--yolo"},
)
GATES = {
    "default": Gate("ask", "--approval-mode default"),
    "plan": Gate("ask", "--approval-mode plan"),
    "auto_edit": Gate("edit", "--approval-mode auto_edit"),
    "yolo": Gate("full", "--approval-mode yolo"),
}


def plan(launch: Launch) -> Spec:
    args, env, place = launch.args, launch.env, Whereabouts(str(files.projects(launch.env)), time.time())
    if launch.resume:
        args = [*_continuing(launch, place), *FLAGS.on_resume(args)]
    elif chosen := FLAGS.split(args).find(*_CHOOSING.split()):
        place.native_id = chosen.value if chosen.name == "--session-id" else None
    elif not FLAGS.subcommand(args):
        args = [*_fresh(place), *args]
    steers = files.setting(env, launch.cwd, "experimental", "modelSteering") is True
    launch.memory.update(place=wire.to_builtins(place), steers=steers, headless=FLAGS.is_headless(args))
    launch.memory["keys"] = files.bound_keys(env)  # Gemini too reads them only at its start
    return Spec([launch.program, *args], launch.cwd, env)


async def prepare_fork(launch: Launch) -> None:
    """Copy the transcript for a fork. Gemini CLI has no flag to fork, but continues any file as a copy."""
    original, copy = Path(launch.transcript_path or ""), launch.folder.path / "fork.jsonl"
    if original.suffix != ".jsonl" or not original.is_file():
        raise Conflict("The agent no longer has this conversation in a form that it can fork.")
    await asyncio.to_thread(_copy, original, copy, launch.before.id if launch.before else None)
    launch.transcript_path = str(copy)


def _copy(original: Path, copy: Path, end: str | None) -> None:
    """Copy a transcript as it was just before the message with the id `end`."""
    with original.open("rb") as source, copy.open("wb") as target:
        for record in filter(None, records(source)):
            if end and record.get("id") == end:
                return
            listed = objects_in(object_in(record.get("$set")).get("messages"))
            if is_last := any(end and message.get("id") == end for message in listed):
                record["$set"]["messages"] = list(takewhile(lambda message: message["id"] != end, listed))
            target.write(wire.encode(record) + b"\n")
            if is_last:
                return
    if end:
        raise Conflict("The agent's transcript does not have that message. Choose another.")


def _fresh(place: Whereabouts) -> list[str]:
    place.native_id = str(uuid.uuid4())
    return ["--session-id", place.native_id]


def _continuing(launch: Launch, place: Whereabouts) -> list[str]:
    assert launch.resume
    own = None if launch.fork else files.transcript_of(Path(place.root), launch.resume)
    path = own or Path(launch.transcript_path or "")
    if not path.is_file() or not _has_prompt(path):  # Gemini refuses to resume it
        return _fresh(place)
    if own is None:  # a fork or an imported file, which Gemini continues as a copy
        place.copy_of = str(path)
        return ["--session-file", str(path)]
    place.native_id, place.path = launch.resume, str(path.with_suffix(".jsonl"))
    place.size_at_launch = path.stat().st_size if path.suffix == ".jsonl" else 0
    return ["--resume", launch.resume]


def _has_prompt(path: Path) -> bool:
    return any(item.kind == "user" for batch in GeminiHistory().read(str(path), None) for item in batch.items)

"""Qwen Code's command line, with the two files of its dual output added for this launch only."""

import asyncio
import os
import time
import uuid
from pathlib import Path

from roost.model import wire
from roost.model.errors import Conflict
from roost.model.session import Setting
from roost.providers.base import Launch
from roost.providers.driving.arguments import Flags
from roost.providers.fields import text_or_none
from roost.providers.gates import Gate
from roost.providers.qwen import files
from roost.providers.transcript import records
from roost.system.files import write_private
from roost.terminal.spec import Spec

EVENTS, INPUT = "new-events.jsonl", "input.jsonl"
_CHOOSING = "--resume --continue --session-id"


class QwenFlags(Flags):
    def is_headless(self, args: list[str]) -> bool:
        # A prompt without an option is answered once, as with `--prompt`.
        line = self.split(args)
        is_asked = line.positional and not (self.subcommand(args) or line.find("--prompt-interactive"))
        return bool(is_asked) or super().is_headless(args)


FLAGS = QwenFlags(
    switches="""--telemetry --telemetry-log-prompts --debug --bare --safe-mode --insecure --chat-recording
        --sandbox --yolo --acp --experimental-lsp --restore-ask-user-question --list-extensions --continue
        --openai-logging --screen-reader --include-partial-messages --fork-session""",
    lists="""--fallback-model --allowed-mcp-server-names --allowed-tools --extensions --include-directories
        --add-dir --core-tools --exclude-tools --disabled-slash-commands""",
    once=f"""{_CHOOSING} --fork-session --prompt --prompt-interactive --worktree --input-format
        --output-format --include-partial-messages --json-schema""",
    headless="--prompt --input-format=stream-json",
    subcommands="auth board channel extensions hooks mcp review sandbox serve sessions update",
    errands="--acp --experimental-acp --list-extensions",
    short={"-r": "--resume", "-c": "--continue", "-p": "--prompt", "-i": "--prompt-interactive"}
    | {"-o": "--output-format", "-e": "--extensions", "-l": "--list-extensions", "-d": "--debug"}
    | {"-s": "--sandbox", "-y": "--yolo"},
)
MODES = [Setting("default", "Manual"), Setting("auto-edit", "Accept edits"), Setting("plan", "Plan")]
MODES += [Setting("auto", "Auto")]
GATES = {
    "default": Gate("ask", "--approval-mode default"),
    "plan": Gate("ask", "--approval-mode plan"),
    "auto-edit": Gate("edit", "--approval-mode auto-edit"),
    "auto": Gate("auto", "--approval-mode auto"),
    "yolo": Gate("full", "--approval-mode yolo"),
}


def plan(launch: Launch) -> Spec:
    env, cwd, folder = launch.env, os.path.realpath(launch.cwd), launch.folder.path.absolute()
    args, native_id = FLAGS.on_resume(launch.args) if launch.resume else launch.args, launch.resume
    line, output = FLAGS.split(args), files.output(env, cwd)
    # It has one dual output. The user's own stays theirs.
    is_taken = bool(line.find("--json-file", "--json-fd", "--input-file")) or any(
        files.setting(env, cwd, "dualOutput", key) for key in ("jsonFile", "inputFile")
    )
    own = []
    if native_id:
        path, kept = files.transcript(output, cwd, native_id), Path(launch.transcript_path or "")
        if kept.is_file() and not path.exists():  # an imported file, or one of a folder that has moved
            _copy(kept, path, cwd, None)
        own = ["--resume" if path.exists() else "--session-id", native_id]
    elif FLAGS.is_headless(args) and not line.find(*_CHOOSING.split()):
        own = ["--session-id", native_id := str(uuid.uuid4())]
    if FLAGS.converses(args) and not is_taken:
        write_private(folder / INPUT, b"")
        own += ["--json-file", str(folder / EVENTS), "--input-file", str(folder / INPUT)]
    chosen = line.find("--approval-mode")
    mode = chosen.value if chosen else "yolo" if line.find("--yolo") else None
    launch.memory.update(
        home=str(files.home(env, cwd)),
        output=str(output),
        launched_at=time.time(),
        has_interface=FLAGS.converses(args),
        is_taken=is_taken,
        mode=mode or text_or_none(files.setting(env, cwd, "tools", "approvalMode")),
        chosen=(native_id, cwd) if native_id else None,
    )
    return Spec([launch.program, *own, *args], launch.cwd, env)


async def prepare_fork(launch: Launch) -> None:
    """Copy the transcript for a fork.

    Its own `--fork-session` copies only a whole conversation, and only within one folder.
    """
    original, cwd = Path(launch.transcript_path or ""), os.path.realpath(launch.cwd)
    launch.resume, launch.transcript_path = str(uuid.uuid4()), None
    if original.is_file():
        copy = files.transcript(files.output(launch.env, cwd), cwd, launch.resume)
        await asyncio.to_thread(_copy, original, copy, cwd, launch.before.id if launch.before else None)


def _copy(original: Path, copy: Path, cwd: str, end: str | None) -> None:
    """Copy a transcript as it was just before the record `end`. A new id makes it a fork, marked as
    Qwen Code marks its own."""
    lines = []
    with original.open("rb") as file:
        for record in filter(None, records(file)):
            if end and record.get("uuid") == end:
                break
            if record.get("sessionId") != copy.stem:
                record["forkedFrom"] = {
                    "sessionId": record.get("sessionId"),
                    "messageUuid": record.get("uuid"),
                }
            lines.append(wire.encode(record | {"sessionId": copy.stem, "cwd": cwd}) + b"\n")
        else:
            if end:
                raise Conflict("The agent's transcript does not have that message. Choose another.")
    copy.parent.mkdir(parents=True, exist_ok=True)
    write_private(copy, b"".join(lines))

"""Records golden cases from the real agents: `python -m tests.golden.record claude/turn ...`.

No driver runs, so a recording holds only what the agent itself did: its output, its OSC 7501 reports, its
hook events and its files, each with the time. Write the case's `expected.txt` by looking at what it did.
"""

import asyncio
import codecs
import json
import re
import shutil
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from roost.providers import registry
from roost.providers.base import Launch
from roost.terminal.folder import RuntimeFolder
from roost.terminal.runtime import Runtime
from tests.golden.cases import CASES, READY, SETTINGS, See, change_settings
from tests.rig import more_agents, network
from tests.rig.roost import CHECKOUT, TOOLS, Roost
from tests.rig.waiting import PATIENCE

FOLDER = "/scratch"
"""Stands for the folder in which a case is recorded or replayed."""

_FILES = (
    ".claude/projects/**/*.json*",
    ".claude/sessions/*.json",
    ".gemini/tmp/*/.project_root",
    ".gemini/tmp/**/*.json*",
    ".qwen/projects/*/chats/*.jsonl",
    "../roost/*/golden/new-events.jsonl",
)
_LONGEST_TEXT = 500


class Recorder:
    def __init__(self, runtime, home):
        self.signals, self._home, self._files = [], home, {}
        decode, feed = codecs.getincrementaldecoder("utf-8")().decode, runtime.screen.feed
        runtime.screen.feed = lambda data: self.note(output=decode(data)) or feed(data)
        runtime.start(self)

    def note(self, **signal):
        self.signals.append({"at": round(time.time(), 3), **signal})

    def on_status(self, status):
        self.note(status=asdict(status))

    def on_side(self, record):
        self.note(side=asdict(record) | {"data": record.data.decode()})

    def on_screen(self, *_):
        pass

    on_caught_up = on_exit = on_screen

    async def watch_files(self):
        while await asyncio.sleep(0.03, True):
            for path in (path for pattern in _FILES for path in self._home.glob(pattern)):
                name, text = str(path.relative_to(self._home)), path.read_text()
                before = self._files.get(name, "")
                if text != before and path.suffix != ".jsonl":
                    self.note(file=name, text=text)
                elif text != before and text.endswith("\n"):
                    self.note(
                        file=name, lines=[_brief(json.loads(x)) for x in text[len(before) :].splitlines()]
                    )
                else:
                    continue
                self._files[name] = text


def _brief(value):
    """Without the agent's own prompts, which its transcript quotes at length."""
    match value:
        case {"type": "attachment", "attachment": {"type": kind}} if not kind.startswith(("queued", "hook")):
            return {key: value[key] for key in ("type", "uuid", "parentUuid")} | {
                "attachment": {"type": kind}
            }
        case {"type": str(kind)} if kind.startswith("api-request"):
            return {key: value[key] for key in ("type", "uuid", "parentUuid") if key in value}
        case dict():
            return {key: _brief(inner) for key, inner in value.items()}
        case list():
            return [_brief(inner) for inner in value]
    return value[:20] if isinstance(value, str) and len(value) > _LONGEST_TEXT else value


async def play(runtime, steps):
    for step in steps:
        if isinstance(step, str):
            runtime.write(step.encode())
        elif isinstance(step, See):
            deadline = time.monotonic() + PATIENCE
            while step.text not in runtime.screen.text():
                assert time.monotonic() < deadline, runtime.screen.text()
                await runtime.screen_change(0.2)
        else:
            await asyncio.sleep(step)


async def record(name, roost):
    agent, case = name.partition("/")[0], CASES[name]
    settings = roost.user_home / SETTINGS[agent]
    if agent == "qwen":  # it draws its whole screen for each step of the spinner, so that is kept bare
        more_agents.qwen(roost)
        roost.env["NO_COLOR"] = "1"
        bare = {"hideBanner": True, "hideTips": True, "useTerminalBuffer": False}
        change_settings(settings, ui=bare, tools={"useRipgrep": False})
    change_settings(settings, **case.settings)
    (roost.work / ".claude/commands").mkdir(parents=True)
    (roost.work / ".claude/commands/deploy.md").write_text("Deploy it. $ARGUMENTS")
    (folder := RuntimeFolder(roost.home.runtimes / "golden")).create()
    launch = Launch(shutil.which(agent, path=roost.env["PATH"]), [], str(roost.work), roost.env, folder)
    runtime = await Runtime.launch(folder, registry.load()[agent].plan(launch))
    recorder = Recorder(runtime, roost.user_home)
    recorder.note(memory=launch.memory, pid=runtime.pid)
    watching = asyncio.create_task(recorder.watch_files())
    await play(runtime, [*READY[agent], *case.steps, 2])
    watching.cancel()
    recorder.note(screen=runtime.screen.text())
    text = "".join(json.dumps(signal, ensure_ascii=False) + "\n" for signal in recorder.signals)
    text = re.sub(r'\\"pidDomain\\":[^,]*,', "", text)  # it names the machine
    for path in (roost.folder, TOOLS.resolve(), CHECKOUT):
        in_a_name = re.sub(r"\W|_", "-", str(path))  # as Claude Code names a project's folder
        text = text.replace(str(path), FOLDER).replace(in_a_name, "-scratch")
    (Path(__file__).parent / name).mkdir(parents=True, exist_ok=True)
    (Path(__file__).parent / name / "signals.jsonl").write_text(text)
    await runtime.release()


if __name__ == "__main__":
    network.isolate()
    for case_name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch, Roost(Path(scratch)) as scratch_roost:
            asyncio.run(record(case_name, scratch_roost))

"""Records Codex's golden cases from the real program: `python -m tests.golden.codex.record allowed ...`.

No driver runs. Beside the TUI's output and its OSC 7501 reports, a recording holds what the app-server told a
second client, and the rollouts as they were left. Write the case's `expected.txt` by looking at what it did.
"""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

from roost.providers import registry
from roost.providers.base import Launch
from roost.providers.codex.arguments import SOCKET
from roost.providers.codex.rpc import connected
from roost.terminal.folder import RuntimeFolder
from roost.terminal.runtime import Runtime
from tests.golden.cases import ENTER, ESCAPE, See
from tests.golden.record import FOLDER, Recorder, _brief, play
from tests.rig import network
from tests.rig.roost import CHECKOUT, TOOLS, Roost


def say(text):
    return [f"\x1b[200~{text}\x1b[201~{ENTER}"]


SERVER = '@@tool exec_command {"cmd":"sleep 6; echo over","yield_time_ms":250} ;; @@say Started.'
PLAN = "@@say <proposed_plan>\n# Plan\n1. Look\n</proposed_plan>"
REFUSING = """
[[hooks.UserPromptSubmit]]
hooks = [{type = "command", command = "grep -q forbidden && echo 'No such words' >&2 && exit 2; exit 0"}]
"""
CASES = {
    "allowed": [*say("@@sudo touch a ;; @@say Ran."), See("Would you like to run"), 1.5, "y", See("• Ran.")],
    "interrupted": [*say("@@slow 30"), See("line-01"), ESCAPE],
    "plan": ["\x1b[Z", 1, *say(PLAN), See("Implement this plan?"), 1.5, ESCAPE],
    "retrying": [*say("@@error 429"), 4, *say("@@error 500"), 9, ESCAPE],
    "background": [*say(SERVER), See("• Started."), 8],
    "refused": [*say("forbidden"), 3, *say("@@say Next."), See("• Next.")],
    "rewound": [
        *(*say("@@say One."), See("• One."), 1, *say("@@say Two."), See("• Two."), 1),
        *(ESCAPE, See("esc again"), ESCAPE, 1.5, ENTER, 3, "\x15", *say("@@say Three."), See("• Three.")),
    ],
}


async def note_server(rpc, recorder):
    while message := await rpc.inbox.get():
        recorder.note(server=_brief(message))


async def record(name, roost):
    with (roost.user_home / ".codex/config.toml").open("a") as config:
        config.write(REFUSING * (name == "refused"))
    (folder := RuntimeFolder(roost.home.runtimes / "golden")).create()
    launch = Launch(shutil.which("codex", path=roost.env["PATH"]), [], str(roost.work), roost.env, folder)
    runtime = await Runtime.launch(folder, registry.load()["codex"].plan(launch))
    recorder = Recorder(runtime, roost.user_home)
    if name == "refused":
        await play(runtime, [See("Hooks need review"), 1, "2", 1, ENTER])
    while "" not in runtime.progress.statuses or "..." not in runtime.screen.title:
        await runtime.screen_change(0.2)
    async with connected(folder.socket_path(SOCKET)) as rpc:
        [thread] = (await rpc.call("thread/loaded/list"))["data"]
        await rpc.call("thread/read", threadId=thread, includeTurns=True)
        await rpc.call("thread/resume", threadId=thread, excludeTurns=True)
        recorder.note(thread=thread)
        noting = asyncio.create_task(note_server(rpc, recorder))
        await play(runtime, [1, *CASES[name], 2])
        noting.cancel()
    for path in sorted(roost.user_home.glob(".codex/sessions/**/*.jsonl")):
        lines = [_brief(json.loads(line)) for line in path.read_text().splitlines()]
        recorder.note(file=str(path.relative_to(roost.user_home)), lines=lines)
    recorder.note(screen=runtime.screen.text())
    text = "".join(json.dumps(signal, ensure_ascii=False) + "\n" for signal in recorder.signals)
    for path in (roost.folder, TOOLS.resolve(), CHECKOUT):
        text = text.replace(str(path), FOLDER)
    (Path(__file__).parent / name).mkdir(exist_ok=True)
    (Path(__file__).parent / name / "signals.jsonl").write_text(text)
    await runtime.release()


if __name__ == "__main__":
    network.isolate()
    for case_name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch, Roost(Path(scratch)) as scratch_roost:
            asyncio.run(record(case_name, scratch_roost))

"""Pi, and its fork Selesai, in their real TUI.

A bundled `extension`, loaded for one launch, speaks the bridge protocol. It streams text, tells the
state and carries out commands, but passes the session's entries on as they are: one reader, in
`records`, makes the items of both a live session and a past one. Nothing is typed but the answer
to the question of `trust`.
"""

import asyncio
from dataclasses import replace
from pathlib import Path

from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, EXTRAS, HOSTED, Launch, Provider
from roost.providers.bridge import bridged
from roost.providers.driving.box import InputBox
from roost.providers.pi import arguments, forking, offers
from roost.providers.pi.driver import PiDriver
from roost.providers.pi.history import PiHistory
from roost.providers.reporter import Reporter as Reporter
from roost.terminal.runtime import Runtime as Runtime
from roost.terminal.spec import Spec

_EXTENSION = Path(__file__).with_name("extension")


class Pi(Provider):
    info = ProviderInfo(
        name="pi",
        title="Pi",
        description="A minimal, extensible coding agent",
        command="pi",
        install_hint="npm install -g @earendil-works/pi-coding-agent",
        support="verified",
        tested_version="1.10.0",
        capabilities=[
            *(each for each in CHAT + EXTRAS if each not in ("approve", "todos")),
            *("resume", "fork", "fork_at", *HOSTED),
        ],
        notes=[
            "Pi runs commands without asking, and Roost adds no gate.",
            "Its pickers, and an extension's editor or own screen, show as blocked and need the terminal.",
            "Pi has no to-do list, subagents, background commands or MCP forms, and tells no plan limits.",
            "The modes are Pi's thinking levels.",
            "A message can run `/new`, `/compact`, `/reload`, `/quit` and your commands. `!` is plain text.",
            "Pi does not say when an extension swallows a message, so that one becomes unconfirmed.",
            "History follows `sessionDir`, in a project if Pi has its trust on record. Use `roost import` "
            "for what was kept in a `--session-dir` outside Roost.",
            "A `pi` outside Roost that has written nothing yet may have any earlier conversation of its "
            "folder open, so none of those is resumed until it writes or ends.",
        ],
    )
    history = PiHistory("pi")
    input_box = InputBox()
    flags = arguments.FLAGS
    driver_type = PiDriver
    inside_marker = "PI_CODING_AGENT"
    modes = offers.MODES
    list_models = staticmethod(offers.list_models)
    home_variables: tuple[str, ...] = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")
    parent_markers: tuple[str, ...] = (
        *("AI_AGENT", "PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE"),
        *("PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL", "OSC7577_TOKEN"),
    )

    async def prepare_fork(self, launch: Launch) -> None:
        if launch.before and launch.transcript_path and (source := Path(launch.transcript_path)).is_file():
            copy = launch.folder.path.absolute() / "fork.jsonl"
            await asyncio.to_thread(forking.copy_before, source, launch.before.id, copy)
            launch.transcript_path = str(copy)

    def plan(self, launch: Launch) -> Spec:
        if self.flags.subcommand(launch.args[:1]):
            return super().plan(launch)
        installed = {file.name: launch.folder.install(file) for file in _EXTENSION.glob("*.js")}
        argv = [launch.program, "-e", str(installed["roost.js"]), *arguments.for_launch(launch)]
        return bridged(argv, launch)


class Selesai(Pi):
    info = replace(
        Pi.info,
        name="selesai",
        title="Selesai",
        description="A fork of Pi",
        command="selesai",
        install_hint="npm install -g @selesai/code",
        support="unverified",
        tested_version=None,
        notes=[
            "Never run against the real program: it is hosted exactly as Pi is, and has Pi's limits.",
            "An imported file counts as Selesai's only if it lies under a `.selesai` folder.",
        ],
    )
    history = PiHistory("selesai")
    home_variables = ("SELESAI_CODING_AGENT_DIR", "SELESAI_CODING_AGENT_SESSION_DIR")


PROVIDERS = [Pi(), Selesai()]

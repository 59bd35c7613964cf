"""OpenCode in its real TUI, through its HTTP and event API, on a port with a password for one launch.

The API's client is a bundled TUI `plugin`, loaded for that launch, which speaks the bridge protocol.
Only the TUI knows which conversation it shows and which agent and model are selected, and events that
pass through the holder outlast the daemon. One reader, in `parts`, makes the items of both a live
session and a past one. Nothing is ever typed.
"""

from typing import Any

from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, HostedDriver, Launch, Provider
from roost.providers.opencode import launching
from roost.providers.opencode.driver import OpenCodeDriver
from roost.providers.opencode.history import OpenCodeHistory
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Spec


class OpenCode(Provider):
    info = ProviderInfo(
        name="opencode",
        title="OpenCode",
        description="An open-source coding agent for any model",
        command="opencode",
        install_hint="npm install -g opencode-ai",
        support="verified",
        tested_version="1.19.5",
        capabilities=[*CHAT, "resume", "fork", "terminal", "screen", "stop"],
        notes=[
            "The modes are its primary agents. A message uses the agent and model selected in the terminal.",
            "A message can run `/new`, `/compact`, your own commands and `!COMMAND`. `@FILE` is plain text.",
            "Roost follows the conversation that the terminal shows. One that you leave during its turn "
            "goes on unseen, approvals included, until you switch back.",
            "Its API listens on loopback with a password for this launch, which its own commands inherit.",
            "With `--pure`, `--mini` or a subcommand such as `run` or `attach`, only the terminal works.",
            "After `/undo` the chat keeps what was undone.",
            "`roost import` reads what `opencode export` prints. Run `opencode import` first to resume it.",
        ],
    )
    history = OpenCodeHistory()
    parent_markers = ("AGENT", "OPENCODE", "OPENCODE_PID")

    def is_headless(self, args: list[str]) -> bool:
        return launching.is_headless(args)

    def plan(self, launch: Launch) -> Spec:
        return launching.plan(launch)

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        return OpenCodeDriver(report, runtime, memory)


PROVIDERS = [OpenCode()]

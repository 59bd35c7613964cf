"""Any agent that speaks the Agent Client Protocol, as a session without a terminal.

The holder owns the agent's pipes, so a turn or an approval outlives the daemon. The official SDK builds
and checks every message. Its connection class is not used: that keeps open requests in memory and counts
their ids from zero, and neither survives a restart. In `rpc` an id says what its request was for.

The SDK takes over a second to import, so `prepare` loads it in a thread when a session first needs it.
"""

import asyncio
import secrets
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module, resources
from typing import Any

from roost.model import wire
from roost.model.errors import Invalid
from roost.model.provider import ProviderInfo
from roost.providers.base import HostedDriver, Launch, Provider
from roost.providers.copilot.history import CopilotHistory
from roost.providers.custom import describe
from roost.providers.custom.definition import Definition, words
from roost.providers.opencode.history import OpenCodeHistory
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime
from roost.terminal.spec import Spec

_OWN_KEYS = {"tested", "lacks", "notes"}
_HISTORIES = {"kilo-acp": OpenCodeHistory("kilo"), "copilot-acp": CopilotHistory()}
"""Of the agents that have no other provider to read theirs."""


class Acp(Provider):
    """The provider for any ACP agent, whose command is given at the launch."""

    info = ProviderInfo(
        name="acp",
        title="ACP agent",
        description="Any agent that speaks the Agent Client Protocol, without a terminal",
        kind="headless",
        capabilities=[
            *("send", "approve", "interrupt", "models", "modes", "resume", "stop"),
            *("commands", "images", "context", "todos"),
        ],
        support="verified",
        takes_command=True,
        notes=[
            "There is no terminal; `roost screen` shows the agent's log. A card asks for any sign-in.",
            "Models, modes, commands, images, context and resume are there only if the agent offers them.",
            "The protocol has no way back to an earlier message. Gemini CLI lists only its own commands.",
            "The protocol has no mid-turn queue, so there is no send now.",
            "Behind a proxy, OpenCode and Kilo get 127.0.0.1 added to `NO_PROXY`, for their own servers.",
            "A message enters the chat once the agent reacts. Retries and background work do not show.",
        ],
    )
    home_variables: tuple[str, ...] = (
        *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "GEMINI_CLI_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"),
        *("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DB", "KILO_CONFIG", "KILO_CONFIG_DIR"),
        *("COPILOT_HOME", "QWEN_HOME", "QWEN_RUNTIME_DIR", "CLINE_DIR", "CLINE_DATA_DIR", "VIBE_HOME"),
        *("KILO_DB", "PI_CONFIG_DIR", "PI_CODING_AGENT_DIR"),
    )

    async def prepare(self) -> None:
        await asyncio.to_thread(import_module, "roost.providers.acp.driver")

    def plan(self, launch: Launch) -> Spec:
        if not launch.args:
            raise Invalid("An ACP agent needs its command, as in: roost new acp -- opencode acp")
        launch.memory.update(run=secrets.token_hex(4), opening={"resume": launch.resume})
        env = dict(launch.env)
        # These call a server of their own, and would do so through the proxy.
        if launch.args[0].endswith(("opencode", "kilo")) and env.keys() & {"HTTP_PROXY", "http_proxy"}:
            spared = env.get("no_proxy") or env.get("NO_PROXY") or "localhost"
            env["NO_PROXY"] = env["no_proxy"] = spared if spared == "*" else f"{spared},127.0.0.1"
        return Spec(launch.args, launch.cwd, env, pty=False)

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        from roost.providers.acp.driver import AcpDriver

        return AcpDriver(report, runtime, memory)


class Preset(Acp):
    """The provider for one ACP agent whose command is known: built in, or from a user's file."""

    gives_way = True

    def __init__(
        self,
        name: str,
        definition: Definition,
        tested: str | None = None,
        lacks: str = "",
        notes: Sequence[str] = (),
    ) -> None:
        self._definition, self.history = definition, _HISTORIES.get(name)
        self.info = replace(
            describe(name, definition, [each for each in Acp.info.capabilities if each not in lacks.split()]),
            kind="headless",
            description=definition.description or f"Runs `{' '.join(words(definition.command))}` over ACP",
            support="verified" if tested else "unverified",
            tested_version=tested,
            notes=list(notes),
        )

    def plan(self, launch: Launch) -> Spec:
        args = [launch.program, *words(self._definition.command)[1:], *launch.args]
        return super().plan(replace(launch, args=args, env=launch.env | self._definition.env))


def _presets() -> list[Provider]:
    tables = tomllib.loads(resources.files(__name__).joinpath("presets.toml").read_text(encoding="utf-8"))
    own = {name: {key: table.pop(key) for key in table.keys() & _OWN_KEYS} for name, table in tables.items()}
    return [Preset(name, wire.convert(table, Definition), **own[name]) for name, table in tables.items()]


PROVIDERS = [Acp(), *_presets()]

"""Qwen Code, in its real TUI.

Its dual output, asked for on the command line, gives it a file of `events` and a file of input. Messages and
answers go through that file, so nothing is typed that could join a draft or meet a dialog. The chat is its
transcript, with text streamed ahead by the events. The state is its title, weighed against both.
"""

from typing import Any

from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, EXTRAS, HOSTED, HostedDriver, Provider
from roost.providers.qwen import launch as launching
from roost.providers.qwen.history import QwenHistory
from roost.providers.reporter import Reporter
from roost.terminal.runtime import Runtime


class Qwen(Provider):
    info = ProviderInfo(
        name="qwen",
        title="Qwen Code",
        description="Alibaba's coding agent",
        command="qwen",
        install_hint="npm install -g @qwen-code/qwen-code",
        support="verified",
        tested_version="0.24.4",
        capabilities=[
            *(each for each in CHAT + EXTRAS if each not in ("models", "rewind")),
            *("resume", "fork", "fork_at", *HOSTED),
        ],
        notes=[
            "Roost offers no choice of model, because Qwen Code saves one for all its sessions. Start it "
            "with `--model`, or send `/model NAME`.",
            "With a dual output of your own (`--json-file`, `--input-file`), Roost can only watch.",
            "A message takes up to half a second to arrive: Qwen Code reads its input no more often.",
            "There is no Edit and retry; Fork from here does the same in a new session.",
            "A denial carries no reason. Subagents' steps and background commands are only in the terminal.",
            "In vim mode, or in another language than English, a change of mode by Shift+Tab does not show.",
        ],
    )
    gives_way = True  # users wrote a `qwen.toml` before it was built in
    history = QwenHistory()
    flags = launching.FLAGS
    plan = staticmethod(launching.plan)
    prepare_fork = staticmethod(launching.prepare_fork)
    home_variables = (
        *("QWEN_HOME", "QWEN_RUNTIME_DIR"),
        *("QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH"),
    )
    parent_markers = (
        *("QWEN_CODE", "QWEN_CODE_SESSION_ID", "QWEN_CODE_PROJECT_DIR", "QWEN_CODE_CLI", "QWEN_CODE_MODEL*"),
        *("QWEN_CODE_AGENT_ID", "QWEN_CODE_PROMPT_ID", "QWEN_CODE_NO_RELAUNCH", "QWEN_CODE_IDE_*"),
    )
    inside_marker = "QWEN_CODE"
    gates = launching.GATES
    project_settings = (".qwen", ".env", ".mcp.json")
    modes = launching.MODES

    def driver(self, report: Reporter, runtime: Runtime, memory: dict[str, Any]) -> HostedDriver:
        from roost.providers.qwen.driver import QwenDriver

        return QwenDriver(report, runtime, memory)


PROVIDERS = [Qwen()]

"""Gemini CLI, in its real TUI.

It has no channel that can be added for one launch: hooks and extensions live in the user's own folder. So
the state is its window title, the chat is its transcript, and messages and answers are keystrokes, each
typed only after a look at the screen. What is not recognised makes the state unknown, with a reason.
"""

from collections.abc import Mapping

from roost.model.health import Check
from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, HOSTED, Provider
from roost.providers.base import HostedDriver as HostedDriver
from roost.providers.base import Launch as Launch
from roost.providers.gemini import files
from roost.providers.gemini import launch as launching
from roost.providers.gemini.conversation import Conversation as Conversation
from roost.providers.gemini.driver import MODELS, MODES, GeminiDriver
from roost.providers.gemini.history import GeminiHistory
from roost.providers.reporter import Reporter as Reporter
from roost.terminal.runtime import Runtime as Runtime
from roost.terminal.spec import Spec as Spec


class Gemini(Provider):
    info = ProviderInfo(
        name="gemini",
        title="Gemini CLI",
        description="Google's coding agent",
        command="gemini",
        install_hint="npm install -g @google/gemini-cli",
        support="verified",
        tested_version="0.72.0",
        capabilities=[*CHAT, "commands", "context", "todos", "dialogs", "resume", "fork", "fork_at", *HOSTED],
        notes=[
            "Text and thinking appear when a response ends. Text that an interrupt cuts off is only in the "
            "terminal, and so are a subagent's steps.",
            "The state is its window title. With that turned off in its settings, only the terminal works.",
            "Send now needs `experimental.modelSteering` in its settings. It waits while a tool call is "
            "open, because Enter could answer its dialog. Gemini CLI acts on it even after an interrupt.",
            "A denial carries no reason. Of its own dialogs only the one for trust is a card.",
            "There is no Edit and retry; Fork from here does the same in a new session.",
            "An image goes as its path, for the model to read: this version leaves out one named with `@`.",
            "It drops a turn that is interrupted, a prompt that fails and a step that is denied. The chat "
            "marks them as undone, though the commands that ran keep their effects.",
            "On a resume it drops earlier prompts that begin with `/` or `?`. The chat cannot mark those, "
            "nor a `/rewind` to before a compression.",
            "After `/resume` in its terminal, the chat follows from the next message on.",
        ],
    )
    history = GeminiHistory()
    flags = launching.FLAGS
    plan = staticmethod(launching.plan)
    prepare_fork = staticmethod(launching.prepare_fork)
    driver_type = GeminiDriver
    home_variables = ("GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
    parent_markers = ("GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_IDE_*", "GEMINI_SESSION_ID")
    inside_marker = "GEMINI_CLI"
    gates = launching.GATES
    project_settings = (".gemini", ".env")
    models, modes = MODELS, MODES

    async def checks(self, env: Mapping[str, str]) -> list[Check]:
        cure = f"Remove that setting from {files.home(env) / 'settings.json'}, or change it with /settings."
        checks = []
        for key, harmful in (("dynamicWindowTitle", False), ("hideWindowTitle", True)):
            if files.setting(env, None, "ui", key) is harmful:
                text = f"`ui.{key}` keeps the state out of its window title, so only its terminal works"
                checks.append(Check(self.info.name, "warning", text, cure))
        return checks


PROVIDERS = [Gemini()]

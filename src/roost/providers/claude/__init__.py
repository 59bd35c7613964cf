"""Claude Code, in its real TUI.

State comes from OSC 7501, and from Claude's status file for the pickers that OSC 7501 leaves out. The
chat is its transcript, with text streamed ahead by a hook. Approvals go through a waiting hook, so the
terminal's dialog stays usable and no key is needed. Messages are typed into its input box.
"""

from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, HOSTED, Provider
from roost.providers.base import HostedDriver as HostedDriver
from roost.providers.base import Launch as Launch
from roost.providers.claude import launch as launching
from roost.providers.claude.driver import ClaudeDriver
from roost.providers.claude.history import ClaudeHistory
from roost.providers.claude.screen import BOX
from roost.providers.reporter import Reporter as Reporter
from roost.terminal.runtime import Runtime as Runtime
from roost.terminal.spec import Spec as Spec


class Claude(Provider):
    info = ProviderInfo(
        name="claude",
        title="Claude Code",
        description="Anthropic's coding agent",
        command="claude",
        install_hint="npm install -g @anthropic-ai/claude-code",
        support="verified",
        tested_version="2.1.358",
        capabilities=[*CHAT, "resume", "fork", *HOSTED],
        notes=[
            "Text streams a line at a time; thinking appears when its response ends.",
            "Claude Code turns a message's tabs into spaces and drops trailing white space.",
            "Model and mode change between turns only, because their keys could answer a dialog.",
            "A background subagent asks in the terminal only while that is open, and then takes no reason.",
            "With hooks turned off (`--bare`), approvals are answered in the terminal.",
        ],
    )
    history = ClaudeHistory()
    flags = launching.FLAGS
    plan = staticmethod(launching.plan)
    driver_type = ClaudeDriver
    input_box = BOX
    home_variables = ("CLAUDE_CONFIG_DIR",)
    parent_markers = (
        *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_EFFORT", "AI_AGENT"),
        *("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_CHILD_SESSION"),
        *("CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_MESSAGING_*"),
    )


PROVIDERS = [Claude()]

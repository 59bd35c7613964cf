"""Claude Code, in its real TUI.

State comes from OSC 7501, and from Claude's status file for the pickers that OSC 7501 leaves out. The
chat is its transcript, with text streamed ahead by a hook. Approvals go through a waiting hook, so the
terminal's dialog stays usable and no key is needed. Messages are typed into its input box. Its own dialogs,
and the choices that no hook tells of, are read from the screen and answered by key.
"""

from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, EXTRAS, HOSTED, Provider
from roost.providers.base import HostedDriver as HostedDriver
from roost.providers.base import Launch as Launch
from roost.providers.claude import launch as launching
from roost.providers.claude import picker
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
        capabilities=[*CHAT, *EXTRAS, "resume", "fork", "fork_at", *HOSTED],
        notes=[
            "Text streams a line at a time; thinking appears when its response ends.",
            "Claude Code turns a message's tabs into spaces and drops trailing white space.",
            "A model or mode chosen in mid-turn is applied when the turn ends.",
            "Commands that only open a panel in the terminal, and MCP prompts, run but are not listed.",
            "Logging in, and pickers such as `/model`, are answered in the terminal.",
            "Plan limits come through the status line: not with your own `--settings`, or a managed one.",
            "If you have no status line, the hint `? for shortcuts` stands in its row, also while you type.",
            "Edit and retry reaches the messages that `/rewind` lists; a fork reaches the others too.",
            "A background subagent asks in the terminal only while that is open, and then takes no reason.",
            "With hooks turned off (`--bare`), approvals are answered in the terminal.",
        ],
    )
    history = ClaudeHistory()
    flags = launching.FLAGS
    plan = staticmethod(launching.plan)
    prepare_fork = staticmethod(launching.prepare_fork)
    driver_type = ClaudeDriver
    input_box = BOX
    inside_marker = "CLAUDECODE"
    models = picker.MODELS
    modes = picker.MODES
    gates = launching.GATES
    project_settings = (
        *(".claude/settings.json", ".claude/settings.local.json", ".mcp.json"),
        *(".claude/agents", ".claude/commands", ".claude/hooks", ".claude/skills"),
    )
    protects_settings = True
    home_variables = ("CLAUDE_CONFIG_DIR",)
    parent_markers = (
        *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_EFFORT", "AI_AGENT"),
        *("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_CHILD_SESSION"),
        *("CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_MESSAGING_*"),
    )


PROVIDERS = [Claude()]

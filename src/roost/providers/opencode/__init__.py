"""OpenCode in its real TUI, through the API that the TUI itself uses inside its process. No port is opened.

The API's client is a bundled TUI `plugin`, loaded for one launch, which speaks the bridge protocol.
Only the TUI knows which conversation it shows and which agent and model are selected, and events that
pass through the holder outlast the daemon. One reader, in `parts`, makes the items of both a live
session and a past one. Nothing is ever typed.
"""

from roost.model.provider import ProviderInfo
from roost.providers.base import CHAT, EXTRAS, HOSTED, Provider
from roost.providers.base import HostedDriver as HostedDriver
from roost.providers.base import Launch as Launch
from roost.providers.opencode import launching, offers
from roost.providers.opencode.driver import OpenCodeDriver
from roost.providers.opencode.history import OpenCodeHistory
from roost.providers.reporter import Reporter as Reporter
from roost.terminal.runtime import Runtime as Runtime
from roost.terminal.spec import Spec as Spec


class OpenCode(Provider):
    info = ProviderInfo(
        name="opencode",
        title="OpenCode",
        description="An open-source coding agent for any model",
        command="opencode",
        install_hint="npm install -g opencode-ai",
        support="verified",
        tested_version="1.19.5",
        capabilities=[
            *(each for each in CHAT + EXTRAS if each != "dialogs"),
            *("resume", "fork", "fork_at", *HOSTED),
        ],
        notes=[
            "The modes are its primary agents. A message uses the agent and model selected in the terminal.",
            "A message can run `/new`, `/compact`, `/exit`, your own commands and `!COMMAND`.",
            "In a message, `@FILE` gives the model that file if it lies in the session's folder.",
            "Edit and retry deletes the later messages from OpenCode, so `/redo` cannot bring them back.",
            "Its pickers need the terminal. It has no MCP forms, and tells no plan limits.",
            "Roost follows the conversation that the terminal shows. One that you leave during its turn "
            "shows as background work, with its approvals.",
            "With `--pure`, `--mini` or a subcommand such as `run` or `attach`, only the terminal works.",
            "A conversation picked in an `opencode` outside Roost counts as open once it changes there.",
            "`roost import` reads what `opencode export` prints. Run `opencode import` first to resume it.",
        ],
    )
    history = OpenCodeHistory()
    flags = launching.FLAGS
    plan = staticmethod(launching.plan)
    driver_type = OpenCodeDriver
    inside_marker = "OPENCODE"
    modes = offers.MODES
    list_models = staticmethod(offers.list_models)
    home_variables = (
        *("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DB"),
        *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
    )
    parent_markers = ("AGENT", "OPENCODE", "OPENCODE_PID")


PROVIDERS = [OpenCode()]

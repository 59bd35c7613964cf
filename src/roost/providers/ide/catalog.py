"""The IDEs and extensions that Roost knows."""

from dataclasses import dataclass

from roost.model.provider import ProviderInfo
from roost.model.session import Capability, SessionKind

_THROUGH_THE_PAGE: list[Capability] = ["send", "approve", "interrupt", "remote_view"]
_BROWSER_NOTE = "Tested as code-server in Chromium. The desktop applications are unverified."
_SELECTOR_NOTE = "Its selectors have not met the real program. `roost doctor` shows which match."


def _unverified(name: str, title: str, kind: SessionKind, description: str) -> ProviderInfo:
    capabilities, notes = [*_THROUGH_THE_PAGE], [_SELECTOR_NOTE]
    return ProviderInfo(
        name, title, capabilities, "unverified", kind, description=description, launchable=False, notes=notes
    )


VSCODE = ProviderInfo(
    name="vscode",
    title="VS Code",
    description="The built-in chat of VS Code, VSCodium and code-server",
    capabilities=[*_THROUGH_THE_PAGE, "send_now", "models", "modes", "chats", "resume", "stop"],
    support="verified",
    tested_version="1.139.1",
    kind="ide",
    launchable=False,
    notes=[_BROWSER_NOTE],
)
CURSOR = _unverified("cursor", "Cursor", "ide", "Cursor's agent chat")
WINDSURF = _unverified("windsurf", "Windsurf", "ide", "Cascade in Windsurf and Devin Desktop")
KIRO = _unverified("kiro", "Kiro", "ide", "Kiro's chat")
ANTIGRAVITY = _unverified("antigravity", "Antigravity", "ide", "Antigravity's agent panel")

EXTENSIONS = {
    "rooveterinaryinc.roo-cline": ProviderInfo(
        name="roo",
        title="Roo Code",
        description="The Roo Code extension in an IDE",
        capabilities=[*_THROUGH_THE_PAGE, "modes", "chats", "resume"],
        support="verified",
        tested_version="3.52.1",
        kind="extension",
        launchable=False,
        notes=[_BROWSER_NOTE],
    ),
    "saoudrizwan.claude-dev": ProviderInfo(
        name="cline",
        title="Cline",
        description="The Cline extension in an IDE",
        capabilities=[*_THROUGH_THE_PAGE, "modes", "chats", "resume"],
        support="verified",
        tested_version="4.1.13",
        kind="extension",
        launchable=False,
        notes=[_BROWSER_NOTE],
    ),
    "anthropic.claude-code": _unverified(
        "claude-extension", "Claude Code extension", "extension", "Claude Code's panel in an IDE"
    ),
    "openai.chatgpt": _unverified(
        "codex-extension", "Codex extension", "extension", "Codex's panel in an IDE"
    ),
    "kiro.kiroagent": KIRO,
}
"""By the extension's id in lower case."""
AGENTS = {"claude-extension": "claude", "codex-extension": "codex"}
"""The extensions that run an agent which Roost knows from the terminal, with the same transcripts."""


@dataclass(frozen=True)
class App:
    """An IDE that Roost knows, and how to find its program and its data."""

    name: str
    """As in `roost ide launch NAME`."""
    info: ProviderInfo
    commands: tuple[str, ...]
    """On PATH; on Linux also the names of its executable."""
    bundles: tuple[str, ...]
    """Its applications on macOS, without `.app`."""
    data_folders: tuple[str, ...]
    extension: bool = False
    """Its own chat is an extension's webview."""

    @property
    def title(self) -> str:
        return self.bundles[0]


_ANTIGRAVITY = ("Antigravity IDE", "Antigravity")
APPS = [
    App("vscode", VSCODE, ("code",), ("Visual Studio Code",), ("Code",)),
    App("insiders", VSCODE, ("code-insiders",), ("Visual Studio Code - Insiders",), ("Code - Insiders",)),
    App("vscodium", VSCODE, ("codium",), ("VSCodium",), ("VSCodium",)),
    App("cursor", CURSOR, ("cursor",), ("Cursor",), ("Cursor",)),
    App("windsurf", WINDSURF, ("windsurf", "devin-desktop"), ("Windsurf", "Devin"), ("Windsurf", "Devin")),
    App("kiro", KIRO, ("kiro",), ("Kiro",), ("Kiro",), extension=True),
    App("antigravity", ANTIGRAVITY, ("antigravity-ide", "antigravity"), _ANTIGRAVITY, _ANTIGRAVITY),
]


def app_of(product: str) -> App:
    """The IDE with this product name or user agent. Any other member of the family counts as VS Code."""
    words = {word.partition("/")[0] for word in product.lower().split()}
    return next((app for app in APPS if words & {*app.commands, *map(str.lower, app.bundles)}), APPS[0])

"""How the user arranged their sessions. The daemon stores it, so every device agrees."""

from dataclasses import dataclass, field

from roost.model.wire import Data


@dataclass
class Preset(Data):
    """A saved way to start an agent."""

    name: str
    provider: str
    cwd: str
    args: list[str] = field(default_factory=list)
    worktree: bool = False
    setup: str = ""
    machine: str | None = None
    model: str | None = None
    mode: str | None = None


@dataclass
class Settings(Data):
    """The user's preferences, which all their devices share."""

    long_running_minutes: float = 10
    show_activity: bool = True
    sound: bool = False
    webhook_url: str = ""
    retention_days: int = 0
    """Sessions in history that were last active longer ago are deleted; 0 keeps all."""
    auto_continue: bool = False
    """Continue a turn unasked after a usage limit, a server's error or a reboot."""
    keep_awake: bool = True
    """Keep this machine from sleeping while an agent works or a message is due within a day."""


@dataclass
class Workspace(Data):
    """The order of the tabs, the split view, the presets and the settings."""

    order: list[str] = field(default_factory=list)
    """Tab order by session id. Sessions not named here follow, oldest first."""
    split: list[str] = field(default_factory=list)
    """The sessions shown side by side."""
    presets: list[Preset] = field(default_factory=list)
    settings: Settings = field(default_factory=Settings)


@dataclass
class Marks(Data):
    """What the user noted on one session."""

    session: str
    hidden: bool = False
    muted: bool = False
    read_at: float = 0.0
    """Attention that began at or before this time, by the session's own clock, has been seen."""
    draft: str = ""
    draft_version: int = 0
    """Rises with each change of the draft."""

"""The daemon as a service of the user's own. Both kinds leave holders, and so agents, alive at a restart."""

import os
import plistlib
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from roost.model.errors import Invalid, Unavailable
from roost.system.home import Home


class Service(ABC):
    """The daemon's entry with the system's service manager."""

    path: Path
    advice: str
    logs: str

    @abstractmethod
    def definition(self, argv: list[str], env: dict[str, str], home: Home) -> bytes: ...

    @abstractmethod
    def enable(self) -> None:
        """Have it start at each login."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def remove(self) -> None: ...


class Systemd(Service):
    advice = "To keep it running while you are logged out: loginctl enable-linger"
    logs = "journalctl --user -u roost"

    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.path = config / "systemd/user/roost.service"

    def definition(self, argv: list[str], env: dict[str, str], home: Home) -> bytes:
        lines = [
            "[Unit]",
            "Description=Roost, the dashboard for coding agents",
            "",
            "[Service]",
            # The colon turns off the expansion of variables.
            "ExecStart=:" + " ".join(map(_quoted, argv)),
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in env.items()),
            "Restart=on-failure",
            "RestartSec=1",
            "# Agents share the unit's control group, and must outlive the daemon and each other.",
            "KillMode=process",
            "OOMPolicy=continue",
            "",
            "[Install]",
            "WantedBy=default.target",
            "",
        ]
        return "\n".join(lines).encode()

    def enable(self) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.path.name)

    def start(self) -> None:
        _run("systemctl", "--user", "restart", self.path.name)

    def remove(self) -> None:
        try:
            _run("systemctl", "--user", "disable", "--now", self.path.name)
        finally:
            self.path.unlink()
        _run("systemctl", "--user", "daemon-reload")


class Launchd(Service):
    advice = "The launchd agent is unverified: it follows Apple's documentation, and has not run on a Mac."
    logs = "daemon.out in Roost's home"

    def __init__(self) -> None:
        self.path = Path.home() / "Library/LaunchAgents/roost.plist"

    def definition(self, argv: list[str], env: dict[str, str], home: Home) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.path.stem,
                "ProgramArguments": argv,
                "EnvironmentVariables": env,
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "AbandonProcessGroup": True,
                "ProcessType": "Interactive",  # else it, and each agent, is throttled
                "StandardErrorPath": str(home.path / "daemon.out"),
            }
        )

    def enable(self) -> None:
        _run("launchctl", "enable", f"gui/{os.getuid()}/{self.path.stem}")

    def start(self) -> None:
        self._unload()
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.path))

    def remove(self) -> None:
        self._unload()
        self.path.unlink()

    def _unload(self) -> None:
        """Unload the launchd agent. That fails if it is not loaded, which is as good."""
        subprocess.run(["launchctl", "bootout", f"gui/{os.getuid()}/{self.path.stem}"], capture_output=True)


def for_this_system() -> Service:
    return Launchd() if sys.platform == "darwin" else Systemd()


def _quoted(word: str) -> str:
    if not word.isprintable():
        raise Invalid(f"A unit file cannot hold {word!r}. Leave out its control characters.")
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _run(*argv: str) -> None:
    try:
        subprocess.run(argv, capture_output=True, text=True, errors="replace", check=True)
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", "") or f"there is no {argv[0]}"
        raise Unavailable(
            f"`{' '.join(argv)}` failed: {cause.strip().rstrip('.')}. "
            "Without a service manager, `roost` starts the daemon when it is needed."
        ) from error

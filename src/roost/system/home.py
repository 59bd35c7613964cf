"""Where Roost keeps its state, and the user theirs."""

import os
from collections.abc import Mapping
from pathlib import Path


def user_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


class Home:
    """Roost's folder, and the paths of the main files in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "roost.db"
        self.token = path / "token"
        self.lock = path / "daemon.lock"
        self.address = path / "daemon.json"
        self.log = path / "daemon.log"
        self.runtimes = path / "run"

    @classmethod
    def from_environment(cls) -> "Home":
        if chosen := os.environ.get("ROOST_HOME"):
            return cls(Path(chosen).expanduser().absolute())
        import platformdirs

        return cls(platformdirs.user_data_path("roost"))

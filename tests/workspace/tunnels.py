"""Puts the stand-ins for `tailscale` and `cloudflared` first on a scratch daemon's PATH."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

from tests.workspace import tunnel_stand_in


class Tunnels:
    def __init__(self, roost):
        self.roost, self.folder = roost, roost.folder / "tunnels"
        self.folder.mkdir()
        for name in ("tailscale", "cloudflared"):
            self.give(name, f"#!{sys.executable} -IS\n{Path(tunnel_stand_in.__file__).read_text()}")
            (self.folder / name).chmod(0o755)
        roost.env["PATH"] = f"{self.folder}:{roost.env['PATH']}"

    def give(self, name, text):
        (self.folder / name).write_text(text)

    def ran(self, name):
        """The last tunnel that Roost started with this program."""
        ran = json.loads((self.folder / f"{name}.ran").read_text())
        return SimpleNamespace(**ran, target=ran["argv"][-1], port=urlsplit(ran["argv"][-1]).port)

"""VS Code, read through the DOM, with a tap on the wire between it and Roost."""

from tests.rig.ide_extension import Tap
from tests.rig.waiting import until

KEY = "sk-never-to-reach-roost"


def override(roost, provider, text):
    path = roost.home.path / "providers" / provider / "selectors.toml"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.with_suffix(".new").write_text(text)
    return path.with_suffix(".new").rename(path)


def session_of(roost, provider, condition=lambda session: session.state == "idle"):
    def found():
        return next((s.id for s in roost.client.sessions() if s.provider == provider and condition(s)), None)

    return until(found, lambda: f"{roost.client.sessions()}\n{roost.home.log.read_text()}")


def chat_of(roost, session):
    return [
        (item.kind, (item.tool.name, item.tool.status) if item.tool else item.text.strip())
        for item in roost.items(session)
    ]


class Bench:
    def __init__(self, roost, ide, panels):
        self.roost, self.ide, self.client = roost, ide, roost.client
        self.panels = {panel.provider: panel for panel in panels}
        self.tap = Tap(ide.debug_port)
        override(roost, "vscode", "live_model = false")
        roost.cli("ide", "add", self.tap.address)

    def assert_key_was_kept(self, proof):
        """`proof` came by the same way, so the search would have found the key."""
        stored = b"".join(path.read_bytes() for path in self.roost.home.path.rglob("*") if path.is_file())
        for place in (self.tap.heard, stored):
            assert proof.encode() in place
            assert KEY.encode() not in place

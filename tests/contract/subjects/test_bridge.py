from roost.providers import demo
from tests.contract.demo import DemoSubject


class TestBridge(DemoSubject):
    """The demo, started as a user's own agent would be."""

    provider = "bridge"

    def prepare(self, roost):
        self.args = demo.command(roost.folder)

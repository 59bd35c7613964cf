from tests.contract.demo import DemoSubject
from tests.contract.subject import LivedIn


class TestDemo(DemoSubject):
    provider = "demo"


class TestDemoLivedIn(LivedIn, TestDemo):
    def live_in(self, roost):
        """It has no settings, so it meets only the proxy and the link."""
        return {}

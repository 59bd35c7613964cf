from tests.contract.demo import DemoSubject


class TestDemo(DemoSubject):
    provider = "demo"

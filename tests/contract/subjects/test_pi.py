import pytest

from tests.contract.subject import Subject

pytestmark = pytest.mark.slow


class TestPi(Subject):
    provider = "pi"
    tool = "bash"
    model, mode = "mock/mock-2", "high"
    settings = ".pi/agent/settings.json"

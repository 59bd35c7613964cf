import pytest

from tests.contract.subject import Subject

pytestmark = pytest.mark.slow


class TestOpenCodeAcp(Subject):
    provider = "acp"
    args = ("opencode", "acp")
    presets = ("opencode-acp",)
    tool = "bash"
    model, mode = "mock/mock-2", "plan"
    settings = ".config/opencode/opencode.json"

import pytest

from tests.contract.subject import Subject
from tests.opencode.rig import calm

pytestmark = pytest.mark.slow


class TestOpenCode(Subject):
    provider = "opencode"
    tool = "bash"
    allow_keys, deny_keys = "\r", "\x1b"
    dialog = "Allow once"
    model, mode = "mock/mock-2", "plan"
    settings = ".config/opencode/opencode.json"

    def prepare(self, roost):
        calm(roost)

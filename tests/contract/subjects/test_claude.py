import pytest

from tests.contract.subject import Subject
from tests.rig import claude

pytestmark = pytest.mark.slow


class TestClaude(Subject):
    provider = "claude"
    tool = "Bash"
    allow_keys = "1"
    deny_keys = "\x1b"
    model = "sonnet"
    mode = "plan"
    settings = ".claude/settings.json"

    def wait_for_dialog(self, run):
        claude.wait_for_dialog(run.roost, run.id)

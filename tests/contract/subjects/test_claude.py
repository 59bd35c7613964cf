import pytest

from tests.contract.subject import Subject

pytestmark = pytest.mark.slow


class TestClaude(Subject):
    provider = "claude"
    tool = "Bash"
    allow_keys = "1"
    deny_keys = "\x1b"
    dialog = "Do you want to proceed?"
    model = "sonnet"
    mode = "plan"
    settings = ".claude/settings.json"

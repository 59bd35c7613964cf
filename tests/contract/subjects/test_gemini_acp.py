import pytest

from tests.contract.subject import Subject

pytestmark = pytest.mark.slow


class TestGeminiAcp(Subject):
    provider = "gemini-acp"
    tool = "run_shell_command"
    model, mode = "gemini-2.5-pro", "autoEdit"
    settings = ".gemini/settings.json"

import shutil

import pytest

from tests.contract.subject import LivedIn, Subject

pytestmark = pytest.mark.slow


class TestGeminiAcp(Subject):
    provider = "gemini-acp"
    tool = "run_shell_command"
    model, mode = "gemini-2.5-pro", "autoEdit"
    settings = ".gemini/settings.json"
    stalls = project_commands = False
    built_in_command = "init"


class TestGeminiAcpLivedIn(LivedIn, TestGeminiAcp):
    settings = "elsewhere/.gemini/settings.json"

    def live_in(self, roost):
        (home := roost.user_home / "elsewhere").mkdir()
        shutil.move(roost.user_home / ".gemini", home)
        return {"GEMINI_CLI_HOME": str(home)}

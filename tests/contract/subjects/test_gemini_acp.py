import shutil

import pytest

from tests.contract.adapter import AlsoRead
from tests.contract.subject import LivedIn, Subject

pytestmark = pytest.mark.slow


class TestGeminiAcp(AlsoRead, Subject):
    provider = "gemini-acp"
    tool = "run_shell_command"
    model, mode = "gemini-2.5-pro", "autoEdit"
    settings = ".gemini/settings.json"
    stalls = project_commands = False
    built_in_command = "init"


class TestGeminiAcpLivedIn(LivedIn, TestGeminiAcp):
    settings = "elsewhere/.gemini/settings.json"
    test_history_has_the_conversation_once_and_each_token_once = None  # the daemon does not know that folder

    def live_in(self, roost):
        (home := roost.user_home / "elsewhere").mkdir()
        shutil.move(roost.user_home / ".gemini", home)
        return {"GEMINI_CLI_HOME": str(home)}

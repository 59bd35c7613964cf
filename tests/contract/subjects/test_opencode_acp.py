import shutil

import pytest

from tests.contract.subject import LivedIn, Subject

pytestmark = pytest.mark.slow


class TestOpenCodeAcp(Subject):
    provider = "acp"
    args = ("opencode", "acp")
    presets = ("opencode-acp",)
    tool = "bash"
    model, mode = "mock/mock-2", "plan"
    settings = ".config/opencode/opencode.json"
    stalls = False


class TestOpenCodeAcpLivedIn(LivedIn, TestOpenCodeAcp):
    settings = "elsewhere/opencode/opencode.json"

    def live_in(self, roost):
        config = shutil.move(roost.user_home / ".config", roost.user_home / "elsewhere")
        return {"XDG_CONFIG_HOME": str(config), "XDG_DATA_HOME": str(config / "data")}

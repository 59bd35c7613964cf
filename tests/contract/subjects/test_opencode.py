import json

import pytest

from tests.contract.subject import LivedIn, Subject
from tests.opencode.rig import calm, install_censor, spare_install

pytestmark = pytest.mark.slow


class TestOpenCode(Subject):
    provider = "opencode"
    tool = "bash"
    allow_keys, deny_keys = "\r", "\x1b"
    dialog = "Allow once"
    model, mode = "mock/mock-2", "plan"
    settings = ".config/opencode/opencode.json"
    command_file = ".opencode/commands/errand.md"

    def prepare(self, roost):
        calm(roost)
        spare_install(roost.work / ".opencode")

    def todos(self, *texts):
        paired = zip(texts, ("completed", "in_progress", "pending"), strict=True)
        todos = [{"content": text, "status": status, "priority": "high"} for text, status in paired]
        return f"@@tool todowrite {json.dumps({'todos': todos})} ;; @@say Listed."


class TestOpenCodeLivedIn(LivedIn, TestOpenCode):
    """It has no vim mode."""

    settings = "dotfiles/opencode/opencode.json"

    def live_in(self, roost):
        folder = (roost.user_home / ".config").rename(roost.user_home / "dotfiles") / "opencode"
        keys = {"leader": "ctrl+o", "session_interrupt": "ctrl+g", "agent_cycle": "f3"}
        (folder / "tui.json").write_text(json.dumps({"keybinds": keys}))
        install_censor(folder)
        return {"XDG_CONFIG_HOME": str(folder.parent), "XDG_DATA_HOME": str(roost.user_home / "data")}

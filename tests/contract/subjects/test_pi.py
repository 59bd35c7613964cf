import json
import shutil
from pathlib import Path

import pytest

from tests.contract.subject import LivedIn, Subject
from tests.rig.roost import TOOLS

pytestmark = pytest.mark.slow


class TestPi(Subject):
    provider = "pi"
    tool = "bash"
    model, mode = "mock/mock-2", "high"
    settings = ".pi/agent/settings.json"
    command_file = ".pi/prompts/errand.md"

    def add_command(self, roost, description, text):
        super().add_command(roost, description, text)
        (roost.user_home / ".pi/agent/trust.json").write_text(json.dumps({str(roost.work.resolve()): True}))

    def raise_dialog(self, run):
        (folder := run.roost.folder / run.word() / ".pi/prompts").mkdir(parents=True)
        return run.roost.new("pi", cwd=str(folder.parents[1]), ready="blocked")


class TestPiLivedIn(LivedIn, TestPi):
    """Its vim mode is the example extension that comes with it."""

    settings = "dotfiles/settings.json"

    def live_in(self, roost):
        folder = (roost.user_home / ".pi/agent").rename(roost.user_home / "dotfiles")
        keys = {"app.interrupt": "ctrl+g", "tui.input.submit": "ctrl+s"}
        (folder / "keybindings.json").write_text(json.dumps(keys))
        (extensions := folder / "extensions").mkdir()
        examples = TOOLS / "agents/node_modules/@earendil-works/pi-coding-agent/examples/extensions"
        shutil.copy(examples / "modal-editor.ts", extensions)
        shutil.copy(Path(__file__).parents[2] / "pi/asking_extension.js", extensions)
        return {"PI_CODING_AGENT_DIR": str(folder)}

import json

import pytest

from tests.contract.subject import LivedIn, Subject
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


class TestClaudeLivedIn(LivedIn, TestClaude):
    settings = "elsewhere/settings.json"

    def live_in(self, roost):
        config = (roost.user_home / ".claude").rename(roost.user_home / "elsewhere")
        (roost.user_home / ".claude.json").rename(config / ".claude.json")
        hook = [{"hooks": [{"type": "command", "command": "cat > /dev/null; sleep 0.2"}]}]
        hooks = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"), hook)
        settings = json.loads((config / "settings.json").read_text()) | {"editorMode": "vim", "hooks": hooks}
        (config / "settings.json").write_text(json.dumps(settings))
        moved = {"ctrl+x enter": "ctrl+x ctrl+q", "shift+tab": "meta+m", "meta+p": "ctrl+x p"}
        actions = ("chat:queueSubmit", "chat:cycleMode", "chat:modelPicker")
        bindings = dict.fromkeys(moved) | dict(zip(moved.values(), actions, strict=True))
        blocks = [{"context": "Chat", "bindings": bindings | {"enter": "chat:newline"}}]
        (config / "keybindings.json").write_text(json.dumps({"bindings": blocks}))
        return {"CLAUDE_CONFIG_DIR": str(config)}

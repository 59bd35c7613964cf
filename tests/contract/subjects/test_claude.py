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
    command_file = ".claude/commands/errand.md"

    def prepare(self, roost):
        roost.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"  # its newest models go without them

    def todos(self, *texts):
        calls = [("TaskCreate", {"subject": text, "description": text}) for text in texts]
        calls += [("TaskUpdate", {"taskId": "1", "status": "completed"})]
        calls += [("TaskUpdate", {"taskId": "2", "status": "in_progress"})]
        return " ;; ".join(f"@@tool {name} {json.dumps(given)}" for name, given in calls)

    def raise_dialog(self, run):
        (folder := run.roost.folder / run.word()).mkdir()
        return run.roost.new("claude", cwd=str(folder), ready=None)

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

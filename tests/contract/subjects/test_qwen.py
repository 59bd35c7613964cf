import json

import pytest

from tests.contract.subject import LivedIn, Subject
from tests.golden.cases import REFUSING, change_settings
from tests.rig import more_agents

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestQwen(Subject):
    provider = "qwen"
    tool = "run_shell_command"
    allow_keys = "1"
    deny_keys = "\x1b"
    dialog = "Yes, allow once"
    mode = "plan"
    settings = ".qwen/settings.json"
    built_in_command = "compress"
    command_file = ".qwen/commands/errand.md"

    def prepare(self, roost):
        more_agents.qwen(roost)

    def raise_dialog(self, run):
        (folder := run.roost.folder / run.word()).mkdir()
        (policy := folder.with_suffix(".json")).write_text('{"security": {"folderTrust": {"enabled": true}}}')
        env = run.roost.env | {"QWEN_CODE_SYSTEM_SETTINGS_PATH": str(policy)}
        return run.roost.new("qwen", cwd=str(folder), env=env, ready=None)

    def todos(self, *texts):
        statuses = zip(texts, ("completed", "in_progress", "pending"), strict=True)
        todos = [{"id": status, "content": text, "status": status} for text, status in statuses]
        return f"@@tool todo_write {json.dumps({'todos': todos})} ;; @@say Planned."


class TestQwenLivedIn(LivedIn, TestQwen):
    settings = "elsewhere/settings.json"

    def live_in(self, roost):
        (home := roost.user_home / ".qwen").rename(home := home.with_name("elsewhere"))
        path = home / "settings.json"
        path.write_text(path.read_text().replace("127.0.0.1", "localhost"))
        change_settings(
            path,
            general={"vimMode": True},
            hooks={"UserPromptSubmit": [{"hooks": [REFUSING]}]},
            advanced={"runtimeOutputDir": "~/output"},
            ui={"showStatusInTitle": False},
        )
        return {"QWEN_HOME": str(home)}

    def test_a_message_that_the_user_s_hook_blocks_fails_with_its_reason_and_the_queue_goes_on(self, run):
        refused = run.send("forbidden")
        run.send(self.say(word := run.word()))
        run.until(lambda: word in run.text("assistant"))
        queue = run.client.queue(run.id)
        assert [(each.status, each.problem) for each in queue] == [("failed", "No such words")]
        run.client.cancel(run.id, refused.id)
        run.rest()

import json

import pytest

from roost.model.requests import NewMessage
from tests.contract.subject import LivedIn, Subject
from tests.gemini.home import change_settings
from tests.golden.cases import REFUSING

pytestmark = pytest.mark.slow


class TestGemini(Subject):
    provider = "gemini"
    tool = "run_shell_command"
    allow_keys = "1"
    deny_keys = "\x1b"
    dialog = "Allow once"
    model, mode = "pro", "plan"
    settings = ".gemini/settings.json"
    streams = False
    built_in_command = "compress"

    def prepare(self, roost):
        change_settings(roost, experimental={"modelSteering": True})
        rule = '[[rule]]\ntoolName = "write_todos"\ndecision = "allow"\npriority = 1\n'
        (roost.user_home / ".gemini/policies/todos.toml").write_text(rule)

    def add_command(self, roost, description, text):
        (path := roost.work / ".gemini/commands/errand.toml").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'description = "{description}"\nprompt = "{text}"\n')

    def raise_dialog(self, run):
        (folder := run.roost.folder / run.word()).mkdir()
        env = {name: value for name, value in run.roost.env.items() if name != "GEMINI_CLI_TRUST_WORKSPACE"}
        return run.roost.new("gemini", cwd=str(folder), env=env, ready=None)

    def todos(self, *texts):
        statuses = zip(texts, ("completed", "in_progress", "pending"), strict=True)
        todos = [{"description": text, "status": status} for text, status in statuses]
        return f"@@tool write_todos {json.dumps({'todos': todos})} ;; @@say Planned."

    def submit(self, run, word):
        """An Enter that follows a typed character at once makes a new line, but not one after the End key."""
        run.roost.type(run.id, "\x05\r")

    def test_send_now_waits_for_an_open_call_and_reaches_the_model_with_a_later_result(self, run):
        gate, word = run.roost.work / run.word(), run.word()
        run.send(
            f"@@sudo until [ -e {gate}.1 ]; do sleep 0.1; done ;; @@hold {gate}.2 @@sh echo ;; @@say Ran."
        )
        run.roost.answer(run.id, "allow")
        run.wait("working")
        run.send(NewMessage(word, now=True))
        run.wait(lambda now: now.hold and "tool call" in now.hold.text)
        assert word not in run.client.screen(run.id)
        gate.with_suffix(".1").touch()
        run.until(lambda: [message.status for message in run.client.queue(run.id)] == ["accepted"])
        gate.with_suffix(".2").touch()
        run.rest()
        run.assert_received_once(word)
        assert run.items("user")[-1].text == word


class TestGeminiLivedIn(LivedIn, TestGemini):
    settings = "elsewhere/.gemini/settings.json"
    test_send_now_waits_for_an_open_call_and_reaches_the_model_with_a_later_result = None

    def live_in(self, roost):
        general = {"vimMode": True, "enableAutoUpdate": False, "enableAutoUpdateNotification": False}
        change_settings(roost, general=general, hooks={"BeforeAgent": [{"hooks": [REFUSING]}]})
        bindings = [
            {"command": "input.newline", "key": "enter"},
            {"command": "input.submit", "key": "ctrl+q"},
            {"command": "-cursor.end", "key": "ctrl+e"},
            {"command": "-app.cycleApprovalMode", "key": "shift+tab"},
            {"command": "app.cycleApprovalMode", "key": "ctrl+tab"},
        ]
        (roost.user_home / ".gemini/keybindings.json").write_text(json.dumps(bindings))
        (home := roost.user_home / "elsewhere").mkdir()
        (roost.user_home / ".gemini").rename(home / ".gemini")
        return {"GEMINI_CLI_HOME": str(home)}

    def test_a_message_that_the_user_s_hook_blocks_fails_with_its_reason_and_the_queue_goes_on(self, run):
        refused = run.send("forbidden")
        run.send(self.say(word := run.word()))
        run.until(lambda: word in run.text("assistant"))
        assert [(each.status, each.problem) for each in run.client.queue(run.id)] == [
            ("failed", "No such words")
        ]
        run.client.cancel(run.id, refused.id)
        run.rest()

    def test_either_editing_mode_takes_a_message_and_an_interrupt_and_a_draft_survives(self, run):
        run.roost.type(run.id, "\x1b")
        run.roost.wait_for_screen(run.id, "Press 'i' for INSERT")
        for keys, shown in (("\x1b", "Press 'i' for INSERT"), ("my draft", "> my draft")):
            run.hold_turn()
            run.roost.type(run.id, keys)
            run.roost.wait_for_screen(run.id, shown)
            run.client.interrupt(run.id)
            assert not run.rest().completed_at and shown in run.client.screen(run.id)
        run.roost.wait_for_screen(run.id, "[INSERT]")
        run.roost.type(run.id, "\x15")
        run.roost.wait_for_screen(run.id, "Press 'Esc' for NORMAL")

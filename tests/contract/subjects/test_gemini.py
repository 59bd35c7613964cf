import pytest

from roost.model.requests import NewMessage
from tests.contract.subject import Subject
from tests.gemini.home import change_settings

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

    def prepare(self, roost):
        change_settings(roost, experimental={"modelSteering": True})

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

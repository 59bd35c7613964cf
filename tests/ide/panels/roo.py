"""A recording of Roo Code 3.52.1, replayed in a real webview."""

import itertools
import json
import time
from pathlib import Path

import pytest

from roost.client.transport import route
from roost.model.approval import Answer
from roost.model.errors import RoostError
from roost.model.requests import SessionEdit
from tests.ide.panels.bench import KEY, chat_of, session_of
from tests.rig.ide import get
from tests.rig.ide_extension import Panel
from tests.rig.waiting import until

RECORDING = Path(__file__).with_name("roo-3.52.1-webview.jsonl").read_text().replace('"dummy"', f'"{KEY}"')
KOREAN = "첫째 줄\n\n    if (a) {\n\t둘째 @"


class Roo(Panel):
    id = "RooVeterinaryInc.roo-cline"
    is_deaf = False

    def __init__(self, ide):
        self._numbers, self._tasks, self._script = itertools.count(1), {}, []
        super().__init__(ide)

    def on_load(self):
        self.state = {"clineMessages": [], "mode": "code", "apiConfiguration": {"openAiApiKey": KEY}}

    def rewind(self, run):
        """Each run has tasks of its own."""
        text = RECORDING.replace('"currentTaskId": "', f'"currentTaskId": "{run}-')
        self._script = [json.loads(line) for line in text.splitlines()]

    def play(self):
        """The next thing that the user did in the recording, and all that followed."""
        self._script.pop(0)
        while self._script and self._script[0]["dir"] == "to_webview":
            message = self._script.pop(0)["message"]
            self.show(message["state"]) if message["type"] == "state" else self.post(message)

    def show(self, state):
        self.state = self._tasks[state.get("currentTaskId")] = state
        self.post({"type": "state", "state": state | {"clineMessagesSeq": next(self._numbers)}})

    def add(self, *messages):
        earlier = self.state["clineMessages"]
        first = max(earlier[-1]["ts"] + 1, int(time.time() * 1000))
        new = [{"ts": first + n, "type": "ask" if "ask" in m else "say", **m} for n, m in enumerate(messages)]
        self.show(self.state | {"clineMessages": earlier + new})

    def hear(self, message):
        match message:
            case _ if self._script and message == self._script[0]["message"]:
                self.play()
            case {"type": "webviewDidLaunch"}:
                self.show(self.state)
            case {"type": "mode", "text": mode}:
                self.post({"type": "state", "state": {"mode": mode}})
            case {"type": "showTaskWithId", "text": task}:
                self.show(self._tasks[task])
            case {"type": "clearTask"}:
                self.show({"clineMessages": []})
            case {"askResponse": "messageResponse", "text": text}:
                self.add({"say": "user_feedback", "text": text}, {"say": "api_req_started"})
            case {"askResponse": "noButtonClicked"} if not self.is_deaf:
                self.add({"say": "api_req_started"})

    def finish(self):
        self.add({"say": "completion_result", "text": "Done."}, {"ask": "completion_result", "text": ""})


@pytest.fixture(scope="module")
def roo(bench):
    return Roo(bench.ide).open()


def replay(bench, roo, run):
    """Gives the session of the recording's second task, which was stopped."""
    roost, client = bench.roost, bench.client
    session = session_of(roost, "roo", lambda s: s.state == "idle" and s.native_id.startswith("empty:"))
    roo.rewind(run)
    client.send(session, "RUNCMD please")
    approval = roost.approval(session)
    assert (approval.title, approval.text) == ("command", "touch /workspace/ran-4185.txt")
    assert client.session(session).kind == "extension"
    roost.answer(session, "allow")
    roost.wait(session, "idle")
    assert chat_of(roost, session)[:-1] == [
        ("user", "RUNCMD please"),
        ("thinking", "Let me think about this request."),
        ("assistant", "I will run a command."),
        ("tool", ("command", "completed")),
        ("thinking", "Let me think about this request."),
    ]
    assert roost.texts(session, "assistant")[-1].startswith("**Echo**")

    roo.play()  # a new task, typed in the panel
    roost.wait(session, "ended")
    second = session_of(roost, "roo", lambda s: s.state == "working" and s.title == "SLOW please")
    heard = len(bench.tap.heard)
    roo.play()
    until(lambda: b"tick5" in bench.tap.heard[heard:])
    client.interrupt(second)
    roost.wait(second, "idle")
    assert roost.texts(second, "assistant")[0].startswith("tick0 tick1 tick2 tick3 tick4 tick5")
    return second


def webview_targets(bench):
    return [t for t in get(f"http://{bench.ide.address}/json/list") if "roo-cline" in t["url"]]


class TestRoo:
    def test_the_recording_in_a_webview_that_is_a_frame(self, bench, roo):
        replay(bench, roo, "frame")
        assert not webview_targets(bench)

    def test_a_queued_message_answers_nothing(self, bench, roo):
        roost, client, session = bench.roost, bench.client, session_of(bench.roost, "roo")
        client.send(session, KOREAN)
        roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
        client.send(session, "afterwards")
        until(lambda: roo.received[-1].get("text") == KOREAN)
        roo.received.clear()
        roo.add({"ask": "command", "text": "rm -r build"})
        late = roost.answer(session, "deny", reason="Keep it")
        roo.add({"ask": "followup", "text": '{"question": "Why?"}'})
        question = roost.wait(session, lambda now: now.approvals).approvals[0]
        with pytest.raises(RoostError):
            client.answer(session, late.id, Answer("allow"))
        client.answer(session, question.id, Answer(answers=[["Because"]]))
        until(lambda: len(roo.received) == 2)
        roo.finish()
        until(lambda: len(roo.received) == 3)
        roo.finish()
        roost.wait(session, "idle")
        assert [(m["askResponse"], m["text"]) for m in roo.received] == [
            ("noButtonClicked", "Keep it"),
            ("messageResponse", "Because"),
            ("messageResponse", "afterwards"),
        ]
        assert roost.texts(session, "user") == ["SLOW please", KOREAN, "Because", "afterwards"]
        assert ("tool", ("command", "denied")) in chat_of(roost, session)

    def test_messages_that_are_deleted_in_the_panel_are_undone(self, bench, roo):
        roost, session = bench.roost, session_of(bench.roost, "roo")
        messages = roo.state["clineMessages"]
        place = next(n for n, message in enumerate(messages) if message.get("text") == "afterwards")
        roo.show(roo.state | {"clineMessages": messages[:place]})
        undone = roost.until(session, lambda: [item.text for item in roost.items(session) if item.undone])
        assert undone == ["afterwards", "Done."]

    def test_an_answer_that_has_no_effect_fails_and_leaves_the_approval(self, bench, roo):
        roost, session = bench.roost, session_of(bench.roost, "roo")
        roo.add({"say": "api_req_started"}, {"ask": "command", "text": "rm -r dist"})
        roo.is_deaf = True
        with pytest.raises(RoostError, match="did not take the answer"):
            roost.answer(session, "deny")
        roo.is_deaf = False
        roost.answer(session, "deny")
        roo.finish()
        roost.wait(session, "idle")

    def test_mode(self, bench, roo):
        session = session_of(bench.roost, "roo")
        assert bench.client.edit(session, SessionEdit(mode="architect")).mode == "architect"

    def test_a_reload_brings_the_same_chat_back(self, bench, roo):
        roost, session = bench.roost, session_of(bench.roost, "roo")
        before, loads = chat_of(roost, session), roo.loads
        bench.ide.window.call("Page.navigate", url=bench.ide.url(separate_webviews=True))
        roost.wait(session, "disconnected")
        roo.open(loads)
        until(lambda: roo.received[-1]["type"] == "showTaskWithId")
        roost.wait(session, "idle")
        assert chat_of(roost, session) == before

    def test_the_recording_in_a_webview_that_is_a_target(self, bench, roo):
        bench.client.call(dict, "POST", route("sessions", session_of(bench.roost, "roo"), "chats"), {})
        replay(bench, roo, "target")
        assert [target["type"] for target in webview_targets(bench)] == ["iframe"]

    def test_no_key_reaches_roost(self, bench, roo):
        roost, session = bench.roost, session_of(bench.roost, "roo")
        roo.add({"ask": "api_req_failed", "text": f"401 Incorrect API key: {KEY}"})
        assert roost.approval(session).text == "401 Incorrect API key: [key hidden]"
        bench.assert_key_was_kept("Incorrect API key")

"""A stand-in that speaks as the source of Cline 4.1.13 does, in a real webview."""

import itertools
import json

import pytest

from roost.model.requests import SessionEdit
from tests.ide.panels.bench import KEY, chat_of, session_of
from tests.rig.ide_extension import Panel
from tests.rig.waiting import until

SAYS = {"text": 4, "reasoning": 5, "command": 10}


class Cline(Panel):
    id = "saoudrizwan.claude-dev"

    def __init__(self, ide):
        self.numbers = itertools.count(1)
        self.state = {"clineMessages": [], "mode": "act", "epoch": 1, "apiConfiguration": {"apiKey": KEY}}
        super().__init__(ide)

    @property
    def calls(self):
        return [(m["grpc_request"]["method"], m["grpc_request"]["message"]) for m in self.received]

    def respond(self, message):
        self.post(
            {"type": "grpc_response", "grpc_response": {"request_id": "the panel's", "message": message}}
        )

    def show(self, phase=None, *messages, **changes):
        self.state |= changes
        for message in messages:
            numbers = {"ts": next(self.numbers), "seq": next(self.numbers)}
            self.state["clineMessages"].append(
                {"type": "ask" if "ask" in message else "say", **numbers, **message}
            )
        if phase:
            anchor = (
                {"anchorTs": self.state["clineMessages"][-1]["ts"]} if "ask" in (messages or [{}])[-1] else {}
            )
            self.state["turnState"] = {"phase": phase, "seq": next(self.numbers), **anchor}
        self.respond({"stateJson": json.dumps(self.state | {"stateVersion": next(self.numbers)})})

    def stream(self, ts, say, text, *, partial=False):
        fields = {"ts": ts, "type": 1, "ask": 0, "say": SAYS[say], "text": text, "partial": partial}
        self.respond(fields | {"seq": next(self.numbers), "epoch": self.state["epoch"]})

    def hear(self, message):
        request = message["grpc_request"]
        match request["service"], request["method"], request["message"]:
            case "cline.StateService", "getLatestState", _:
                self.show("idle")
            case "cline.StateService", "togglePlanActModeProto", {"mode": mode}:
                self.show(mode=["plan", "act"][mode])
            case "cline.TaskService", "newTask", {"text": text}:
                self.show("streaming", {"say": "task", "text": text}, epoch=2)
                self.show(currentTaskItem={"id": "task-1"})
            case "cline.TaskService", "askResponse", {"responseType": "messageResponse", "text": text}:
                self.show("streaming", {"say": "user_feedback", "text": text})
            case "cline.TaskService", "askResponse", _:
                self.show("streaming")
            case "cline.TaskService", "cancelTask", _:
                self.show("resumable", {"ask": "resume_task"})


@pytest.fixture(scope="module")
def cline(bench):
    return Cline(bench.ide).open()


class TestCline:
    def test_a_task_from_its_first_message_to_a_stop(self, bench, cline):
        roost, client, session = bench.roost, bench.client, session_of(bench.roost, "cline")
        client.send(session, "고쳐 주세요\nplease")
        roost.wait(session, lambda now: now.native_id == "task-1" and not now.queue_length)
        client.send(session, "and then")
        cline.stream(reply := next(cline.numbers), "text", "Look", partial=True)
        cline.stream(reply, "text", "Looking.")
        cline.show("awaiting_approval", {"ask": "command", "text": "make test"})
        assert roost.answer(session, "allow").text == "make test"
        until(lambda: cline.calls[-1][1].get("responseType") == "yesButtonClicked")
        cline.stream(cline.state["clineMessages"][-1]["ts"], "command", "make test\nOutput:\n3 passed")
        cline.show("awaiting_approval", {"ask": "tool", "text": '{"tool": "fileDeleted", "path": "a.py"}'})
        roost.answer(session, "deny")
        until(lambda: cline.calls[-1][1].get("responseType") == "noButtonClicked")
        cline.show("completed", {"say": "completion_result", "text": "Fixed."})
        roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
        client.interrupt(session)
        roost.wait(session, "idle")
        assert chat_of(roost, session) == [
            ("user", "고쳐 주세요\nplease"),
            ("assistant", "Looking."),
            ("tool", ("command", "completed")),
            ("terminal", "3 passed"),
            ("tool", ("fileDeleted", "denied")),
            ("assistant", "Fixed."),
            ("user", "and then"),
            ("notice", "Interrupted"),
        ]

    def test_a_task_that_is_numbered_anew_only_loses_what_it_lacks_and_a_late_state_is_ignored(
        self, bench, cline
    ):
        roost, session = bench.roost, session_of(bench.roost, "cline")
        before = [item.id for item in roost.items(session)]
        stale = json.dumps(
            cline.state | {"stateVersion": 999, "turnState": {"phase": "streaming", "seq": 999}}
        )
        said = [("task", "고쳐 주세요\nplease"), ("text", "Looking."), ("completion_result", "Fixed.")]
        cline.show(
            "completed", *({"say": say, "text": text} for say, text in said), clineMessages=[], epoch=3
        )
        cline.respond({"stateJson": stale})
        bench.client.edit(session, SessionEdit(mode="plan"))
        assert roost.wait(session, lambda now: now.mode == "plan").state == "idle"
        assert [item.id for item in roost.items(session)][:-1] == before
        assert roost.items(session)[-1].undoes == before[-2]

    def test_a_turn_that_is_undone_and_said_again_is_there_twice(self, bench, cline):
        roost, session = bench.roost, session_of(bench.roost, "cline")
        bench.client.send(session, "and then")
        roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
        prompts = [(item.text, item.undone) for item in roost.items(session, "user")][1:]
        assert prompts == [("and then", True), ("and then", False)]

    def test_no_key_reaches_roost(self, bench, cline):
        bench.assert_key_was_kept("3 passed")

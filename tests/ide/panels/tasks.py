"""Roo Code and Cline. Each scenario begins with an empty panel, and has a recording of its own."""

import time

import pytest

from roost.client.transport import route
from roost.model.approval import Answer
from roost.model.errors import RoostError
from roost.model.ide import PastChat
from roost.model.requests import SessionEdit
from tests.ide.panels.bench import KEY, chat_of, session_of
from tests.rig.ide import get
from tests.rig.waiting import has_ended, until

KOREAN = "첫째 줄\n\n    if (a) {\n\t둘째"


def script(*steps):
    return " ;; ".join(steps)


class Task:
    """The panel's task, as its user sees it in Roost."""

    def __init__(self, bench, panel):
        self.bench, self.roost, self.client, self.panel = bench, bench.roost, bench.client, panel
        self.id = self.other(lambda session: session.native_id.startswith("empty:"))

    def other(self, condition):
        return session_of(self.roost, self.panel.provider, lambda s: s.state == "idle" and condition(s))

    def send(self, *steps):
        self.client.send(self.id, script(*steps))

    def rest(self):
        return self.roost.rest(self.id)

    def say(self, text):
        self.send(self.panel.finish(text))
        return self.rest()

    def answer(self, effect, **fields):
        return self.roost.answer(self.id, effect, **fields)

    def hold(self, *steps):
        """Start a turn that goes on until the function that this gives is called."""
        (gate := self.roost.work / "gate").unlink(missing_ok=True)
        heard = len(self.bench.tap.heard)
        self.send(" ".join([f"@@hold {gate}", *steps]))
        self.roost.until(self.id, lambda: b"line-00" in self.bench.tap.heard[heard:])
        return lambda: self.panel.meanwhile("the model goes on", gate.touch)

    def texts(self, kind):
        return [text.strip() for text in self.roost.texts(self.id, kind)]

    def calls(self):
        return [(item.tool.name, item.tool.status) for item in self.roost.items(self.id, "tool")]

    def rows(self):
        return [(item.id, item.undone) for item in self.roost.items(self.id)], chat_of(self.roost, self.id)


@pytest.fixture(params=["roo", "cline"])
def panel(bench, request):
    panel, failures = bench.panels[request.param], request.session.testsfailed
    panel.begin(request.node.originalname.removeprefix("test_"))
    yield panel
    panel.end(has_passed=request.session.testsfailed == failures)


@pytest.fixture
def task(bench, panel):
    return Task(bench, panel)


class TestTasks:
    def test_follow_ups(self, task, panel):
        task.send(f"{KOREAN} @@think Let me see. {panel.finish('One.')}")
        assert task.rest().kind == "extension"
        assert task.roost.cli("send", task.id, "--wait", f"@@wait 0.5 {panel.finish('Two.')}") == "Two."
        release = task.hold(panel.finish("Three."))
        for word in ("Four.", "Five."):
            task.send(panel.finish(word))
        release()
        task.rest()
        items = task.roost.items(task.id)
        ends = [
            items[n - 1].text.split()[-1].removeprefix("Released.")
            for n, i in enumerate(items)
            if i.kind == "user"
        ]
        assert ends == ["Five.", "One.", "Two.", "Three.", "Four."]
        assert items[0].text.startswith(KOREAN) and task.texts("thinking") == ["Let me see."]

    def test_approvals(self, task, panel):
        roost, note = task.roost, task.roost.work / f"{panel.provider}-note.txt"
        commands = map(panel.run, ("touch denied", "echo made", "echo no; false"))
        files = panel.write(note, "one\n"), panel.read(note)
        task.send(*commands, *files, panel.question("Which?", "Red", "Teal"), panel.finish("Done."))
        roost.approval(task.id)
        task.send(panel.finish("Afterwards."))  # it must answer nothing
        denied = task.answer("deny", reason="Keep it")
        allowed = [task.answer("allow") for _ in range(4)]
        question = roost.approval(task.id)
        with pytest.raises(RoostError):
            task.client.answer(task.id, denied.id, Answer("allow"))
        task.client.answer(task.id, question.id, Answer(answers=[["Teal"]]))
        task.rest()
        assert (denied.title, denied.text) == (panel.shell, "touch denied")
        assert "+one" in allowed[2].diff
        assert [option.label for option in question.questions[0].options] == ["Red", "Teal"]
        assert task.calls() == [
            *((panel.shell, status) for status in ("denied", "completed", "failed")),
            *((name, "completed") for name in (panel.writer, panel.reader)),
        ]
        assert task.texts("terminal")[0] == "made"
        assert task.texts("user")[1:] == ["Keep it", "Teal", panel.finish("Afterwards.")]
        if panel.built:
            assert note.read_text().strip() == "one" and not (roost.work / "denied").exists()
            assert all(word in roost.model.conversation() for word in ("Keep it", "made"))

    def test_stop_in_a_reply(self, task, panel):
        task.say("One.")
        task.hold()
        for word in ("Two.", "Three."):
            task.send(panel.finish(word))
        task.client.interrupt(task.id)
        assert task.roost.wait(task.id, "idle").paused
        task.client.resume_queue(task.id)
        assert not task.rest().paused
        one, stopped, *later = task.texts("assistant")
        assert (one, "line-00" in stopped, later) == ("One.", True, ["Two.", "Three."])
        assert task.texts("notice") == ["Interrupted"]

    def test_stop_in_a_call(self, task, panel):
        def has_settled():
            """In a command's first moments, Roo Code may kill its process before its shell."""
            return pid.read_text() and time.time() - pid.stat().st_mtime > 2

        (pid := task.roost.work / "pid").write_text("")
        (task.roost.work / "late").unlink(missing_ok=True)
        task.send(panel.run("echo go; sh -c 'echo $$ > pid; exec sleep 600'; touch late"))
        task.answer("allow")
        panel.meanwhile("the command starts", lambda: until(has_settled))
        task.client.interrupt(task.id)
        panel.meanwhile("the command ends", lambda: until(lambda: has_ended(int(pid.read_text()))))
        task.send(panel.run("touch late"))
        task.client.resume_queue(task.id)
        task.roost.approval(task.id)
        task.client.interrupt(task.id)
        task.send(panel.finish("Over."))
        task.client.resume_queue(task.id)
        task.rest()
        assert task.calls() == [(panel.shell, "interrupted")] * 2
        assert task.texts("notice") == ["Interrupted"] * 2 and not (task.roost.work / "late").exists()

    def test_a_failed_request(self, task, panel):
        task.say("One.")
        task.send("@@error 400")
        if panel.provider == "roo":  # it asks whether to try again
            assert "mock failure" in task.answer("deny").text
        else:
            assert "mock failure" in task.rest().failure.text
        task.roost.wait(task.id, "idle")
        task.send(panel.finish("Two."))
        task.client.resume_queue(task.id)
        assert not task.rest().failure and task.texts("assistant") == ["One.", "Two."]

    def test_modes_and_past_tasks(self, task, panel):
        first, chats = task.say("One.").mode, route("sessions", task.id, "chats")
        for mode in (panel.other_mode, first):
            assert task.client.edit(task.id, SessionEdit(mode=mode)).mode == mode
            task.say(f"In {mode}.")
            assert task.texts("assistant")[-1] == f"In {mode}."
        before, native_id = task.rows(), task.client.session(task.id).native_id
        assert native_id in [chat.native_id for chat in task.client.call(list[PastChat], "GET", chats)]
        task.client.call(dict, "POST", chats, {})
        task.roost.wait(task.id, "ended")
        task.client.resume(task.id)
        assert not task.rest().paused and task.rows() == before

    def test_an_edited_message(self, task, panel):
        for word in ("One.", "Two."):
            task.say(word)
        prompt = next(each for each in panel.state["clineMessages"] if each.get("say") == "user_feedback")
        panel.meanwhile(
            "a message is edited", lambda: panel.click(panel.edit(prompt, panel.finish("Three.")))
        )

        def live(session):
            return [item.text for item in task.roost.items(session.id, "assistant") if not item.undone]

        task.other(lambda session: live(session) == ["One.", "Three."])

    def test_a_reload(self, bench, task, panel):
        """The window comes back with the other kind of webview: a frame, or a target as on the desktop."""
        (task.roost.work / "secret").write_text(f"The key is {KEY}\n")
        steps = f"@@think Hm. @@say First. {panel.run('cat secret')}", panel.question("Sure?", "Yes", "No")
        task.send(
            *steps, f"@@say Again. {panel.run('cat secret')}", panel.run("echo last"), panel.finish("Done.")
        )
        task.answer("deny")
        task.client.answer(task.id, task.roost.approval(task.id).id, Answer(answers=[["Yes"]]))
        for _ in range(2):
            task.answer("allow")
        task.rest()
        task.hold()
        task.client.interrupt(task.id)
        task.send(panel.finish("Before."))
        task.client.resume_queue(task.id)
        task.rest()
        before, were_targets = task.rows(), self.has_targets(bench, panel)
        bench.ide.reload(separate_webviews=not were_targets)
        task.roost.wait(task.id, "disconnected")
        panel.open()
        assert not task.rest().paused and task.rows() == before
        assert self.has_targets(bench, panel) != were_targets
        task.say("After.")
        assert task.rows()[1] == [*before[1], ("user", panel.finish("After.")), ("assistant", "After.")]
        bench.assert_key_was_kept("The key is [key hidden]")

    def has_targets(self, bench, panel):
        return any(panel.id in each["url"] for each in get(f"http://{bench.ide.address}/json/list"))

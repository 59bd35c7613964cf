import json

import pytest
from playwright.sync_api import expect

from roost.model.approval import Answer
from roost.model.errors import Conflict
from roost.model.requests import NewMessage, SessionEdit
from tests.browser import dashboard
from tests.rig.waiting import until

KOREAN = "안녕하세요, 이 코드를 봐 주세요:\n\ndef f(x):\n\tif (x):  # 탭\n        return [x, '끝'] @"
FOCUS = "document.activeElement.closest('[id^=\"workbench.parts\"]')?.id"


class TestChat:
    def test_a_chat_typed_in_the_ide_appears_live_in_the_dashboard(self, desk, watch):
        session, gate = desk.fresh(), desk.file()
        page = watch(session)
        desk.window.say(f"@@think Let me see. @@hold {gate}")
        expect(dashboard.items(page, "user")).to_contain_text("Let me see.")
        expect(dashboard.items(page, "assistant")).to_contain_text("line-02")
        expect(dashboard.status(page)).to_have_text("Working")
        gate.touch()
        expect(dashboard.items(page, "assistant")).to_contain_text("Released.")
        assert desk.drained(session).completed_at
        assert [item.kind for item in desk.roost.items(session)] == ["user", "thinking", "assistant"]
        assert desk.roost.texts(session, "thinking") == ["Let me see."]

    def test_korean_lines_arrive_exactly_and_leave_the_draft_and_the_focus(self, desk, watch):
        session, window = desk.fresh(), desk.window
        page = watch(session)
        window.type_in_chat("half a thought")
        window.js("document.querySelector('.statusbar a').focus()")
        dashboard.send(page, KOREAN)
        desk.roost.until(session, lambda: KOREAN in desk.roost.texts(session, "user"))
        desk.drained(session)
        assert f"\n{KOREAN}\n" in desk.roost.model.conversation()
        expect(dashboard.items(page, "user").filter(has_text="안녕하세요")).to_have_count(1)
        assert (window.draft, window.js(FOCUS)) == ("half a thought", "workbench.parts.statusbar")
        window.clear_draft()

    def test_an_approved_command_makes_its_file_and_a_skipped_one_does_not(self, desk, watch):
        session, made, skipped = desk.fresh(), desk.file(), desk.file()
        page = watch(session)
        for path, choice in ((skipped, "Skip"), (made, "Allow")):
            desk.client.send(session, f"@@sh touch {path} ;; @@say Over.")
            expect(dashboard.approval(page)).to_contain_text(f"touch {path}")
            assert desk.client.session(session).state == "blocked"
            dashboard.approval(page).get_by_role("button", name=choice).click()
            desk.drained(session)
        assert (made.exists(), skipped.exists()) == (True, False)
        tools = [(item.tool.name, item.tool.status) for item in desk.roost.items(session, "tool")]
        assert tools == [("run_in_terminal", "denied"), ("run_in_terminal", "completed")]

    def test_a_message_waits_out_an_approval_that_is_answered_in_the_ide(self, desk):
        session, path = desk.fresh(), desk.file()
        desk.client.send(session, f"@@sh touch {path}")
        approval = desk.roost.approval(session)
        desk.client.send(session, NewMessage("yes", now=True))
        desk.roost.wait(session, lambda now: now.hold and "answer first" in now.hold.text)
        desk.window.click(".chat-confirmation-widget2 .chat-buttons > .secondary")
        desk.drained(session)
        assert not path.exists() and desk.roost.texts(session, "user")[-1] == "yes"
        with pytest.raises(Conflict, match="no longer open"):
            desk.client.answer(session, approval.id, Answer("allow"))

    def test_a_question_is_answered(self, desk):
        session = desk.fresh()
        question = {
            "header": "Colour",
            "question": "Which?",
            "options": [{"label": "Red"}, {"label": "Teal"}],
        }
        desk.client.send(session, f"@@tool vscode_askQuestions {json.dumps({'questions': [question]})}")
        approval = desk.roost.approval(session)
        assert [option.label for option in approval.questions[0].options] == ["Red", "Teal"]
        desk.client.answer(session, approval.id, Answer(answers=[["Teal"]]))
        desk.drained(session)
        result = desk.roost.model.requests[-1]["messages"][-1]["content"]
        assert "Teal" in result and "Red" not in result
        until(lambda: not desk.window.has(".chat-question-list-item"))

    def test_the_queue_waits_and_send_now_steers_without_cancelling(self, desk, watch):
        session = desk.fresh()
        page = watch(session)
        gate = desk.hold(session)
        for text in ("later", "sooner"):
            dashboard.send(page, text)
            expect(dashboard.queue(page)).to_contain_text(text)
        dashboard.queue(page).get_by_role("button", name="Send now").last.click()
        desk.window.wait_for("[data-pending-kind=steering]")
        gate.touch()
        desk.drained(session)
        assert desk.roost.texts(session, "user")[1:] == ["sooner", "later"]
        assert desk.roost.texts(session, "assistant")[0].endswith("Released.")
        assert not desk.roost.model.aborted

    def test_stop_keeps_what_was_said_and_takes_back_a_steer(self, desk, watch):
        session = desk.fresh()
        gate = desk.hold(session)
        desk.client.send(session, NewMessage("not lost", now=True))
        desk.roost.until(session, lambda: desk.client.queue(session)[0].status == "accepted")
        dashboard.button(watch(session), "Stop").click()
        desk.roost.until(session, lambda: desk.client.queue(session)[0].status == "queued")
        stopped = desk.roost.wait(session, "idle")
        assert stopped.paused and not stopped.completed_at
        assert "line-02" in desk.roost.texts(session, "assistant")[-1]
        assert desk.roost.items(session)[-1].text == "Interrupted"
        gate.touch()
        desk.client.resume_queue(session)
        desk.drained(session)
        assert desk.roost.texts(session, "user").count("not lost") == 1

    def test_stop_cuts_off_a_call_that_waits_or_runs(self, desk):
        session = desk.fresh()
        desk.client.send(session, f"@@sh touch {desk.file()}")
        desk.roost.approval(session)
        desk.client.interrupt(session)
        assert desk.client.session(session).state == "idle"
        gate = desk.run_command(session)
        desk.client.interrupt(session)
        gate.touch()
        desk.roost.ask(session, "and on")
        assert [item.tool.status for item in desk.roost.items(session, "tool")] == ["interrupted"] * 2

    def test_an_edit_names_its_file(self, desk):
        session, path = desk.fresh(), str(desk.file())
        change = {"filePath": path, "oldString": "one", "newString": "two"}
        calls = {"create_file": {"filePath": path, "content": "one\n"}, "replace_string_in_file": change}
        desk.roost.ask(session, " ;; ".join(f"@@tool {name} {json.dumps(calls[name])}" for name in calls))
        edits = [item.tool for item in desk.roost.items(session, "tool")[-2:]]
        assert [(each.summary, each.status) for each in edits] == [(path, "completed")] * 2
        assert "-one" in edits[1].diff
        assert desk.roost.texts(session, "assistant")[-1] == "Finished."
        desk.window.click('[aria-label^="Keep All Edits"]')

    def test_the_model_and_the_mode_switch(self, desk, watch):
        session = desk.fresh()
        page, first = watch(session), desk.client.session(session).model
        dashboard.choose(page, page.get_by_role("button", name="Mock A"), "Mock B")
        desk.window.wait_for(".model-picker-name", "Mock B")
        desk.roost.ask(session, "which model?")
        assert desk.roost.model.requests[-1]["model"] == "mock-b"
        assert sorted(mode.id for mode in desk.client.session(session).modes) == ["Ask", "Plan", "agent"]
        for mode, edits in (("Plan", False), ("agent", True)):
            assert desk.client.edit(session, SessionEdit(mode=mode)).mode == mode
            desk.roost.ask(session, "which mode?")
            tools = [tool["function"]["name"] for tool in desk.roost.model.requests[-1]["tools"]]
            assert ("create_file" in tools) == edits
        desk.client.edit(session, SessionEdit(model=first))  # new chats would keep the other

    def test_a_failed_request_is_an_error(self, desk):
        session = desk.fresh()
        assert desk.roost.ask(session, "@@error 400").failure
        assert desk.roost.items(session)[-1].is_error

    def test_a_command_that_would_act_on_the_window_is_not_sent(self, desk):
        session = desk.fresh()
        message = desk.client.send(session, "/clear")
        desk.roost.until(session, lambda: desk.client.queue(session)[0].status == "failed")
        assert message.is_command and "remote view" in desk.client.queue(session)[0].problem
        desk.client.cancel(session, message.id)

    def test_a_message_that_the_ide_refuses_fails_and_the_queue_goes_on(self, desk):
        session = desk.fresh()
        desk.refuse_next_send()
        refused = desk.client.send(session, "refused")
        desk.client.send(session, "@@say Taken.")
        desk.roost.until(session, lambda: desk.roost.texts(session, "assistant") == ["Taken."])
        (left,) = desk.client.queue(session)
        assert (left.status, left.problem) == ("failed", "The IDE refused it: Session is read-only")
        desk.client.cancel(session, refused.id)
        desk.drained(session)

    def test_a_hook_that_blocks_a_prompt_gives_its_reason(self, desk):
        desk.roost.ask(session := desk.fresh(), "forbidden")
        notice = desk.roost.items(session)[-1]
        assert notice.is_error and "Not here" in notice.text
        desk.roost.ask(session, "allowed")  # VS Code keeps the prompt, and now gives the model both

    def test_a_new_chat_runs_in_the_background(self, desk, watch):
        shown, path = desk.fresh(), desk.file()
        desk.roost.ask(shown, "@@say On show.")
        page = watch(shown)
        dashboard.choose(page, dashboard.button(page, "Session menu"), "New chat in this window")
        page.wait_for_url(lambda url: shown not in url)
        session = page.url.rpartition("/")[2]
        desk.client.send(session, f"@@sh touch {path} ;; @@say Behind the scenes.")
        desk.roost.answer(session, "allow")
        desk.drained(session)
        assert path.exists() and desk.roost.texts(session, "assistant") == ["Behind the scenes."]
        assert desk.shown() == shown and "Behind the scenes." not in desk.window.text(".interactive-list")
        assert desk.client.stop(session).state == "ended"

    def test_a_chat_that_is_left_at_work_goes_on(self, desk):
        session = desk.fresh()
        gate = desk.hold(session)
        desk.client.send(session, "and then this")
        desk.window.click('a[aria-label^="New Chat"]')
        assert desk.shown() != session
        gate.touch()
        desk.drained(session)
        assert desk.roost.texts(session, "user")[-1] == "and then this"
        desk.client.stop(session)

    def test_a_long_chat_is_whole_when_roost_first_sees_it(self, desk):
        session = desk.fresh()
        prompts = [f"@@slow 12 0 @@say End of turn {number}." for number in range(6)]
        for prompt in prompts:
            desk.roost.ask(session, prompt)
        said = desk.transcript(session)
        assert desk.roost.texts(session, "user") == prompts and len(said) == 12
        assert "End of turn 1." not in desk.window.text(".interactive-list")
        assert "No IDE" in desk.roost.cli("ide", "remove", desk.ide.link.address)
        assert desk.client.session(session).state == "ended"
        desk.client.delete(session)
        desk.roost.cli("ide", "add", desk.ide.link.address)
        assert desk.transcript(desk.shown()) == said

    def test_past_chats_open_from_the_ides_history(self, desk, watch):
        desk.roost.ask(oldest := desk.fresh(), "@@say The oldest.")
        desk.roost.ask(older := desk.fresh(), "@@say An older one.")
        shown, native_id = desk.fresh(), desk.client.session(oldest).native_id
        assert desk.client.resume(older).state == "idle"
        said = desk.transcript(oldest)
        desk.client.delete(oldest)
        page, place = watch(shown), [chat.native_id for chat in desk.past(shown)].index(native_id)
        dashboard.choose(page, dashboard.button(page, "Session menu"), "Past chats…")
        page.get_by_role("option").nth(place).click()
        page.wait_for_url(lambda url: shown not in url)
        opened = page.url.rpartition("/")[2]
        assert desk.transcript(opened) == said
        for session in (older, opened):
            desk.client.stop(session)

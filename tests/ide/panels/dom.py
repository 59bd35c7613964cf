"""The selector engine on VS Code's real chat."""

import json

import pytest

from roost.model.approval import Answer
from tests.ide.panels.bench import override, session_of
from tests.ide.vscode.desk import assert_chat_is_true

KOREAN = "안녕하세요 {\n    if (a) [\n\t둘째 줄\n@"


@pytest.fixture(scope="module")
def own_chat(bench):
    bench.ide.window.enable_chat()


class TestOwnChatThroughTheDom:
    @pytest.fixture
    def session(self, bench, own_chat):
        """A new chat."""
        if bench.roost.items(before := session_of(bench.roost, "vscode")):
            bench.ide.window.click('a[aria-label^="New Chat"]')
            bench.roost.wait(before, "ended")
        bench.roost.model.log.clear()
        yield session_of(bench.roost, "vscode")
        assert_chat_is_true(bench.roost)

    def test_a_chat_typed_in_the_ide_appears(self, bench, session):
        roost = bench.roost
        bench.ide.window.say("@@say Some **bold** and `code`.")
        roost.until(session, lambda: roost.texts(session, "assistant") == ["Some **bold** and `code`."])
        assert roost.wait(session, "idle").state_source == "screen"

    def test_a_message_waits_for_the_users_draft_and_arrives_exactly(self, bench, session):
        roost, window = bench.roost, bench.ide.window
        window.type_in_chat("half typed")
        bench.client.send(session, KOREAN)
        roost.wait(session, lambda now: now.hold and "draft" in now.hold.text)
        assert window.draft == "half typed"
        window.clear_draft()
        roost.until(session, lambda: roost.texts(session, "assistant"))
        roost.wait(session, "idle")
        assert f"<userRequest>\n{KOREAN}\n</userRequest>" in roost.model.conversation()
        assert roost.texts(session, "user") == [KOREAN]

    def test_an_allowed_command_runs_and_a_skipped_one_does_not(self, bench, session):
        roost = bench.roost
        bench.client.send(session, "@@sh touch skipped ;; @@sh touch allowed ;; @@say Over.")
        for effect, command in (("deny", "touch skipped"), ("allow", "touch allowed")):
            roost.wait(session, lambda now, command=command: [a.text for a in now.approvals] == [command])
            roost.answer(session, effect)
        roost.until(session, lambda: roost.texts(session, "assistant")[-1:] == ["Over."])
        roost.wait(session, "idle")
        assert [(roost.work / name).exists() for name in ("skipped", "allowed")] == [False, True]

    def test_a_question_the_queue_and_stop(self, bench, session):
        roost, client = bench.roost, bench.client
        question = {
            "header": "Colour",
            "question": "Which?",
            "options": [{"label": "Red"}, {"label": "Blue"}],
        }
        client.send(
            session, f"@@tool vscode_askQuestions {json.dumps({'questions': [question]})} ;; @@hold never"
        )
        approval = roost.approval(session)
        client.send(session, "@@say Queued.")
        client.answer(session, approval.id, Answer(answers=[["Blue"]]))
        bench.ide.window.wait_for(".chat-most-recent-response", "line-01")
        assert '[\\"Blue\\"]' in roost.model.conversation()
        roost.wait(session, "working")
        client.interrupt(session)
        assert roost.wait(session, "idle").paused
        client.resume_queue(session)
        roost.until(session, lambda: roost.texts(session, "assistant")[-1] == "Queued.")

    def test_a_profile_that_does_not_match_sends_nothing(self, bench, session):
        roost = bench.roost
        roost.ask(session, "@@say Said before.")
        before = [item.id for item in roost.items(session)]
        override(roost, "vscode", "live_model = false\ninput = '.renamed'")
        now = roost.wait(session, lambda now: "Layout not recognised" in (now.limitation or ""))
        assert (now.state, now.capabilities) == ("unknown", ["remote_view"])
        assert not bench.ide.window.draft

        override(roost, "vscode", "live_model = false")
        roost.wait(session, "idle")
        assert [item.id for item in roost.items(session)] == before

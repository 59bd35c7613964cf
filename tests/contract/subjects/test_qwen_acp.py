import json

import pytest

from roost.model.approval import Answer
from tests.contract.adapter import AlsoRead
from tests.contract.subject import Subject
from tests.rig import more_agents

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestQwenAcp(AlsoRead, Subject):
    provider = "qwen-acp"
    tool = "run_shell_command"
    model, mode = "mock-2(openai)", "auto-edit"
    settings = ".qwen/settings.json"
    stalls = False
    built_in_command, command_file = "status", ".qwen/commands/errand.md"

    def prepare(self, roost):
        more_agents.qwen(roost)

    def used_model(self, run):
        return run.roost.model.requests[-1]["model"] == "mock-2"

    def todos(self, *texts):
        paired = zip(texts, ("completed", "in_progress", "pending"), strict=True)
        todos = [{"id": text, "content": text, "status": status} for text, status in paired]
        return f"@@tool todo_write {json.dumps({'todos': todos})} ;; @@say Planned."

    def test_its_question_is_answered_from_a_card(self, run):
        options = [{"label": name, "description": name} for name in ("Left", "Right")]
        asked = [{"question": "Which way?", "header": "Way", "options": options, "multiSelect": False}]
        run.send(f"@@tool ask_user_question {json.dumps({'questions': asked})} ;; @@say Told.")
        card = run.roost.approval(run.id)
        assert [question.text for question in card.questions] == ["Which way?"]
        run.client.answer(run.id, card.id, Answer(answers=[["Right"]]))
        run.rest()
        assert "Right" in run.text("tool") and "Left" not in run.text("tool")

    def test_a_sign_in_from_the_card_opens_the_session(self, stopped_roost):
        roost = stopped_roost
        self.prepare(roost)
        settings = json.loads((path := roost.user_home / self.settings).read_text())
        path.write_text(json.dumps(settings | {"security": {}}))
        del roost.env["OPENAI_MODEL"]  # with all three variables it would choose the method by itself
        session = roost.start().new(self.provider, prompt=self.say("Hello."), ready="blocked")
        assert roost.answer(session, "allow").title == "Sign in"
        roost.rest(session)
        assert roost.texts(session, "assistant") == ["Hello."]

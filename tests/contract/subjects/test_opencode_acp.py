import json
import shutil

import pytest

from tests.contract.subject import LivedIn, Subject

pytestmark = pytest.mark.slow


class TestOpenCodeAcp(Subject):
    provider = "acp"
    args = ("opencode", "acp")
    presets = ("opencode-acp",)
    tool = "bash"
    model, mode = "mock/mock-2", "plan"
    settings = ".config/opencode/opencode.json"
    stalls = False
    built_in_command, command_file = "init", ".opencode/commands/errand.md"

    def todos(self, *texts):
        statuses = zip(texts, ("completed", "in_progress", "pending"), strict=True)
        todos = [{"content": text, "status": status, "priority": "high"} for text, status in statuses]
        return f"@@tool todowrite {json.dumps({'todos': todos})} ;; @@say Planned."

    def test_the_session_is_not_named_by_its_command_line(self, run):
        assert "opencode" not in run.ask(self.say("Named.")).name

    def test_a_model_and_a_mode_chosen_at_the_launch_hold_for_the_first_message(self, run):
        chosen = ("--model", self.model, "--mode", self.mode, "--prompt", self.say("Chosen."))
        session = run.roost.rest(started := run.roost.cli("new", "opencode-acp", *chosen, env=run.first_env))
        assert (session.model, session.mode) == (self.model, self.mode) and self.used_model(run)
        run.client.stop(started)


class TestOpenCodeAcpLivedIn(LivedIn, TestOpenCodeAcp):
    settings = "elsewhere/opencode/opencode.json"

    def live_in(self, roost):
        config = shutil.move(roost.user_home / ".config", roost.user_home / "elsewhere")
        return {"XDG_CONFIG_HOME": str(config), "XDG_DATA_HOME": str(config / "data")}
